"""Each data set's protocol, run through the same code that users' photos go through."""

from collections.abc import Sequence

import numpy as np

from facelab.arrays import Floats
from facelab.checkpoint import Network
from facelab.detection.boxes import around, centres, iou, sides
from facelab.detection.cnn import DEFAULT_THRESHOLD, find_faces
from facelab.io.images import read_image
from facelab.keypoints.heatmap import place_points
from facelab.training.datasets import LabelledFace, Scene
from facelab.training.metrics import average_precision, match_detections, nme

AP_THRESHOLD = 0.02


def wider_ap(detector: Network, scenes: Sequence[Scene]) -> float:
    """AP at IoU 0.5 over the valid faces that are at least 16 px tall."""
    outcomes, face_count = [], 0
    for scene in scenes:
        boxes, scores = find_faces(detector, read_image(scene.path), AP_THRESHOLD)
        counted = scene.valid & (sides(scene.boxes)[:, 1].round(3) >= 16)
        outcomes += match_detections(boxes, scores, scene.boxes, counted, 0.5)
        face_count += int(counted.sum())
    return average_precision(outcomes, face_count)


def cmu_mit_ap(detector: Network, scenes: Sequence[Scene]) -> float:
    """AP at IoU 0.3. The labels cover most of the head, so detections grow 1.25 times."""
    outcomes = []
    for scene in scenes:
        boxes, scores = find_faces(detector, read_image(scene.path), AP_THRESHOLD, min_face=20)
        grown = around(centres(boxes), 1.25 * sides(boxes))
        outcomes += match_detections(grown, scores, scene.boxes, scene.valid, 0.3)
    return average_precision(outcomes, sum(len(scene.boxes) for scene in scenes))


def nme_on_true_boxes(network: Network, faces: Sequence[LabelledFace]) -> float:
    errors = [
        nme(place_points(network, read_image(face.path), _true_box(face))[0], face.points)
        for face in faces
    ]
    return float(np.mean(errors))


def photo_to_points(
    detector: Network, network: Network, faces: Sequence[LabelledFace]
) -> dict[str, float]:
    """NME with the detector's own boxes at default settings, and the faces that it missed.

    A photo may show other people too, so the labelled face's box is the one that overlaps it most.
    """
    errors = []
    for face in faces:
        image = read_image(face.path)
        boxes, _ = find_faces(detector, image, DEFAULT_THRESHOLD)
        overlaps = iou(_true_box(face), boxes)[0]
        if overlaps.max(initial=0) >= 0.3:
            points = place_points(network, image, boxes[overlaps.argmax(), None])[0]
            errors.append(nme(points, face.points))
    return {"nme": float(np.mean(errors)), "missed_percent": 100 * (1 - len(errors) / len(faces))}


def _true_box(face: LabelledFace) -> Floats:
    return np.r_[face.points.min(axis=0), face.points.max(axis=0)][None]
