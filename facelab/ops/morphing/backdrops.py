"""What shows around a morphed face."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from PIL import ImageColor

from facelab.core import options
from facelab.core.arrays import Floats, Image, size_of
from facelab.core.errors import InputError
from facelab.core.portrait import Portrait
from facelab.ops import face_region
from facelab.ops.reshaping import reshaped

HOSTS = {"first": 0, "second": 1, "last": -1}
TRANSPARENT = "transparent"


@dataclass(frozen=True)
class Plain:
    colour: tuple[int, ...] | None  # None is transparent.

    def behind(self, portrait: Portrait) -> Image:
        picture = portrait.image
        outline = face_region.outline(portrait.points, portrait.template)
        opacity: Floats = face_region.mask(outline, size_of(picture), 0.04)
        if self.colour is None:
            alpha = cv2.convertScaleAbs(opacity, alpha=255)
            # What is invisible is also gone, or any editor would bring the photo back.
            return np.dstack([cv2.copyTo(picture, alpha), alpha])
        return cv2.blendLinear(picture, np.full_like(picture, self.colour), opacity, 1 - opacity)


@dataclass(frozen=True)
class Host:
    """One of the photos, on the canvas. It takes the face's shape, and the face is blended in."""

    photo: Portrait

    def behind(self, portrait: Portrait) -> Image:
        moving = portrait.template.fit
        host = reshaped(self.photo.image, self.photo.points[moving], portrait.points[moving])
        outline = face_region.outline(portrait.points, portrait.template, 0.6)
        return face_region.blended(host.image, portrait.image, outline)


def plain(background: Any) -> Plain:
    if isinstance(background, str) and background == TRANSPARENT:
        return Plain(None)
    if isinstance(background, tuple | list | np.ndarray) and len(background) == 3:
        return Plain(tuple(options.whole_number("a colour's level", c, 0, 255) for c in background))
    try:
        return Plain(ImageColor.getrgb(background)[:3])
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(
            f"background must be a colour like 'white' or '#80a0ff', {TRANSPARENT!r}, "
            f"or one of {', '.join(map(repr, HOSTS))}, not {background!r}"
        ) from error
