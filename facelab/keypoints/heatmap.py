"""The "fast" 68-point model: a pass on the face's box, then one on a crop aligned by the first."""

import numpy as np

from facelab.arrays import Floats, Image
from facelab.checkpoint import Network
from facelab.geometry import apply, corners, crop
from facelab.keypoints.framing import CROP_SIDE, CROP_SIZE, frame_box, frame_points

CHECKPOINT = "landmarks-fast"
BATCH = 8
MOST_PASSES = 4
SETTLED = 0.08  # A crop that would move by less than this share of its side is good enough.


def place_points(network: Network, image: Image, boxes: Floats) -> list[Floats]:
    """68 points `(68, 2)` for each box.

    A strongly tilted or cut-off face starts from a poor crop, and gets further passes.
    """
    points = _predict(network, image, [frame_box(box) for box in boxes])
    frames = {face: frame_points(rough) for face, rough in enumerate(points)}
    for _ in range(MOST_PASSES - 1):
        refined = _predict(network, image, list(frames.values()))
        for face, placed in zip(list(frames), refined, strict=True):
            points[face] = placed
            used, frames[face] = frames[face], frame_points(placed)
            if _movement(used, frames[face]) < SETTLED:
                del frames[face]
    return points


def _predict(network: Network, image: Image, frames: list[Floats]) -> list[Floats]:
    points = []
    for start in range(0, len(frames), BATCH):
        batch = frames[start : start + BATCH]
        in_crops = network(np.stack([crop(image, frame, CROP_SIZE) for frame in batch]))
        points += [apply(np.linalg.inv(f), p) for f, p in zip(batch, in_crops, strict=True)]
    return points


def _movement(old: Floats, new: Floats) -> float:
    edge = corners(CROP_SIZE)
    return float(np.abs(apply(new @ np.linalg.inv(old), edge) - edge).max() / CROP_SIDE)
