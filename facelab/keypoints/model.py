"""A keypoint model: a pass on the face's box, then more on crops framed by the points."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from facelab import checkpoint
from facelab.arrays import Floats, Image
from facelab.checkpoint import Network
from facelab.errors import CheckpointError
from facelab.geometry import apply, corners, crop
from facelab.keypoints.framing import Framing

BATCH = 8
MOST_PASSES = 4
SETTLED = 0.08  # A crop that would move by less than this share of its side is good enough.


@dataclass(frozen=True)
class PointModel:
    network: Network
    framing: Framing

    @property
    def point_count(self) -> int:
        return len(self.framing.mean_shape)

    def place(self, image: Image, boxes: Floats) -> list[Floats]:
        """Points `(N, 2)` for each box.

        A strongly tilted or cut-off face starts from a poor crop, and gets further passes.
        """
        points = self._predict(image, [self.framing.around_box(box) for box in boxes])
        if self.framing.refit == "none":
            return points
        frames = {face: self.framing.around_points(rough) for face, rough in enumerate(points)}
        for _ in range(MOST_PASSES - 1):
            refined = self._predict(image, list(frames.values()))
            for face, placed in zip(list(frames), refined, strict=True):
                points[face] = placed
                used, frames[face] = frames[face], self.framing.around_points(placed)
                if self._movement(used, frames[face]) < SETTLED:
                    del frames[face]
        return points

    def _predict(self, image: Image, frames: list[Floats]) -> list[Floats]:
        points = []
        for start in range(0, len(frames), BATCH):
            batch = frames[start : start + BATCH]
            in_crops = self.network(np.stack([crop(image, f, self.framing.size) for f in batch]))
            points += [apply(np.linalg.inv(f), p) for f, p in zip(batch, in_crops, strict=True)]
        return points

    def _movement(self, old: Floats, new: Floats) -> float:
        edge = corners(self.framing.size)
        moved = apply(new @ np.linalg.inv(old), edge)
        return float(np.abs(moved - edge).max() / max(self.framing.size))


def load(path: Path) -> PointModel:
    return _load(path.absolute(), checkpoint.modified(path))


@lru_cache(maxsize=16)
def _load(path: Path, _modified: int) -> PointModel:
    record = checkpoint.read_record(path)
    network = checkpoint.open_network(path)
    try:
        framing = Framing.from_record(record["framing"])
        blank = np.zeros((1, *framing.size[::-1], 3), np.uint8)
        fits = network(blank).shape[1:] == framing.mean_shape.shape
    except Exception:  # ONNX Runtime's errors share no narrower base.
        fits = False
    if not fits:
        raise CheckpointError(f"{path}: not a keypoint model, or the record beside it is another's")
    return PointModel(network, framing)
