"""Names for the array conventions used throughout, and checks for arrays that users pass."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from facelab.core.errors import InputError

Image = NDArray[Any]  # uint8 RGB, (H, W, 3)
Floats = NDArray[Any]
Indices = NDArray[Any]
Size = tuple[int, int]  # (width, height)

MAX_COORDINATE = 1e6


def size_of(image: Image) -> Size:
    return image.shape[1], image.shape[0]


def as_points(points: Any) -> Floats:
    """A checked float copy, `(N, 2)`, of an array or of a face's or portrait's points."""
    if (points := getattr(points, "points", points)) is None:
        raise InputError("there are no points; facelab.landmarks gives a face some")
    return _as_rows(points, 2, "points must be rows of (x, y)")


def as_boxes(boxes: ArrayLike) -> Floats:
    """A checked float copy, `(N, 4)`."""
    rows = _as_rows(boxes, 4, "boxes must be rows of (x1, y1, x2, y2)")
    if (rows[:, 2:] <= rows[:, :2]).any():
        raise InputError("a box is (x1, y1, x2, y2), with x2 above x1 and y2 above y1")
    return rows


def _as_rows(values: ArrayLike, width: int, rule: str) -> Floats:
    try:
        rows = np.array(values, dtype=np.float64, ndmin=2)
    except (OverflowError, TypeError, ValueError) as error:
        raise InputError(f"{rule}, all numbers") from error
    if rows.size == 0:
        return np.empty((0, width))
    if rows.shape[1:] != (width,):
        raise InputError(f"{rule}, not an array of shape {rows.shape}")
    if not (np.abs(rows) <= MAX_COORDINATE).all():
        raise InputError(f"{rule}, with no NaN and nothing beyond {MAX_COORDINATE:,.0f}")
    return rows
