"""A sequence of pictures that are made when they are asked for."""

from collections.abc import Callable, Iterator, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from facelab.core.errors import InputError
from facelab.core.notices import Notice
from facelab.core.parallel import in_order
from facelab.core.portrait import Picture
from facelab.io.images import preview_png, read_image


class Frames:
    """Frames with a length and an index. Each pass through them makes them again, on all cores."""

    def __init__(
        self,
        play: Callable[[Sequence[Any]], Iterator[Picture]],
        moments: Sequence[Any],
        notes: list[Notice],
    ) -> None:
        self.play, self._moments, self.notes = play, moments, notes
        self.count = len(moments)
        self._cursor: Iterator[Picture] | None = None

    @classmethod
    def of(cls, frame: Callable[[Any], Picture], moments: Sequence[Any]) -> "Frames":
        return cls(lambda chosen: in_order(frame, chosen), moments, [])

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Picture]:
        yield from self.play(self._moments)

    def __next__(self) -> Picture:
        self._cursor = self._cursor or iter(self)
        return next(self._cursor)

    def __getitem__(self, index: int | slice) -> Picture:
        if isinstance(index, slice):
            return Frames(self.play, self._moments[index], self.notes)
        if not isinstance(index, Integral):
            raise InputError(f"a frame's index is a whole number, not {index!r}")
        [frame] = self.play([self._moments[index]])
        return frame

    def _repr_png_(self) -> bytes:
        steps = np.linspace(0, self.count - 1, min(self.count, 5)).round().astype(int)
        return preview_png(np.hstack([read_image(self[step]) for step in steps]))
