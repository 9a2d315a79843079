"""One photo taken apart for a layered morph: the person, their parts, and what lies behind."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, Size, size_of
from facelab.core.geometry import apply, mixed, resize, resizing, scaled_size, similarity
from facelab.ops import face_region
from facelab.ops.filling import filled, push_pull
from facelab.ops.morphing.transition import End

FAR = 0.8  # Signed distances stop at this many face sizes.
HALO = 0.06  # The background is cleared this far around the person, of stray hairs and shadows.


@dataclass(frozen=True)
class Layers:
    """Its maps lie on a grid over a `window` of the canvas. A face is `unit` cells of `cell` px."""

    end: End
    window: face_region.Window
    cell: int
    unit: float

    @cached_property
    def photo(self) -> Image:
        return self._whole_cells(self.end.image)

    @property
    def cells(self) -> Size:
        return scaled_size(size_of(self.photo), 1 / self.cell)

    @cached_property
    def small(self) -> Floats:
        return resize(self.photo, self.cells).astype(np.float32)

    @cached_property
    def person(self) -> Floats:
        """At twice the grid's resolution. Specks and pinholes would grow as the outline moves."""
        fine = self._mask("person", 2)
        solid = _largest_part(fine > 0.5)
        gaps = _small_parts(~solid, (0.3 * self.unit) ** 2)
        near = cv2.dilate(solid.astype(np.uint8), np.ones((7, 7), np.uint8))
        return np.maximum(fine * near, cv2.dilate(gaps.astype(np.float32), np.ones((3, 3))))

    @cached_property
    def outline(self) -> Floats:
        # A head ends soon above the canvas. Taken as endless, it would draw the other's up with it.
        below_top = np.arange(self.cells[1], dtype=np.float32)[:, None] + 0.02 * self.unit + 1
        return np.minimum(signed_distance(self.person, self.cells, FAR * self.unit), below_top)

    @cached_property
    def face_outline(self) -> Floats:
        solid = _largest_part(self._mask("face", 2) > 0.5)
        whole = solid | _small_parts(~solid, (2 * self.unit) ** 2 / 4)
        return signed_distance(whole.astype(np.float32), self.cells, FAR * self.unit)

    @cached_property
    def inside(self) -> Floats:
        """Where the colours are surely the person's."""
        sure = np.clip(self.outline / (0.02 * self.unit), 0, 1)
        if self.end.covered is not None:
            sure *= 0.02 + 0.98 * resize(self._whole_cells(self.end.covered), self.cells)
        return sure

    @cached_property
    def kinds(self) -> Floats:
        """How much of each cell is hair, and how much clothes. They carry on past the outline."""
        parts = np.dstack([self._mask(["hair", "hat"]), self._mask("clothes")])
        parts /= np.maximum(resize(self.person, self.cells), 0.5)[..., None]
        # Hair across the features fades, since its edge would otherwise wipe across the eyes.
        points = apply(self._to_cells, self.end.points)
        features = face_region.outline(points[:], self.end.template, 0.1)
        parts *= 1 - face_region.mask(features, self.cells, 0.25)[..., None]
        return push_pull(parts, (self.outline > 0.03 * self.unit).astype(np.float32)).clip(0, 1)

    @cached_property
    def features(self) -> Floats:
        """What the dense refinement lines up."""
        grey = cv2.cvtColor(self.small, cv2.COLOR_RGB2GRAY)
        glasses, box = self._mask("glasses"), (2 * round(0.05 * self.unit) + 1,) * 2
        dark = (1 - grey / (cv2.blur(grey, box) + 20)).clip(0, 0.5)
        rims = 3 * dark * cv2.dilate(glasses, np.ones((3, 3)))
        return np.dstack(
            [self._mask("brows"), self._mask("ears"), glasses, rims, self.kinds[..., 0]]
        )

    def taken_apart(self) -> tuple[Image, Image]:
        """The person and the background. It also makes the maps, so that a thread can do that."""
        _ = self.features
        return self._cleaned(), self._background()

    def _cleaned(self) -> Image:
        """The person in four channels, with their own colours in place of the background."""
        kept = np.clip(self.outline / (0.012 * self.unit) + 0.1, 0, 1)
        return cv2.cvtColor(
            self._refilled(kept, self.outline > 0.02 * self.unit), cv2.COLOR_RGB2RGBA
        )

    def _background(self) -> Image:
        """The whole canvas, filled in where the person was."""
        kept = np.clip(-self.outline / (HALO * self.unit) * 2 - 1, 0, 1)
        result = self.end.image.copy()
        width, height = size_of(result[self.window])
        result[self.window] = self._refilled(kept, kept == 1)[:height, :width]
        return result

    def _refilled(self, kept: Floats, known: Floats) -> Image:
        share = cv2.resize(cv2.convertScaleAbs(kept, alpha=255), size_of(self.photo))
        return mixed(filled(self.photo, known.astype(np.float32)), self.photo, share)

    def _whole_cells(self, picture: Floats) -> Floats:
        own = picture[self.window]
        across, down = (max(-side % self.cell, 2 * self.cell - side) for side in size_of(own))
        return cv2.copyMakeBorder(own, 0, down, 0, across, cv2.BORDER_REFLECT)

    @property
    def _to_cells(self) -> Floats:
        corner = self.window[1].start, self.window[0].start
        return resizing(size_of(self.photo), self.cells) @ similarity(corner, (0, 0))

    def _mask(self, parts: str | list[str], fineness: int = 1) -> Floats:
        assert self.end.person is not None
        size = (fineness * self.cells[0], fineness * self.cells[1])
        matrix = resizing(self.cells, size) @ self._to_cells
        if fineness == 1:
            return self.end.person.rough_mask(parts, matrix, size)
        return self.end.person.moved(resize(self.photo, size), matrix).mask(parts)


