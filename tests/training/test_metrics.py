import numpy as np
import pytest

from facelab.training.evaluation.metrics import average_precision, match_detections, nme


def test_nme_is_relative_to_the_outer_eye_corners():
    labels = np.zeros((68, 2))
    labels[45] = (200, 0)
    assert nme(labels + np.array([3, 4]), labels) == pytest.approx(2.5)


def test_ap_of_a_worked_example():
    # Precision at the hits is 1, 2/4 and 3/5; the envelope lifts 2/4 to 3/5. One face is missed.
    hits = np.array([True, False, False, True, True])
    assert average_precision(hits, 4) == pytest.approx((1 + 0.6 + 0.6) / 4)
    assert average_precision(hits[:0], 4) == 0


def test_duplicates_are_false_and_uncounted_faces_are_ignored():
    labels = np.array([[0, 0, 10, 10], [20, 0, 30, 10.0]])
    boxes = np.array([[1, 0, 11, 10], [0, 0, 10, 10], [20, 0, 30, 10], [6, 0, 16, 10.0]])
    scores = np.array([0.9, 0.8, 0.7, 0.6])
    kept, faces = match_detections(boxes[::-1], scores[::-1], labels, np.array([True, False]), 0.5)
    assert (kept.tolist(), faces.tolist()) == ([3, 2, 0], [0, -1, -1])
