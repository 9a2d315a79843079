"""What facelab knows about one face."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from facelab.arrays import Floats, as_boxes, as_points


@dataclass(frozen=True, eq=False)
class Face:
    """A face, in the 0-based pixels of the upright photo."""

    box: tuple[float, float, float, float]  # (x1, y1, x2, y2)
    score: float = 1.0
    points: Floats | None = field(default=None, repr=False)  # (N, 2), as (x, y)

    def __post_init__(self) -> None:
        object.__setattr__(self, "box", tuple(as_boxes([self.box])[0].tolist()))
        object.__setattr__(self, "score", float(self.score))
        if self.points is not None:
            object.__setattr__(self, "points", as_points(self.points))

    @property
    def width(self) -> float:
        return self.box[2] - self.box[0]

    @property
    def height(self) -> float:
        return self.box[3] - self.box[1]


def largest_first(faces: list[Face]) -> list[Face]:
    return sorted(faces, key=lambda face: -face.width * face.height)


def count_in_words(faces: Sequence[Face]) -> str:
    return {0: "no face", 1: "1 face"}.get(len(faces), f"{len(faces)} faces")
