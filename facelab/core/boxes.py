"""Arithmetic on boxes `(x1, y1, x2, y2)`."""

from collections.abc import Iterator

import numpy as np

from facelab.core.arrays import Floats, Indices

SAME_FACE_IOU = 0.35
VOTING_SCORE = 0.2  # Weaker boxes move no other, so a box stays put when the threshold moves.


def sides(boxes: Floats) -> Floats:
    """Widths and heights `(..., 2)`."""
    return boxes[..., 2:] - boxes[..., :2]


def centres(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def areas(boxes: Floats) -> Floats:
    return sides(boxes).prod(axis=-1)


def around(centre: Floats, side: Floats) -> Floats:
    return np.concatenate([centre - side / 2, centre + side / 2], axis=-1)


def bounding(points: Floats) -> Floats:
    """The box of points `(N, 2)`, at least a pixel wide and tall."""
    low, high = points.min(axis=0), points.max(axis=0)
    return around((low + high) / 2, np.maximum(high - low, 1))


def iou(first: Floats, second: Floats) -> Floats:
    """Intersection over union of each pair, `(N, M)`."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    shared = np.maximum(high - low, 0).prod(axis=-1)
    return shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-9)


def suppress(boxes: Floats, scores: Floats, nested: bool = False) -> tuple[Floats, Floats]:
    """Non-maximum suppression; each survivor is averaged with the boxes that agree with it."""
    groups = list(survivors(boxes, scores, nested))
    if not groups:
        return np.empty((0, 4)), np.empty(0)
    best, counts = np.array([(first, len(agreeing)) for first, agreeing in groups]).T
    voters, starts = np.concatenate([agreeing for _, agreeing in groups]), counts.cumsum() - counts
    votes = (scores[voters] >= VOTING_SCORE) | (voters == best.repeat(counts))
    weights = (votes * scores[voters] ** 2)[:, None]
    sums = np.add.reduceat(weights * boxes[voters], starts)
    return sums / np.add.reduceat(weights, starts), scores[best]


def survivors(boxes: Floats, scores: Floats, nested: bool = False) -> Iterator[tuple[int, Indices]]:
    """Each box that no better survivor overlaps, best first, and the boxes that agree with it.

    With `nested`, a box also loses to a better one that holds most of it, or that it holds.
    """
    # In order of x, a box's rivals are a slice: at IoU 0.35, centres are under a width apart.
    order = np.argsort(centres(boxes)[:, 0], kind="stable")
    boxes, scores = boxes[order], scores[order]
    x, width = centres(boxes)[:, 0], sides(boxes)[:, 0]
    starts, ends = np.searchsorted(x, [x - width, x + width])
    # A crowd has thousands of turns of this loop, and columns are quicker than `iou`'s rows.
    (lefts, tops, rights, bottoms), area = boxes.T.copy(), areas(boxes)
    free = np.ones(len(boxes), bool)
    for best in np.argsort(-scores, kind="stable").tolist():
        if not free[best]:
            continue
        near = slice(starts[best], ends[best])
        across = np.minimum(rights[near], rights[best]) - np.maximum(lefts[near], lefts[best])
        down = np.minimum(bottoms[near], bottoms[best]) - np.maximum(tops[near], tops[best])
        shared = np.maximum(across, 0) * down * free[near]  # Below 0 where one is above the other.
        overlap = shared / (area[near] + area[best] - shared)
        yield order[best], order[near][overlap > 0.5]
        free[near] &= overlap < SAME_FACE_IOU
        if nested:
            free[near] &= shared <= 0.5 * np.minimum(area[near], area[best])
