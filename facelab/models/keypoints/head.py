"""The head outline: 32 points on the hairline, crown, ears and neck, which follow the 68."""

import numpy as np

from facelab.core.arrays import Floats, Image
from facelab.core.geometry import apply, crop, fit_similarity, follow, spread
from facelab.core.template import IBUG68
from facelab.models import checkpoint
from facelab.models.keypoints.model import PointModel, load

CHECKPOINT = "head-outline"
# The network has only met frontal studio portraits. It may move a point this far from where the
# jaw puts it, in units of the 68 points' spread.
REACH = 0.35


def with_head(image: Image, points: Floats, model: PointModel | None = None) -> Floats:
    """A face's 68 points, then its head outline: `(100, 2)`."""
    model = model or load(checkpoint.locate(f"{CHECKPOINT}.onnx"))
    mean_face, mean_head = np.split(model.framing.mean_shape, [len(IBUG68)])
    frame = fit_similarity(points, mean_face)
    seen = model.network(crop(image, frame, model.framing.size)[None])[0, len(IBUG68) :, :2]
    jaw = IBUG68.indices("jaw")
    expected = follow(mean_head, mean_face[jaw], apply(frame, points[jaw]))
    distance = np.linalg.norm(seen - expected, axis=1, keepdims=True)
    trusted = (seen - expected) / np.maximum(distance / (REACH * spread(mean_face)), 1)
    return np.vstack([points, apply(np.linalg.inv(frame), expected + trusted)])
