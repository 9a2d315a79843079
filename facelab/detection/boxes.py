"""Arithmetic on boxes `(x1, y1, x2, y2)`."""

import numpy as np

from facelab.arrays import Floats


def sides(boxes: Floats) -> Floats:
    """Widths and heights `(..., 2)`."""
    return boxes[..., 2:] - boxes[..., :2]


def centres(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def areas(boxes: Floats) -> Floats:
    return sides(boxes).prod(axis=-1)


def around(centre: Floats, side: Floats) -> Floats:
    return np.concatenate([centre - side / 2, centre + side / 2], axis=-1)


def intersections(first: Floats, second: Floats) -> Floats:
    """The area that each pair shares, `(N, M)`."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    return np.maximum(high - low, 0).prod(axis=-1)


def iou(first: Floats, second: Floats) -> Floats:
    """Intersection over union of each pair, `(N, M)`."""
    shared = intersections(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-9)


def suppress(boxes: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """Non-maximum suppression; each survivor is averaged with the boxes that agree with it."""
    remaining = np.argsort(-scores, kind="stable")
    kept_boxes, kept_scores = [], []
    while remaining.size:
        best = remaining[0]
        overlap = iou(boxes[best, None], boxes[remaining])[0]
        voters = remaining[overlap > 0.5]
        kept_boxes.append(np.average(boxes[voters], axis=0, weights=scores[voters] ** 2))
        kept_scores.append(scores[best])
        remaining = remaining[overlap < 0.35]
    return np.reshape(kept_boxes, (-1, 4)), np.array(kept_scores)
