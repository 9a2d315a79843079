"""The colours of a person's head and chest. They tell a video's people apart, and name no one."""

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image
from facelab.core.boxes import areas, centres
from facelab.core.geometry import apply, corners, similarity

SIDE = 16  # Of the face, in the pixels that are counted.
BANDS = ((0, 8), (8, 24), (24, 40))  # The rows of the hair, the face and the chest.
BINS, RANGES = [5, 8, 8], [0, 256, 100, 180, 90, 180]  # Of 8-bit CIELAB.
LEAST_SHOWN = 0.5  # Of a band, for it to count.


def colours(image: Image, box: Floats) -> Floats:
    """The root of each band's histogram, `(3, bins)`. A band outside the frame has zeros."""
    size = (SIDE, BANDS[-1][1])
    matrix = similarity(centres(box), (SIDE / 2, SIDE), SIDE / float(np.sqrt(areas(box))))
    lab = cv2.cvtColor(cv2.warpAffine(image, matrix[:2], size), cv2.COLOR_RGB2LAB)
    lab = np.clip(lab, RANGES[::2], np.subtract(RANGES[1::2], 1)).astype(np.uint8)
    shown = np.zeros(size[::-1], np.uint8)
    cv2.fillConvexPoly(shown, apply(matrix, corners(image.shape[1::-1])).round().astype(int), (1,))
    rows = []
    for top, bottom in BANDS:
        counts = cv2.calcHist([lab[top:bottom]], [0, 1, 2], shown[top:bottom], BINS, RANGES).ravel()
        enough = counts.sum() >= LEAST_SHOWN * SIDE * (bottom - top)
        rows.append(np.sqrt(counts / max(counts.sum(), 1)) * enough)
    return np.array(rows)


def likeness(first: Floats, second: Floats) -> float:
    """The Bhattacharyya coefficient, from 0 to 1, over the bands that both show."""
    both = first.any(axis=1) & second.any(axis=1)
    return float((first * second).sum() / max(both.sum(), 1))
