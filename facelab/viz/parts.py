"""A person's parts in colour."""

import cv2
import numpy as np

from facelab.core.arrays import Image
from facelab.models.segmentation.masks import Segmentation

# Later parts cover earlier ones.
PART_COLOURS = {
    "clothes": (70, 130, 255),
    "neck": (0, 200, 200),
    "hair": (255, 190, 40),
    "hat": (150, 220, 60),
    "ears": (255, 120, 40),
    "skin": (255, 150, 170),
    "nose": (190, 150, 255),
    "brows": (130, 70, 20),
    "eyes": (0, 230, 140),
    "glasses": (240, 240, 255),
    "lips": (230, 30, 90),
    "mouth": (255, 255, 0),
    "jewellery": (255, 0, 255),
}
TINT, DIMMING = 0.55, 0.4


def draw_parts(segmentation: Segmentation) -> Image:
    """Each part is tinted, and all that isn't the person is dimmed."""
    photo, person = segmentation.image, segmentation.mask("person")
    result = cv2.blendLinear(photo, cv2.convertScaleAbs(photo, alpha=DIMMING), person, 1 - person)
    for part, colour in PART_COLOURS.items():
        if (mask := segmentation.mask(part)).any():
            tinted = cv2.addWeighted(photo, 1 - TINT, np.full_like(photo, colour), TINT, 0)
            result = cv2.blendLinear(tinted, result, mask, 1 - mask)
    return result
