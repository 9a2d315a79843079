"""A detector's scores, painted over the photo."""

import cv2
import numpy as np

from facelab.core.arrays import Image, size_of
from facelab.core.geometry import resize, resizing, scaled_size
from facelab.models.detection.search import NO_FACE, Detector

COLDEST, HOTTEST = -12.0, 3.0  # Logits: probabilities would leave all but the faces black.


def heat_map(detector: Detector, image: Image, min_face: float | None, side: int) -> Image:
    """At each place, the best score of any face size that is centred there."""
    size = scaled_size(size_of(image), side / max(size_of(image)))
    best = np.full(size[::-1], NO_FACE, np.float32)
    for logits, to_photo in detector.logit_maps(image, min_face):
        matrix = resizing(size_of(image), size) @ to_photo
        logits = np.maximum(logits, COLDEST).astype(np.float32)
        if (cells_a_pixel := round(1 / matrix[0, 0])) > 1:  # Or sampling would skip small faces.
            logits = cv2.dilate(logits, np.ones((cells_a_pixel + 1,) * 2, np.uint8))
        np.maximum(best, cv2.warpAffine(logits, matrix[:2], size, borderValue=(COLDEST,)), out=best)
    usual = min(float(np.median(best)), -3)  # Each detector gives its background another score.
    levels = np.interp(best, (usual, HOTTEST), (0, 255)).astype(np.uint8)
    heat = cv2.cvtColor(cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB)
    grey = cv2.cvtColor(cv2.cvtColor(resize(image, size), cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return cv2.addWeighted(heat, 0.7, grey, 0.35, 0)
