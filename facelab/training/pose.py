"""Fitting the head pose to AFLW2000-3D's angles, from the points that the models place."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from facelab.core.arrays import Floats
from facelab.core.boxes import iou
from facelab.core.template import IBUG68
from facelab.io.files import write_text
from facelab.io.images import read_image
from facelab.models import checkpoint, pose
from facelab.models.detection import detect
from facelab.models.keypoints import landmarks
from facelab.training.data import aflw
from facelab.training.data.aflw import PosedFace
from facelab.training.data.progress import prepared
from facelab.training.evaluation import report

MODELS = ("accurate", "fast")
MODES, FOLDS = 6, 5
PENALTIES = (0.003, 0.01, 0.03, 0.1, 0.3)
MOST_DEGREES = 99  # The set's protocol leaves out faces with a larger angle.
ROBUST_ROUNDS, LEAST_MISS = 6, 0.05


def train(root: Path, out: Path, command: str) -> dict[str, float]:
    """Write the model, with the penalty that cross-validation chooses, and return its scores."""
    faces, shapes, angles = _labelled(root, "train")
    folds = np.arange(len(faces)) % FOLDS

    def cross_validated(penalty: float) -> float:
        models = (fit(shapes[folds != n], angles[folds != n], penalty) for n in range(FOLDS))
        errors = (
            _errors(m, shapes[folds == n, 0], angles[folds == n]) for n, m in enumerate(models)
        )
        return float(np.concatenate(list(errors)).mean())

    validation, penalty = min((cross_validated(penalty), penalty) for penalty in PENALTIES)
    model = fit(shapes, angles, penalty)
    _, test_shapes, test_angles = _labelled(root, "test")
    scores = {"validation_error_degrees": validation}
    for place, name in enumerate(MODELS):
        errors = _errors(model, test_shapes[:, place], test_angles)
        scores[f"{name}_test_error_degrees"] = float(errors.mean())
    scores["test_error_degrees_baseline"] = float(np.abs(test_angles).mean())
    record = {"format_version": checkpoint.FORMAT_VERSION, "command": command}
    record |= {"credit": aflw.CREDIT, "penalty": penalty, "scores": scores}
    record |= {name: values.round(5).tolist() for name, values in vars(model).items()}
    report.write_files(out / pose.CHECKPOINT, (face.path for face in faces), [root])
    write_text(out / pose.CHECKPOINT, json.dumps(record) + "\n")
    return scores


def fit(shapes: Floats, angles: Floats, penalty: float) -> pose.PoseModel:
    """Ridge regression on shapes `(faces, models, 68, 2)` and their mirrors.

    It is reweighted towards the least absolute error, so that failed fits count little.
    """
    angles, shapes = np.repeat(angles, shapes.shape[1], axis=0), shapes.reshape(-1, len(IBUG68), 2)
    shapes = np.concatenate([shapes, shapes[:, IBUG68.twins] * (-1, 1)])
    rotations = Rotation.from_euler("XYZ", np.r_[-angles, angles * (-1, 1, 1)], degrees=True)
    offsets, tilts = map(np.array, zip(*map(pose.upright, shapes), strict=True))
    targets = (tilts.transpose(0, 2, 1) @ rotations.as_matrix()).reshape(-1, 9)
    modes = np.linalg.svd(offsets, full_matrices=False)[2][:MODES]
    rows = np.array([pose.features(own, modes) for own in offsets])
    ridge, weighted = penalty * np.diag(np.arange(rows.shape[1]) > 0), rows
    for _ in range(ROBUST_ROUNDS):
        weights = np.linalg.solve(weighted.T @ rows + ridge, weighted.T @ targets)
        misses = np.linalg.norm(rows @ weights - targets, axis=1, keepdims=True)
        weighted = rows * LEAST_MISS / np.maximum(misses, LEAST_MISS)
    return pose.PoseModel(modes, weights)


def _labelled(root: Path, split: str) -> tuple[Sequence[PosedFace], Floats, Floats]:
    faces = [face for face in aflw.poses(root, split) if np.abs(face.angles).max() <= MOST_DEGREES]
    shapes = np.array(prepared("Placing the 68 points", _shapes, faces))
    return faces, shapes, np.array([face.angles for face in faces])


def _shapes(face: PosedFace) -> list[Floats]:
    """Each model's points, in the detector's box, or in the label's where it misses the face."""
    image = read_image(face.path)
    overlaps = {found: iou(np.array([found.box]), face.box[None]).item() for found in detect(image)}
    best = max(overlaps, key=overlaps.__getitem__, default=None)
    box = best if best and overlaps[best] > 0.3 else face.box
    return [np.asarray(landmarks(image, model, box)[0].points) for model in MODELS]


def _errors(model: pose.PoseModel, shapes: Floats, angles: Floats) -> Floats:
    return np.abs(np.array([model(shape) for shape in shapes]) - angles)
