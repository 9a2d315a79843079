"""What facelab knows about one face."""

from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from facelab.core.arrays import Floats, as_boxes, as_points
from facelab.core.errors import InputError
from facelab.core.template import Template, template_for

POOR_FIT = 0.5
# Of the 68 points, for each eye and the mouth: two corners, the upper edge and the lower edge.
_OPENINGS = (
    ((36, 39), [37, 38], [41, 40]),
    ((42, 45), [43, 44], [47, 46]),
    ((48, 54), [61, 62, 63], [67, 66, 65]),
)


class Pose(NamedTuple):
    """In degrees. Positive pitch looks up, yaw to the picture's left, and roll is clockwise."""

    pitch: float
    yaw: float
    roll: float


class Openness(NamedTuple):
    """Each opening's height over its width. Left and right are as seen in the picture."""

    left_eye: float
    right_eye: float
    mouth: float

    @classmethod
    def of(cls, points: Floats) -> "Openness":
        def ratio(corners: tuple[int, int], upper: list[int], lower: list[int]) -> float:
            x, y = points[corners[1]] - points[corners[0]]
            height = (points[lower] - points[upper]).mean(axis=0) @ (-y, x)
            return max(0.0, float(height / max(x * x + y * y, 1e-9)))

        return cls(*(ratio(*opening) for opening in _OPENINGS))


@dataclass(frozen=True, eq=False)
class Face:
    """A face, in the 0-based pixels of the upright photo.

    Attributes
    ----------
    box : (x1, y1, x2, y2)
    score : float
        The detector's, from 0 to 1.
    points : (N, 2) array or None
    confidence : float or None
        In the points, from 0 to 1. The classic networks give none.
    turn : int
        Clockwise from upright, to the nearest of 0, 90, 180 and 270 degrees.
    number : int or None
        In a video, the same in every frame.
    template : Template or None
        The scheme of the points. It names them, so that `face["left_eye"]` gives a region's.
    errors : (N,) array or None
        How far off the model expects each point to be, in pixels.
    visibility : (N,) array or None
        From 0 to 1. Below 0.5, a point is covered or on the far side, and its place is a guess.
    pose : (pitch, yaw, roll) or None
        In degrees. Positive pitch looks up, yaw to the picture's left, and roll is clockwise.
    openness : (left_eye, right_eye, mouth) or None
        Each one's height over its width.

    Examples
    --------
    >>> face = facelab.landmarks("a.jpg")[0]
    >>> face["left_eye"].shape, face["nose_tip"].shape
    ((6, 2), (2,))
    """

    box: tuple[float, float, float, float]
    score: float = 1.0
    points: Floats | None = field(default=None, repr=False)
    confidence: float | None = None
    turn: int = 0
    number: int | None = None
    template: Template | None = field(default=None, repr=False)
    errors: Floats | None = field(default=None, repr=False)
    visibility: Floats | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "box", tuple(as_boxes([self.box])[0].tolist()))
        object.__setattr__(self, "score", float(self.score))
        if self.points is not None:
            object.__setattr__(self, "points", points := as_points(self.points))
            # `dataclasses.replace` may bring the template of other points along.
            outdated = isinstance(self.template, Template) and len(self.template) != len(points)
            template = template_for(points, None if outdated else self.template)
            object.__setattr__(self, "template", template)
        for name in ("errors", "visibility"):
            if np.shape(getattr(self, name)) != (self._point_count,):
                object.__setattr__(self, name, None)

    def __getitem__(self, name: str) -> Floats:
        if self.points is None or self.template is None:
            raise InputError("this face has only a box; facelab.landmarks gives it points")
        return self.template.select(self.points, name)

    # Without this, Python would iterate over a face by asking it for points 0, 1 and so on.
    __iter__ = None

    def to_dict(self) -> dict[str, Any]:
        """The face as plain values, as in JSON results. What it lacks is left out.

        Examples
        --------
        >>> sorted(facelab.detect("a.jpg")[0].to_dict())
        ['box', 'score']
        """
        entry = {
            "number": self.number,
            "box": np.round(self.box, 2).tolist(),
            "score": round(self.score, 4),
            "turn": self.turn or None,
            "confidence": self.confidence and round(self.confidence, 4),
            "pose": self.pose and _rounded(self.pose, 1),
            "openness": self.openness and _rounded(self.openness, 3),
            "points": None if self.points is None else self.points.round(2).tolist(),
            "errors": None if self.errors is None else self.errors.round(2).tolist(),
            "visibility": None if self.visibility is None else self.visibility.round(2).tolist(),
        }
        return {name: value for name, value in entry.items() if value is not None}

    @cached_property
    def pose(self) -> Pose | None:
        from facelab.models.pose import pose_of

        return None if self._as_ibug68 is None else pose_of(self._as_ibug68)

    @cached_property
    def openness(self) -> Openness | None:
        return None if self._as_ibug68 is None else Openness.of(self._as_ibug68)

    @cached_property
    def _as_ibug68(self) -> Floats | None:
        if self.points is None or self.template is None or not self.template.ibug68:
            return None
        return self.template.as_ibug68(self.points)

    @property
    def _point_count(self) -> int:
        return 0 if self.points is None else len(self.points)

    @property
    def hidden(self) -> NDArray[np.bool_]:
        """Whether each point is out of sight, as far as the model can tell."""
        if self.visibility is None:
            return np.zeros(self._point_count, bool)
        return self.visibility < 0.5

    @property
    def fits_poorly(self) -> bool:
        return self.confidence is not None and self.confidence < POOR_FIT

    @property
    def width(self) -> float:
        return self.box[2] - self.box[0]

    @property
    def height(self) -> float:
        return self.box[3] - self.box[1]


def _rounded(values: Pose | Openness, digits: int) -> dict[str, float]:
    return {name: round(value, digits) for name, value in values._asdict().items()}


def largest_first(faces: list[Face]) -> list[Face]:
    return sorted(faces, key=lambda face: -face.width * face.height)


def as_faces(faces: Any) -> list[Face]:
    """One face or several, each a `Face` or a box."""
    if isinstance(faces, Face):
        return [faces]
    if isinstance(faces, Iterable) and not isinstance(faces, np.ndarray | str):
        faces = list(faces)
        if any(isinstance(face, Face) for face in faces):
            return [face if isinstance(face, Face) else Face(face) for face in faces]
    return [Face(box) for box in as_boxes(faces)]


def count_in_words(faces: Sized) -> str:
    return {0: "no face", 1: "1 face"}.get(len(faces), f"{len(faces)} faces")


def fit_warning(faces: Sequence[Face]) -> str:
    """A sentence that names the faces whose points deserve a look, if there are any."""
    poor = [str(number) for number, face in enumerate(faces, 1) if face.fits_poorly]
    if len(poor) > 6:
        return f"The points of {len(poor)} faces may be off."
    whose = f" of face{'s' * (len(poor) > 1)} {', '.join(poor)}" if len(faces) > 1 else ""
    return f"The points{whose} may be off." if poor else ""
