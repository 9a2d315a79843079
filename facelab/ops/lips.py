"""The gap between the lips, and showing one mouth's inside in another."""

from dataclasses import dataclass

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.geometry import apply, fit_similarity, smooth_curve
from facelab.core.portrait import Portrait
from facelab.core.template import Template
from facelab.ops import face_region
from facelab.warps.warp import sample

OUTER, UPPER, LOWER = np.s_[48:60], np.s_[60:65], [60, 67, 66, 65, 64]  # Of the 68 points.
SHUT, OPEN = 0.035, 0.09  # The lips' gap over the mouth's width, from where the inside counts.
SLIVER = 0.008
_LEVEL = np.array([[0.0, 0.0], [1.0, 0.0]])
_ALONG = np.linspace(0, 1, 513)


@dataclass(frozen=True)
class Opening:
    """The gap between the lips, in a frame whose corners lie at (0, 0) and (1, 0)."""

    frame: Floats
    upper: Floats  # The lips' inner edges at each of `_ALONG`.
    lower: Floats

    @classmethod
    def of(cls, points: Floats, template: Template) -> "Opening":
        face = template.as_ibug68(points)
        frame = fit_similarity(face[[60, 64]], _LEVEL)
        upper, lower = (_curve(apply(frame, face[lip])) for lip in (UPPER, LOWER))
        return cls(frame, upper, np.maximum(upper, lower))

    @property
    def gap(self) -> float:
        return float((self.lower - self.upper)[128:-128].mean())

    @property
    def openness(self) -> float:
        return float(np.clip((self.gap - SHUT) / (OPEN - SHUT), 0, 1))

    def coordinates(self, size: tuple[int, int]) -> tuple[Floats, Floats, Floats]:
        """For each pixel: how far along the mouth it is, and how far below each lip's edge."""
        rows, columns = np.indices(size[::-1], np.float32)
        along, down = (
            row[0] * columns + row[1] * rows + row[2] for row in self.frame[:2].astype(np.float32)
        )
        below_upper, below_lower = (down - _at(along, lip) for lip in (self.upper, self.lower))
        return along, below_upper, below_lower

    def opacity(self, along: Floats, below_upper: Floats, below_lower: Floats) -> Floats:
        edge = max(0.02, float(np.hypot(*self.frame[0, :2])))  # At least a pixel.
        from_lips = np.minimum(below_upper, -below_lower)
        from_corners = np.minimum(along, 1 - along)
        depth = np.minimum(from_lips, from_corners)
        return np.clip(depth / edge + 0.4, 0, 1) * np.clip((below_upper - below_lower) / edge, 0, 1)

    def parted(self, points: Floats, template: Template) -> Floats:
        """With a sliver between lips that touch. Points that cross would tear the mesh."""
        inner = template.indices("inner_mouth")
        level, half = apply(self.frame, points[inner]), len(inner) // 2
        middle = _at(level[:, 0], (self.upper + self.lower) / 2)
        level[1:half, 1] = np.minimum(level[:, 1], middle - SLIVER)[1:half]
        level[half + 1 :, 1] = np.maximum(level[:, 1], middle + SLIVER)[half + 1 :]
        result = points.copy()
        result[inner] = apply(np.linalg.inv(self.frame), level)
        return result

    def shown_in(self, image: Image, other: "Opening", along: Floats, below_upper: Floats) -> Image:
        """This mouth's inside in another opening.

        Teeth hang from the upper lip and hardly shrink, so a narrower gap hides their lower part.
        """
        own, wanted = (_at(along, o.lower - o.upper) + 0.01 for o in (self, other))
        ratio = own / wanted
        stretch = np.minimum(ratio, np.sqrt(ratio))
        down = _at(along, self.upper) + below_upper * stretch
        back = np.linalg.inv(self.frame)[:2].astype(np.float32)
        return sample(image, np.array([row[0] * along + row[1] * down + row[2] for row in back]))


def has_lips(template: Template) -> bool:
    return bool(template.ibug68) and {"mouth", "inner_mouth"} <= template.regions.keys()


def with_inside(
    image: Image, points: Floats, template: Template, other: Portrait, share: float
) -> Image:
    """A copy in which that share of the mouth's inside is the other face's."""
    window, corner = face_region.window_around(
        template.select(points, "inner_mouth"), size_of(image)
    )
    opening, result = Opening.of(points - corner, template), image.copy()
    along, below_upper, below_lower = opening.coordinates(size_of(image[window]))
    inside = Opening.of(other.points, other.template).shown_in(
        other.image, opening, along, below_upper
    )
    opacity = opening.opacity(along, below_upper, below_lower) * np.float32(share)
    result[window] = cv2.blendLinear(inside, image[window], opacity, 1 - opacity)
    return result


def _curve(points: Floats) -> Floats:
    """A smooth line through a lip's points, at each of `_ALONG`."""
    along, down = smooth_curve(points).T
    return np.interp(_ALONG, np.maximum.accumulate(along), down).astype(np.float32)


def _at(along: Floats, curve: Floats) -> Floats:
    return curve.take((along * (len(curve) - 1) + 0.5).astype(np.int32), mode="clip")
