"""Enlarging a grid's maps a few rows at a time, so that they stay in the processor's cache."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from facelab.core.arrays import Floats, Size

BAND_PIXELS, LEAST_CELLS = 100_000, 10


@dataclass(frozen=True)
class Band:
    """Its `cells` are its `own` rows of the grid, and one more on each side for filters to use."""

    own: slice
    cells: slice
    cell: int
    columns: slice
    pixels: Floats  # (2, H, W): each one's x, and its y from `top`.

    @property
    def top(self) -> int:
        return self.cells.start * self.cell

    @property
    def left(self) -> int:
        return self.columns.start * self.cell

    def narrowed(self, wanted: Floats) -> "Band | None":
        """Without the columns at its ends in which no cell is wanted."""
        if not len(found := np.flatnonzero(wanted[self.cells].any(axis=0))):
            return None
        columns = slice(max(int(found[0]) - 2, 0), min(int(found[-1]) + 3, self.columns.stop))
        pixels = self.pixels[..., columns.start * self.cell : columns.stop * self.cell]
        return replace(self, columns=columns, pixels=pixels)

    def enlarged(self, values: Floats) -> Floats:
        return cv2.resize(values[self.cells, self.columns], None, fx=self.cell, fy=self.cell)

    def reduced(self, pictures: Sequence[Floats]) -> Floats:
        """The mean of each of its own cells, with a channel for each picture."""
        size = (self.pixels[0].shape[1] // self.cell, self.cells.stop - self.cells.start)
        cells = np.dstack([cv2.resize(own, size, interpolation=cv2.INTER_AREA) for own in pictures])
        return cells[self.own.start - self.cells.start : self.own.stop - self.cells.start]

    def within(self, size: Size) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
        """Its own pixels: in a picture of that size, and in the band."""
        start, stop = self.own.start * self.cell, min(self.own.stop * self.cell, size[1])
        right = min(self.columns.stop * self.cell, size[0])
        inner = np.s_[start - self.top : stop - self.top, : right - self.left]
        return np.s_[start:stop, self.left : right], inner


class Bands:
    """Of a grid of `cells`, each of `cell` pixels a side."""

    def __init__(self, cells: Size, cell: int) -> None:
        self.cells, self.cell = cells, cell
        self.step = max(LEAST_CELLS, BAND_PIXELS // (cells[0] * cell * cell))
        self.pixels = np.indices(((self.step + 2) * cell, cells[0] * cell), np.float32)[::-1]

    def __iter__(self) -> Iterator[Band]:
        rows = self.cells[1]
        for start in range(0, rows, self.step):
            own = slice(start, min(start + self.step, rows))
            cells = slice(max(start - 1, 0), min(own.stop + 1, rows))
            pixels = self.pixels[:, : (cells.stop - cells.start) * self.cell]
            yield Band(own, cells, self.cell, slice(0, self.cells[0]), pixels)
