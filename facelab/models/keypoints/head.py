"""The head outline: 32 points on the hairline, crown, ears and neck, which follow the 68."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from facelab.core.arrays import Floats, Image
from facelab.core.geometry import apply, carry, crop, fit_similarity, spread
from facelab.core.schemes import JAW, POINT_COUNT
from facelab.models import checkpoint
from facelab.models.keypoints.model import PointModel, load

CHECKPOINT = "head-outline"
# The network has only met frontal studio portraits. It may move a point this far from where the
# jaw puts it, in units of the 68 points' spread.
REACH = 0.35
MOST_MISFIT = 0.75  # In the same units. 300-W's faces stay under 0.45; other schemes pass 1.1.


def with_head(image: Image, points: Floats, model: PointModel | None = None) -> Floats:
    """A face's 68 points, then its head outline: `(100, 2)`."""
    model = model or load(_path())
    mean_face, mean_head = np.split(model.framing.mean_shape, [POINT_COUNT])
    frame = fit_similarity(points, mean_face)
    seen = model.network(crop(image, frame, model.framing.size)[None])[0, POINT_COUNT:, :2]
    expected = carry(mean_head, mean_face[JAW], apply(frame, points[JAW]))
    distance = np.linalg.norm(seen - expected, axis=1, keepdims=True)
    trusted = (seen - expected) / np.maximum(distance / (REACH * spread(mean_face)), 1)
    return np.vstack([points, apply(np.linalg.inv(frame), expected + trusted)])


def mean_head() -> Floats:
    """The mean of the 100 points, upright."""
    return _mean_shape(_path())


def starts_with_face(points: Floats) -> bool:
    """Whether the first 68 points are the 68-point scheme, as when more were added by hand."""
    if len(points) < POINT_COUNT:
        return False
    face, mean = points[:POINT_COUNT], mean_head()[:POINT_COUNT]
    return spread(apply(fit_similarity(face, mean), face) - mean) < MOST_MISFIT * spread(mean)


def core_of(points: Floats) -> Floats:
    """The points that align a face: the 68 if they are there, else all."""
    return points[:POINT_COUNT] if starts_with_face(points) else points


def _path() -> Path:
    return checkpoint.locate(f"{CHECKPOINT}.onnx")


@lru_cache(maxsize=2)
def _mean_shape(path: Path) -> Floats:
    return np.array(checkpoint.read_record(path)["framing"]["mean_shape"])
