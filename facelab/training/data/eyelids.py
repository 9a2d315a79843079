"""Shut eyes, of which the labelled faces have few."""

import cv2
import numpy as np
from numpy.random import Generator

from facelab.core.arrays import Floats, Image

# Each eye's corners, its upper lid's points, and the lower lid's beneath them.
EYES = (((36, 39), [37, 38], [41, 40]), ((42, 45), [43, 44], [47, 46]))
# Heights over widths. Labellers leave a gap of up to the first on a shut eye; the second is open.
SHUT, OPEN = 0.10, 0.17
LID_REACH = 0.28  # How much skin above the lashes stretches, in eye widths.


def aspect_ratios(points: Floats) -> Floats:
    return np.array(
        [
            np.linalg.norm(points[upper] - points[lower], axis=1).mean()
            / max(np.linalg.norm(points[left] - points[right]), 1e-6)
            for (left, right), upper, lower in EYES
        ]
    )


def with_lids_met(points: Floats) -> Floats:
    """The 68 points, with no gap between the lids of a shut eye."""
    points = points.copy()
    for (_, upper, lower), ratio in zip(EYES, aspect_ratios(points), strict=True):
        middle, half = (points[upper] + points[lower]) / 2, (points[upper] - points[lower]) / 2
        half *= np.clip((ratio - SHUT) / (OPEN - SHUT), 0, 1)
        points[upper], points[lower] = middle + half, middle - half
    return points


def blink(image: Image, points: Floats, rng: Generator) -> tuple[Image, Floats]:
    """Draw the upper lids down over the eyes, mostly all the way. Now and then it is a wink."""
    image, points = image.copy(), points.copy()
    closure = min(1.0, rng.uniform(0.3, 2.2))
    for corners, upper, lower in EYES if rng.random() < 0.85 else [EYES[rng.integers(2)]]:
        left, right = points[list(corners)]
        width = float(np.linalg.norm(right - left))
        low = np.maximum((left + right) / 2 - 0.85 * width, 0).astype(int)
        high = np.minimum((left + right) / 2 + 0.85 * width, len(image)).astype(int)
        if width < 8 or (high - low).min() < 4:
            continue
        along = (right - left) / width
        axes = np.array([along, [-along[1], along[0]]])
        pixels = np.dstack(np.meshgrid(*map(np.arange, low, high)))
        x, y = ((pixels - left) @ axes.T).transpose(2, 0, 1)
        top, bottom = (_lid((points[lid] - left) @ axes.T, width, x) for lid in (upper, lower))
        edge, skin = top + closure * np.maximum(bottom - top, 0), top - LID_REACH * width
        # The skin above stretches to the new edge. What still shows of the eye stays in place.
        lift = (
            (edge - top) * np.clip((y - skin) / (edge - skin), 0, 1) * np.clip(edge + 1 - y, 0, 1)
        )
        source = (pixels - lift[..., None] * axes[1]).astype(np.float32)
        image[low[1] : high[1], low[0] : high[0]] = cv2.remap(image, source, None, cv2.INTER_LINEAR)
        points[upper] += closure * (points[lower] - points[upper])
    return image, points


def _lid(points: Floats, width: float, x: Floats) -> Floats:
    """The height at `x` of an arc from corner to corner that passes near two points."""
    bulge = np.clip(4 * points[:, 0] * (width - points[:, 0]) / width**2, 0.5, 1)
    return (points[:, 1] / bulge).mean() * np.maximum(4 * x * (width - x) / width**2, 0) ** 0.8
