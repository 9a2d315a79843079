"""Lining up two stacks of maps a little better, by a smooth field (Lucas and Kanade, 1981)."""

import cv2
import numpy as np

from facelab.core.arrays import Floats


def half_step(first: Floats, second: Floats, window: float, damping: float, limit: float) -> Floats:
    """The field v for which `first` at p - v best matches `second` at p + v.

    Both are `(h, w, maps)`. Evidence is pooled over about `window` cells, gradients whose square
    is below `damping` hardly count, and no cell moves by more than `limit`.
    """
    both, miss = first + second, first - second
    across, down = (
        cv2.Sobel(both, -1, *order, ksize=1, scale=0.5).reshape(both.shape)
        for order in ((1, 0), (0, 1))
    )
    box = (2 * round(window) + 1,) * 2

    def smooth(values: Floats) -> Floats:
        return cv2.blur(cv2.blur(values, box), box)

    pairs = (across, across), (across, down), (down, down), (across, miss), (down, miss)
    xx, xy, yy, xm, ym = (smooth(np.einsum("hwm,hwm->hw", a, b)) for a, b in pairs)
    xx, yy = xx + damping, yy + damping
    step = np.dstack([yy * xm - xy * ym, xx * ym - xy * xm]) / (xx * yy - xy * xy)[..., None]
    length = np.hypot(step[..., 0], step[..., 1])
    return smooth(step / np.maximum(length / limit, 1)[..., None])
