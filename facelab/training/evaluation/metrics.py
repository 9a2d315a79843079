"""The measures of accuracy."""

import numpy as np
from numpy.typing import NDArray

from facelab.core.arrays import Floats, Indices
from facelab.core.boxes import iou
from facelab.core.template import IBUG68


def nme(predicted: Floats, labels: Floats) -> float:
    """Mean point distance over the distance between the outer eye corners, in percent."""
    left, right = (IBUG68.select(labels, f"{side}_eye_outer") for side in ("left", "right"))
    distances = np.linalg.norm(predicted - labels, axis=-1)
    return float(100 * distances.mean() / np.linalg.norm(right - left))


def match_detections(
    boxes: Floats, scores: Floats, labels: Floats, counted: NDArray[np.bool_], min_iou: float
) -> tuple[Indices, Indices]:
    """The detections, best first, and the face that each hit, or -1. A second on a face is -1.

    Detections of faces that aren't `counted` are left out.
    """
    overlaps = iou(boxes, labels)
    taken: set[int] = set()
    matches = {}
    for index in np.argsort(-scores, kind="stable"):
        if overlaps[index].max(initial=0) < min_iou:
            matches[index] = -1
        elif counted[face := int(overlaps[index].argmax())]:
            matches[index] = -1 if face in taken else face
            taken.add(face)
    return np.fromiter(matches, int), np.fromiter(matches.values(), int)


def precision_at_hits(hits: NDArray[np.bool_]) -> Floats:
    """The precision-recall curve's upper envelope at each hit, for detections in order of score."""
    precision = hits.cumsum() / np.arange(1, len(hits) + 1)
    return np.maximum.accumulate(precision[::-1])[::-1][hits]


def average_precision(hits: NDArray[np.bool_], face_count: int) -> float:
    """All-points AP: the area under that envelope."""
    return float(precision_at_hits(hits).sum() / max(face_count, 1))
