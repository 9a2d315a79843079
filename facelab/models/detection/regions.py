"""The parts of a pyramid level that are worth the detector's time."""

import numpy as np

from facelab.core.arrays import Floats, Indices, Size
from facelab.core.boxes import areas, around, centres, sides

CONTEXT = 20  # px around a box. The detector judges a face by its head and shoulders too.
CONTEXT_SHARE = 0.25  # Of the box's side, besides.
RUN_COST = 64 * 64  # What one more run of the network costs, in pixels.
MOST_REGIONS = 64  # A level with more is a crowd.
WHOLE_SHARE = 0.75  # Regions that cost this much of a level give way to the whole level.


def regions_around(boxes: Floats, size: Size, step: int) -> Indices:
    """Boxes `(N, 4)` that hold `boxes` with their surroundings, in sides that `step` divides."""
    whole = np.array([[0, 0, *(-(-side // step) * step for side in size)]])
    if len(boxes) > MOST_REGIONS:
        return whole
    wanted = around(centres(boxes), (1 + 2 * CONTEXT_SHARE) * sides(boxes) + 2 * CONTEXT)
    regions = _merged(np.clip(wanted, 0, np.tile(size, 2)), step)
    extent = np.minimum(_rounded_up(sides(regions), step), whole[0, 2:])
    if (extent.prod(axis=1) + RUN_COST).sum() > WHOLE_SHARE * areas(whole):
        return whole
    corner = np.clip((centres(regions) - extent / 2).round(), 0, whole[0, 2:] - extent)
    return np.hstack([corner, corner + extent]).astype(int)


def _merged(regions: Floats, step: int) -> Floats:
    """Join the two regions that gain most by it, for as long as any do."""
    while len(regions) > 1:
        low = np.minimum(regions[:, None, :2], regions[:, :2])
        high = np.maximum(regions[:, None, 2:], regions[:, 2:])
        joined = _rounded_up(high - low, step).prod(axis=-1)
        gains = joined.diagonal()[:, None] + joined.diagonal() + RUN_COST - joined
        np.fill_diagonal(gains, 0)
        first, second = np.unravel_index(gains.argmax(), gains.shape)
        if gains[first, second] <= 0:
            break
        union = [*low[first, second], *high[first, second]]
        regions = np.vstack([np.delete(regions, [first, second], axis=0), union])
    return regions


def _rounded_up(extent: Floats, step: int) -> Floats:
    return np.maximum(np.ceil(extent / step), 1) * step
