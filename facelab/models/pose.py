"""Head pose, by regression from the 68 points.

The points are first fitted onto the mean shape, which takes out the tilt in the picture. The rest
of the rotation is regressed as a matrix, since Euler angles jump where a head nears its profile.
"""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from facelab.core.arrays import Floats
from facelab.core.face import Pose
from facelab.core.geometry import apply, fit_similarity, spread
from facelab.core.template import IBUG68
from facelab.models import checkpoint

CHECKPOINT = "head-pose.json"


@dataclass(frozen=True)
class PoseModel:
    modes: Floats  # (K, 136). The products of a shape's scores on them bend the regression.
    weights: Floats  # (features, 9)

    def __call__(self, points: Floats) -> Pose:
        offsets, tilt = upright(points)
        left, _, right = np.linalg.svd((features(offsets, self.modes) @ self.weights).reshape(3, 3))
        left[:, 2] *= np.linalg.det(left @ right)  # The nearest rotation, and not a reflection.
        return angles_of(tilt @ left @ right)


def pose_of(points: Floats) -> Pose:
    path = checkpoint.locate(CHECKPOINT)
    return _load(path, checkpoint.modified(path))(points)


def upright(points: Floats) -> tuple[Floats, Floats]:
    """The fitted points' offsets from the mean shape, and the rotation that was taken out."""
    mean = np.asarray(IBUG68.shape)
    fit = fit_similarity(points, mean)
    angle = np.arctan2(fit[1, 0], fit[0, 0])
    cos, sin = np.cos(angle), np.sin(angle)
    tilt = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    return (apply(fit, points) - mean).ravel() / spread(mean), tilt


def features(offsets: Floats, modes: Floats) -> Floats:
    scores = modes @ offsets
    return np.r_[1, offsets, np.outer(scores, scores)[np.triu_indices(len(scores))]]


def angles_of(rotation: Floats) -> Pose:
    """AFLW2000's convention: with y up, the rotation is Rx(-pitch) Ry(-yaw) Rz(-roll)."""
    # Two sets of angles give each rotation. A head turns past its profile, but never nods so far.
    side = 1 if rotation[2, 2] >= 0 else -1
    pitch = np.arctan2(side * rotation[1, 2], side * rotation[2, 2])
    yaw = np.arctan2(-rotation[0, 2], side * np.hypot(rotation[0, 0], rotation[0, 1]))
    roll = np.arctan2(side * rotation[0, 1], side * rotation[0, 0])
    return Pose(*np.degrees([pitch, yaw, roll]).tolist())


@lru_cache(maxsize=2)
def _load(path: Path, _modified: int) -> PoseModel:
    record = checkpoint.read_record(path)
    return PoseModel(np.array(record["modes"]), np.array(record["weights"]))
