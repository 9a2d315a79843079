"""Steadying a face's points over time, without lag.

Optical flow measures the head's motion far more exactly than the network places points. So the
last points first move with the flow, and are then drawn towards the network's: a little while the
two differ by no more than noise, and at once where they differ by more, as when a mouth opens.
"""

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image
from facelab.core.geometry import apply, crop
from facelab.models.keypoints.framing import Framing

LEAST_PULL = 0.04
# In crop pixels.
NOISE_RANGE = (0.25, 1.2)
NEIGHBOURHOOD = 7.0  # Points this close move together, so their gaps are pooled.
FLOW_WINDOW = 21
MOTION_OVER_NOISE = 3.5


class Smoother:
    def __init__(self, framing: Framing, image: Image, points: Floats) -> None:
        self._framing, self._noise, self._frames = framing, NOISE_RANGE[1] / 2, 1
        gaps = np.linalg.norm(framing.mean_shape[:, None] - framing.mean_shape, axis=-1)
        weights = np.exp(-((gaps / NEIGHBOURHOOD) ** 2) / 2)
        self._pooling = weights / weights.sum(axis=1, keepdims=True)
        self._remember(image, points)

    def update(self, image: Image, points: Floats) -> Floats:
        """The steadied points in the next frame, given the network's."""
        seen = apply(self._frame, points)
        expected = self._carried(self._grey(image), seen)
        gaps = np.linalg.norm(seen - expected, axis=1)
        noise = self._noise + 0.1 * (min(float(np.median(gaps)), 2 * self._noise) - self._noise)
        self._noise, self._frames = float(np.clip(noise, *NOISE_RANGE)), self._frames + 1
        motion = (self._pooling @ gaps / (MOTION_OVER_NOISE * self._noise)) ** 6
        least = max(LEAST_PULL, 1 / self._frames)  # A plain mean settles soonest.
        pull = least + (1 - least) * motion / (1 + motion)
        steady = apply(np.linalg.inv(self._frame), expected + pull[:, None] * (seen - expected))
        self._remember(image, steady)
        return steady

    def _carried(self, grey: Image, seen: Floats) -> Floats:
        """The last points, moved as the head has moved. If the flow is lost, those `seen`."""
        start = self._points.astype(np.float32)
        guess = (start + np.median(seen - start, axis=0)).astype(np.float32)
        end, found, _ = cv2.calcOpticalFlowPyrLK(
            *(self._picture, grey, start, guess),
            winSize=(FLOW_WINDOW, FLOW_WINDOW),
            maxLevel=1,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        if (kept := found.ravel() > 0).sum() < 3:
            return seen
        motion, _ = cv2.estimateAffinePartial2D(start[kept], end[kept], ransacReprojThreshold=1.5)
        return seen if motion is None else apply(motion, self._points)

    def _remember(self, image: Image, points: Floats) -> None:
        self._frame = self._framing.around_points(points)
        self._points, self._picture = apply(self._frame, points), self._grey(image)

    def _grey(self, image: Image) -> Image:
        return cv2.cvtColor(crop(image, self._frame, self._framing.size), cv2.COLOR_RGB2GRAY)
