"""How a face is framed for the 68-point network, in training and in use."""

import numpy as np

from facelab.arrays import Floats
from facelab.detection.boxes import areas, centres
from facelab.geometry import apply, similarity
from facelab.schemes import tilt

CROP_SIDE = 160
CROP_SIZE = (CROP_SIDE, CROP_SIDE)
CROP_CENTRE = ((CROP_SIDE - 1) / 2,) * 2


def frame_box(box: Floats) -> Floats:
    """The map from a photo to a crop around a face's box."""
    side = 1.35 * float(np.sqrt(areas(box)))
    return similarity(centres(box), CROP_CENTRE, CROP_SIDE / side)


def frame_points(points: Floats) -> Floats:
    """The map from a photo to a crop in which 68 points are upright and centred."""
    upright = similarity((0, 0), (0, 0), angle=-tilt(points))
    turned = apply(upright, points)
    low, high = turned.min(axis=0), turned.max(axis=0)
    scale = CROP_SIDE / (1.28 * max((high - low).max(), 1.0))
    return similarity((low + high) / 2, CROP_CENTRE, scale) @ upright
