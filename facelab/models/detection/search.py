"""What the detectors share: where a search starts, and how candidates become faces."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from facelab.core import limits
from facelab.core.arrays import Floats, Image, Size
from facelab.core.boxes import VOTING_SCORE, sides, suppress

DEFAULT_THRESHOLD = 0.5
DEFAULT_PIXELS = 4_000_000  # Without `min_face`, a larger photo is searched at this size.
HEIGHT_SLACK = 0.8  # A face of just `min_face` may be measured this much too small.
MIN_SCORE = 0.01
NO_FACE = -100.0  # A logit.

# The logit that a face is centred on each cell, and the map from the cells to the photo.
LogitMap = tuple[Floats, Floats]


class Detector(Protocol):
    def find_faces(
        self, image: Image, threshold: float, min_face: float | None = None
    ) -> tuple[Floats, Floats]: ...

    def logit_maps(self, image: Image, min_face: float | None) -> Iterator[LogitMap]: ...


def default_scale(size: Floats) -> float:
    return min(1.0, float(np.sqrt(DEFAULT_PIXELS / size.prod())))


def check_enlargement(size: Size, scale: float) -> None:
    what = "the photo, enlarged for so small a min_face"
    limits.check(what, size[0] * size[1] * scale**2, limits.PIXELS, "pixels")


def least_logit(threshold: float) -> float:
    """The weakest candidate to keep. Weak neighbours help to place a box."""
    return float(logit(np.array(max(MIN_SCORE, min(threshold, VOTING_SCORE)))))


def logit(scores: Floats) -> Floats:
    return np.log(scores / (1 - scores))


def probability(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-logits))


def best_of(
    found: Sequence[Floats],
    size: Size,
    threshold: float,
    min_face: float | None,
    nested: bool = False,
) -> tuple[Floats, Floats]:
    """Faces from rows of a box and a score. A higher threshold only drops some of them."""
    candidates = np.concatenate([np.empty((0, 5)), *found])
    boxes = np.clip(candidates[:, :4], 0, np.tile(size, 2))
    counted = (sides(boxes) >= 2).all(axis=1) & (candidates[:, 4] >= min(threshold, VOTING_SCORE))
    boxes, scores = suppress(boxes[counted], candidates[counted, 4], nested)
    wanted = (scores >= threshold) & (sides(boxes)[:, 1] >= HEIGHT_SLACK * (min_face or 0))
    return boxes[wanted], scores[wanted]
