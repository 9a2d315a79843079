"""The mouth as a layer of its own. A smooth warp can't part two lips that touch."""

from dataclasses import dataclass

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.geometry import mixed
from facelab.core.template import Template
from facelab.ops import face_region
from facelab.ops.lips import OUTER, Opening
from facelab.warps.piecewise import MeshWarp


@dataclass(frozen=True)
class Patch:
    window: face_region.Window
    picture: Image
    opacity: Image

    def draw(self, band: Image, left: int, top: int) -> None:
        """Onto the part of a picture that starts there."""
        corner = np.array([self.window[0].start - top, self.window[1].start - left])
        low, high = np.maximum(corner, 0), np.minimum(corner + self.opacity.shape, band.shape[:2])
        if (low < high).all():
            theirs, own = (tuple(map(slice, low - at, high - at)) for at in (0, corner))
            band[theirs] = mixed(band[theirs], self.picture[own], self.opacity[own])


class Mouth:
    """The lips are warped by a small mesh. The inside comes from the photos that show it."""

    def __init__(
        self, images: list[Image], shapes: list[Floats], template: Template, meshed: Floats
    ) -> None:
        self.template = template
        rings = [_ring(template.as_ibug68(shape)[OUTER], 0.3) for shape in shapes]
        self.window, corner = face_region.window_around(np.vstack(rings), size_of(images[0]))
        self.images = [np.ascontiguousarray(image[self.window][..., :3]) for image in images]
        self.shapes, self.size = [shape - corner for shape in shapes], size_of(self.images[0])
        self.openings = [Opening.of(shape, template) for shape in self.shapes]
        parted = [o.parted(s, template) for o, s in zip(self.openings, self.shapes, strict=True)]
        lips = [index for index in template.anchors["mouth"] if meshed[index]]
        start, end = (np.vstack([s[lips], r - corner]) for s, r in zip(parted, rings, strict=True))
        self.lips = MeshWarp(start, end, self.size).dissolve(*self.images)

    def patch(self, shape: float, colour: float) -> Patch:
        points = (1 - shape) * self.shapes[0] + shape * self.shapes[1]
        patch = self.lips(shape, colour)
        inner, corner = face_region.window_around(
            self.template.select(points, "inner_mouth"), self.size
        )
        patch[inner] = self._with_inside(
            patch[inner], Opening.of(points - corner, self.template), colour
        )
        around = _ring(self.template.as_ibug68(points)[OUTER], 0.16)
        opacity = face_region.mask(cv2.convexHull(around.astype(np.float32))[:, 0], self.size, 0.14)
        return Patch(self.window, patch, cv2.convertScaleAbs(opacity, alpha=255))

    def _with_inside(self, patch: Image, now: Opening, colour: float) -> Image:
        shown = [opening.openness for opening in self.openings]
        if not max(shown):
            return patch
        # The small terms let a photo that alone shows teeth supply them even at the other's colour.
        first, second = (1.001 - colour) * shown[0] ** 2, (colour + 0.001) * shown[1] ** 2
        along, below_upper, below_lower = now.coordinates(size_of(patch))
        insides = [
            o.shown_in(i, now, along, below_upper)
            for o, i in zip(self.openings, self.images, strict=True)
        ]
        share = second / (first + second)
        inside = cv2.addWeighted(insides[0], 1 - share, insides[1], share, 0)
        # Towards a shut mouth, the line between its own lips takes over.
        least = min(opening.gap for opening in self.openings)
        parted = 1 if min(shown) == 1 else np.clip((now.gap - least) / 0.03 + min(shown), 0, 1)
        opacity = now.opacity(along, below_upper, below_lower) * np.float32(max(shown) * parted)
        return cv2.blendLinear(inside, patch, opacity, 1 - opacity)


def _ring(lips: Floats, margin: float) -> Floats:
    """Points around the lips, at `margin` of the mouth's width."""
    across = lips[6] - lips[0]
    # Plain directions from the centre would all point sideways.
    angles = np.arctan2(across[1], across[0]) + np.pi + np.arange(len(lips)) * 2 * np.pi / len(lips)
    return lips + margin * np.hypot(*across) * np.c_[np.cos(angles), np.sin(angles)]
