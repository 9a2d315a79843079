"""The piecewise affine warp, without a loop over triangles.

Inside a triangle, a pixel's place in a photo is a linear function of its position. So each pixel
row is a few runs with a start value and a slope. `np.repeat` spreads those into one dense field,
and `cv2.remap` samples the photo along it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, Indices, Size, size_of
from facelab.warps.mesh import Mesh, build_mesh
from facelab.warps.warp import Dissolve, Warp, sample

BAND_PIXELS = 65_536  # A band's fields stay in the processor's cache.


@dataclass(frozen=True)
class Runs:
    """Runs of pixels that tile a picture in reading order. A value is `offset + slope * x`."""

    ends: Indices  # (R,), the flat index after each run
    lines: Floats  # (4, R): the offsets of two values, then their slopes

    def bands(self, size: Size) -> Iterator[tuple[slice, Floats]]:
        """A few rows at a time, and their values `(2, rows, width)`."""
        (width, height), columns = size, _band_grid(size)[0]
        for top in range(0, height, len(columns)):
            bottom = min(top + len(columns), height)
            start, stop = np.searchsorted(self.ends, [top * width, bottom * width], "right")
            lengths = np.diff(self.ends[start:stop], prepend=top * width)
            spread = np.repeat(self.lines[:, start:stop], lengths, axis=1)
            values, slopes = spread.reshape(2, 2, -1, width)
            for value, slope in zip(values, slopes, strict=True):
                cv2.accumulateProduct(slope, columns[: len(slope)], value)
            yield slice(top, bottom), values


class MeshWarp(Warp):
    """Affine in each triangle of a mesh that never folds."""

    def __init__(self, start: Floats, end: Floats, size: Size) -> None:
        super().__init__(start, end, size)
        self.mesh = build_mesh(start, end, size)

    def places(self, amount: float) -> tuple[Floats, Floats]:
        start, end = self.mesh.vertices
        between = start + amount * (end - start)
        first, second = (
            np.concatenate([places for _, places in self._bands(between, own)], axis=1)
            for own in (start, end)
        )
        return first, second

    def moved(self, image: Image, interpolation: int = cv2.INTER_LINEAR) -> Image:
        bands = self._bands(self.mesh.vertices[1], self.mesh.vertices[0])
        return np.concatenate([sample(image, places, None, interpolation) for _, places in bands])

    def moved_points(self, points: Floats) -> Floats:
        start, end = self.mesh.vertices[:, self.mesh.triangles]  # (T, 3, 2) each
        systems = np.dstack([start, np.ones(start.shape[:2])])
        solid = np.abs(np.linalg.det(systems)) > 1e-6
        weights = np.c_[points, np.ones(len(points))] @ np.linalg.inv(systems[solid])  # (T, P, 3)
        holder, each = weights.min(axis=2).argmax(axis=0), np.arange(len(points))
        travel = (weights[holder, each, :, None] * (end - start)[solid][holder]).sum(axis=1)
        inside = weights[holder, each].min(axis=1, keepdims=True) > -1e-6
        return points + travel * inside

    def dissolve(self, first: Image, second: Image) -> Dissolve:
        return MeshDissolve(first, second, self.mesh).frame

    def _bands(self, vertices: Floats, values: Floats) -> Iterator[tuple[slice, Floats]]:
        return rasterise(vertices, values, self.mesh.triangles, self.size).bands(self.size)


class MeshDissolve:
    """The cross-dissolve between two photos of one size, a band at a time."""

    def __init__(self, first: Image, second: Image, mesh: Mesh) -> None:
        self.photos, self.mesh, self.size = (first, second), mesh, size_of(first)
        # `cv2.remap` is twice as fast on four channels as on three.
        self.padded = [cv2.cvtColor(photo, cv2.COLOR_RGB2RGBA) for photo in self.photos]

    def frame(self, shape: float, colour: float) -> Image:
        """The picture whose shape and colour are each that much of the way, from 0 to 1."""
        if shape == colour and shape in (0, 1):
            return self.photos[int(shape)].copy()
        (start, end), grid = self.mesh.vertices, _band_grid(self.size)
        # Rounding errors don't grow if the places in the nearer photo follow from the other's.
        far, stretch = int(shape < 0.5), 1 / max(shape, 1 - shape)
        between = start + shape * (end - start)
        runs = rasterise(between, self.mesh.vertices[far], self.mesh.triangles, self.size)
        result, shares = np.empty_like(self.photos[0]), (1 - colour, colour)
        buffer = np.empty((*grid.shape[1:], 4), result.dtype)
        for rows, places in runs.bands(self.size):
            mix, sampled = result[rows], buffer[: places.shape[1]]
            cv2.cvtColor(self._band(far, rows, places, sampled), cv2.COLOR_RGBA2RGB, dst=mix)
            for own, place, origin in zip(
                grid[:, : len(mix)], places, (0, rows.start), strict=True
            ):
                cv2.addWeighted(own, stretch, place, 1 - stretch, origin * stretch, dst=place)
            near = cv2.cvtColor(self._band(1 - far, rows, places, sampled), cv2.COLOR_RGBA2RGB)
            cv2.addWeighted(mix, shares[far], near, shares[1 - far], 0, dst=mix)
        return result

    def _band(self, photo: int, rows: slice, places: Floats, out: Image) -> Image:
        # Most places lie in the band's own rows. Reading those in order brings them into the
        # cache, in less time than the scattered reads of `cv2.remap` would wait for them.
        cv2.countNonZero(self.padded[photo][rows].reshape(len(out), -1))
        return sample(self.padded[photo], places, out)


def warp(image: Image, source: Floats, target: Floats) -> Image:
    """A picture of any depth, with its points `source` moved to `target`."""
    return MeshWarp(source, target, size_of(image)).moved(image)


@lru_cache(maxsize=4)
def _band_grid(size: Size) -> Floats:
    """The x and y of each pixel in the first band, `(2, rows, width)`."""
    width, height = size
    return np.indices((min(height, max(1, BAND_PIXELS // width)), width), np.float32)[::-1]


def rasterise(vertices: Floats, values: Floats, triangles: Indices, size: Size) -> Runs:
    """Interpolate `values` `(N, 2)` over a mesh that covers a picture of `size`."""
    width, height = size
    # Neighbours list a shared edge in the same order, so both get the same crossings.
    by_height = np.take_along_axis(triangles, vertices[triangles, 1].argsort(axis=1), axis=1)
    system = np.dstack([vertices[by_height], np.ones(by_height.shape)])  # (T, 3, [x, y, 1])
    has_area = np.abs(np.linalg.det(system)) > 1e-6
    by_height, system = by_height[has_area], system[has_area]
    planes = np.linalg.solve(system, values[by_height])  # (T, [x, y, 1], 2)

    # Each triangle has an upper and a lower half, with one long edge and one short edge.
    top, middle, bottom = system[..., :2].transpose(1, 0, 2)
    short_from, short_to = np.vstack([top, middle]), np.vstack([middle, bottom])
    first_row, end_row = (
        np.ceil(p[:, 1]).clip(0, height).astype(int) for p in (short_from, short_to)
    )
    counts = end_row - first_row
    half = np.repeat(np.arange(len(counts)), counts)
    row = np.arange(len(half)) - np.repeat(counts.cumsum() - end_row, counts)
    triangle = half % len(planes)
    crossings = _cross(top, bottom, triangle, row), _cross(short_from, short_to, half, row)
    starts, ends = (
        row * width + np.ceil(side(*crossings)).clip(0, width).astype(int)
        for side in (np.minimum, np.maximum)
    )

    # Where triangles fold over each other, the run that starts first keeps its pixels.
    order = np.argsort(starts, kind="stable")
    reach = np.maximum.accumulate(ends[order])
    lengths = np.diff(reach, prepend=0)
    shown = lengths > 0
    order, reach, lengths = order[shown], reach[shown], lengths[shown]
    # As complex numbers, both components go through each step at once.
    per_x, per_y, constant = (planes @ (1, 1j)).T.take(triangle[order], axis=1)
    row = row[order]
    offsets = per_y * row + constant
    # A sliver's slope is too steep for float32, and a run of one pixel needs none.
    single = np.flatnonzero(lengths == 1)
    offsets[single] += per_x[single] * (reach[single] - 1 - row[single] * width)
    per_x[single] = 0
    return Runs(reach, np.array([offsets.real, offsets.imag, per_x.real, per_x.imag], np.float32))


def _cross(upper: Floats, lower: Floats, edge: Indices, row: Indices) -> Floats:
    """The x at which each given edge crosses its given row."""
    across, down = (lower - upper).T
    lean = across / np.maximum(down, 1e-12)
    return upper[:, 0][edge] + (row - upper[:, 1][edge]) * lean[edge]
