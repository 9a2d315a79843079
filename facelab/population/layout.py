"""The frames in which a population compares its faces."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, Size, size_of
from facelab.core.errors import InputError
from facelab.core.geometry import apply, corners, crop, fit_similarity, scaled_size, similarity
from facelab.core.template import Template
from facelab.ops import face_region
from facelab.ops.masking import region_mask
from facelab.ops.reshaping import in_shape
from facelab.warps.piecewise import warp

TEXTURE_SIDE = 256


@dataclass(frozen=True)
class Layout:
    template: Template
    shape: Floats  # The mean shape, on the canvas.
    size: Size  # The canvas's.
    photo_size: Size  # The first photo's. Unaligned photos are scaled to fill it.
    face_frame: Floats  # The map from the canvas to the frame of the "colour" components.
    face_mask: Floats  # Booleans: the pixels of that frame that they cover.
    ignored: tuple[int, ...] = ()  # Points that the shape components leave out.
    unaligned_side: int = TEXTURE_SIDE  # The longer side of the "classic" components.

    @classmethod
    def around(cls, template: Template, shape: Floats, size: Size, photo_size: Size) -> "Layout":
        polygon = face_region.outline(shape, template)
        if len(polygon) < 3:
            raise InputError("a population needs at least three points that aren't in a line")
        low, high = polygon.min(axis=0), polygon.max(axis=0)
        scale = 0.96 * TEXTURE_SIDE / max((high - low).max(), 1)
        frame = similarity((low + high) / 2, ((TEXTURE_SIDE - 1) / 2,) * 2, scale)
        mask = face_region.mask(apply(frame, polygon), (TEXTURE_SIDE,) * 2, 0) > 0
        return cls(template, shape, size, photo_size, frame, mask)

    def without(self, regions: Sequence[str]) -> "Layout":
        """For components that leave those regions out."""
        template, mask = self.template, self.face_mask.copy()
        ignored = {index for name in regions for index in template.indices(name)}
        # An ear's or the neck's outline runs along the jaw, which is still the face's.
        around = {name for name in regions if not {*template.indices(name)} <= {*template.face}}
        ignored -= {i for name in around for i in template.indices(name) if i in template.face}
        for name in {*regions} - around:
            mask &= (
                region_mask(apply(self.face_frame, self.shape), template, name, size_of(mask)) < 0.5
            )
        if len({*template.fit} - ignored) < 3 or not mask.any():
            raise InputError(f"without {', '.join(regions)}, too little of the face is left")
        return replace(self, face_mask=mask, ignored=tuple(sorted(ignored)))

    def aligned(self, points: Floats) -> Floats:
        """On the canvas. The ignored points neither count nor vary."""
        fit = [index for index in self.template.fit if index not in self.ignored]
        return self.held(apply(fit_similarity(points[fit], self.shape[fit]), points), self.shape)

    def held(self, points: Floats, places: Floats) -> Floats:
        """With the ignored points at their `places`."""
        return np.where(np.isin(np.arange(len(points)), self.ignored)[:, None], places, points)

    @property
    def unaligned_size(self) -> Size:
        return scaled_size(self.photo_size, self.unaligned_side / max(self.photo_size))

    def onto_canvas(self, points: Floats) -> Floats:
        return self.template.fit_onto(points, self.shape)

    def spread_over(
        self, picture: Floats, points: Floats, size: Size
    ) -> tuple[face_region.Window, Floats]:
        """Lay floats in the mean shape over a face. Gives a window of its photo, and them."""
        matrix = self.onto_canvas(points)
        warped = warp(picture, self.shape, apply(matrix, points))
        left, top, width, height = cv2.boundingRect(np.array(warped.any(axis=2), np.uint8))
        covered = corners((width + 2, height + 2)) + np.array([left - 1, top - 1])
        window, corner = face_region.window_around(apply(np.linalg.inv(matrix), covered), size)
        back = similarity(corner, (0, 0)) @ np.linalg.inv(matrix)
        extent = (window[1].stop - window[1].start, window[0].stop - window[0].start)
        return window, crop(warped, back, extent, cv2.BORDER_REPLICATE)

    def with_added(self, image: Image, change: Floats, points: Floats) -> Image:
        """A copy of a photo, with a change of the mean's texture added to its face."""
        window, change = self.spread_over(change, points, size_of(image))
        result = image.copy()
        result[window] = cv2.add(result[window], change, dtype=cv2.CV_8U)
        return result


@dataclass(frozen=True)
class Sample:
    """A photo in a layout's frames."""

    layout: Layout
    image: Image
    points: Floats

    @cached_property
    def texture(self) -> Image:
        """Warped to the mean shape."""
        layout = self.layout
        return in_shape(self.image, self.points, layout.template, layout.shape, layout.size).image

    @cached_property
    def unaligned(self) -> Image:
        frame = self.layout.unaligned_size
        return crop(self.image, covering(size_of(self.image), frame), frame, cv2.BORDER_REPLICATE)


def covering(size: Size, frame: Size) -> Floats:
    """The map that fills a frame with the middle of a photo."""
    source, target = (np.subtract(sides, 1) / 2 for sides in (size, frame))
    return similarity(source, target, np.divide(frame, size).max())
