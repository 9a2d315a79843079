"""What facelab knows about one face."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass, field

from facelab.core.arrays import Floats, as_boxes, as_points

POOR_FIT = 0.5


@dataclass(frozen=True, eq=False)
class Face:
    """A face, in the 0-based pixels of the upright photo."""

    box: tuple[float, float, float, float]  # (x1, y1, x2, y2)
    score: float = 1.0
    points: Floats | None = field(default=None, repr=False)  # (N, 2), as (x, y)
    confidence: float | None = None  # In the points, from 0 to 1. The classic networks give none.
    turn: int = 0  # Clockwise from upright, to the nearest of 0, 90, 180 and 270 degrees.
    number: int | None = None  # In a video, the same in every frame.

    def __post_init__(self) -> None:
        object.__setattr__(self, "box", tuple(as_boxes([self.box])[0].tolist()))
        object.__setattr__(self, "score", float(self.score))
        if self.points is not None:
            object.__setattr__(self, "points", as_points(self.points))

    @property
    def fits_poorly(self) -> bool:
        return self.confidence is not None and self.confidence < POOR_FIT

    @property
    def width(self) -> float:
        return self.box[2] - self.box[0]

    @property
    def height(self) -> float:
        return self.box[3] - self.box[1]


def largest_first(faces: list[Face]) -> list[Face]:
    return sorted(faces, key=lambda face: -face.width * face.height)


def count_in_words(faces: Sized) -> str:
    return {0: "no face", 1: "1 face"}.get(len(faces), f"{len(faces)} faces")


def fit_warning(faces: Sequence[Face]) -> str:
    """A sentence that names the faces whose points deserve a look, if there are any."""
    poor = [str(number) for number, face in enumerate(faces, 1) if face.fits_poorly]
    if len(poor) > 6:
        return f"The points of {len(poor)} faces may be off."
    whose = f" of face{'s' * (len(poor) > 1)} {', '.join(poor)}" if len(faces) > 1 else ""
    return f"The points{whose} may be off." if poor else ""