def signed_distance(mask: Floats, cells: Size, most: float) -> Floats:
    """In cells, and positive inside. `mask` may be finer than the grid."""
    inside = (mask > 0.5).astype(np.uint8)
    depth, height = (
        cv2.distanceTransform(own, cv2.DIST_L2, cv2.DIST_MASK_5) for own in (inside, 1 - inside)
    )
    distance = (depth - height + 0.5 - inside) * (cells[0] / mask.shape[1])
    return cv2.resize(
        cv2.GaussianBlur(distance.clip(-most, most), (3, 3), 0), cells, interpolation=cv2.INTER_AREA
    )


def _largest_part(mask: Floats) -> Floats:
    """With others that are nearly as large, as where a hand cuts a person in two."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    areas = np.r_[0, stats[1:, cv2.CC_STAT_AREA]]
    return (areas > 0.1 * areas.max())[labels]


def _small_parts(mask: Floats, most_area: float) -> Floats:
    """Those that are enclosed."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=4)
    small = np.r_[False, stats[1:, cv2.CC_STAT_AREA] < most_area]
    small[np.r_[labels[0], labels[-1], labels[:, 0], labels[:, -1]]] = False
    return np.take(small, np.asarray(labels, np.int32))


def iris_centres(end: End) -> Floats:
    """The middle of the dark in each eye, or NaN where it is shut or the template marks it."""
    found = np.full((2, 2), np.nan)
    if (
        not {"left_eye", "right_eye"} <= end.template.regions.keys()
        or "irises" in end.template.regions
    ):
        return found
    for row, name in zip(found, ("left_eye", "right_eye"), strict=True):
        lids = end.template.select(end.points, name)
        window, corner = face_region.window_around(lids, size_of(end.image))
        grey = cv2.cvtColor(end.image[window], cv2.COLOR_RGB2GRAY).astype(np.float32)
        width, centre = np.ptp(lids, axis=0).max(), lids.mean(axis=0)
        if width < 12 or cv2.contourArea(lids.astype(np.float32)) < 0.14 * width**2:
            continue
        opening = face_region.mask(
            cv2.convexHull((lids - corner).astype(np.float32))[:, 0], size_of(grey), 0.3
        )
        box = (round(0.4 * width),) * 2
        darkness = cv2.blur((grey.max() - grey) * opening, box) / (cv2.blur(opening, box) + 0.15)
        darkest = np.array(cv2.minMaxLoc(darkness)[3]) + corner
        # The lids' points leave an iris room only along the eye.
        along = (lids[len(lids) // 2] - lids[0]) / width
        row[:] = centre + along * np.clip((darkest - centre) @ along, -0.15 * width, 0.15 * width)
    return found
