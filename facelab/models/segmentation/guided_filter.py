"""The guided filter with a colour guide (He, Sun and Tang, 2013), in its fast form."""

from itertools import product

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.geometry import resize


def guided(guide: Image, rough: Floats, radius: int, smoothing: float) -> Floats:
    """`rough` at the guide's size, with its edges moved onto the guide's.

    The linear models are fitted at `rough`'s own size, in whose pixels `radius` counts.
    `smoothing` is the variance, in levels squared, below which an edge doesn't count.
    """

    def mean(values: Floats) -> Floats:
        return cv2.blur(values, (2 * radius + 1,) * 2)

    colours = cv2.split(resize(guide, size_of(rough)).astype(np.float32) - 128)
    means, level = [mean(channel) for channel in colours], mean(rough)
    cross = [mean(c * rough) - m * level for c, m in zip(colours, means, strict=True)]
    pairs = [(i, j) for i, j in product(range(3), repeat=2) if i <= j]
    rr, rg, rb, gg, gb, bb = (
        mean(colours[i] * colours[j]) - means[i] * means[j] + smoothing * (i == j) for i, j in pairs
    )
    # The inverse of each 3×3 covariance by its cofactors, which is far quicker than a solver.
    xx, yy, zz = gg * bb - gb * gb, rr * bb - rb * rb, rr * gg - rg * rg
    xy, xz, yz = gb * rb - rg * bb, rg * gb - gg * rb, rb * rg - rr * gb
    cofactors, determinant = [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]], rr * xx + rg * xy + rb * xz
    slopes = [(a * cross[0] + b * cross[1] + c * cross[2]) / determinant for a, b, c in cofactors]
    offset = level - sum(slope * (m + 128) for slope, m in zip(slopes, means, strict=True))
    result: Floats = cv2.resize(mean(offset), size_of(guide))
    for slope, channel in zip(slopes, cv2.split(guide), strict=True):
        result += cv2.resize(mean(slope), size_of(guide)) * channel
    return result
