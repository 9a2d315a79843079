"""The measures of accuracy."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from facelab.arrays import Floats
from facelab.detection.boxes import iou
from facelab.schemes import OUTER_EYE_CORNERS


def nme(predicted: Floats, labels: Floats) -> float:
    """Mean point distance over the distance between the outer eye corners, in percent."""
    left, right = labels[list(OUTER_EYE_CORNERS)]
    distances = np.linalg.norm(predicted - labels, axis=-1)
    return float(100 * distances.mean() / np.linalg.norm(right - left))


def match_detections(
    boxes: Floats, scores: Floats, labels: Floats, counted: NDArray[np.bool_], min_iou: float
) -> list[tuple[float, bool]]:
    """Each detection's score and whether it is a hit; a second one on a face is not.

    Detections of faces that aren't `counted` are left out.
    """
    overlaps = iou(boxes, labels)
    taken: set[int] = set()
    outcomes = []
    for index in np.argsort(-scores, kind="stable"):
        if overlaps[index].max(initial=0) < min_iou:
            outcomes.append((float(scores[index]), False))
        elif counted[face := int(overlaps[index].argmax())]:
            outcomes.append((float(scores[index]), face not in taken))
            taken.add(face)
    return outcomes


def average_precision(outcomes: Sequence[tuple[float, bool]], face_count: int) -> float:
    """All-points AP: the area under the precision-recall curve's upper envelope."""
    hits = np.array([hit for _, hit in sorted(outcomes, key=lambda o: -o[0])], dtype=bool)
    precision = hits.cumsum() / np.arange(1, len(hits) + 1)
    envelope = np.maximum.accumulate(precision[::-1])[::-1]
    return float(envelope[hits].sum() / max(face_count, 1))
