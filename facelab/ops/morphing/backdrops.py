"""What shows around a morphed face or person."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image
from facelab.ops import face_region
from facelab.ops.filling import as_colour
from facelab.ops.morphing.transition import End
from facelab.ops.reshaping import reshaped

HOSTS = {"first": 0, "second": 1, "last": -1}
TRANSPARENT = "transparent"


@dataclass(frozen=True)
class Plain:
    colour: tuple[int, ...] | None  # None is transparent.

    @classmethod
    def named(cls, background: Any, others: str = "") -> "Plain":
        if isinstance(background, str) and background == TRANSPARENT:
            return cls(None)
        return cls(as_colour("background", background, f", {TRANSPARENT!r}{others}"))

    def behind(self, picture: Image, opacity: Floats, points: Floats | None = None) -> Image:
        if self.colour is None:
            alpha = cv2.convertScaleAbs(opacity, alpha=255)
            # What is invisible is also gone, or any editor would bring the photo back.
            return np.dstack([cv2.copyTo(picture, alpha), alpha])
        return cv2.blendLinear(picture, np.full_like(picture, self.colour), opacity, 1 - opacity)


@dataclass(frozen=True)
class Host:
    """One of the photos. It takes the face's shape, and the face is blended in."""

    photo: End

    def behind(self, picture: Image, opacity: Floats, points: Floats) -> Image:
        own, template = self.photo.points, self.photo.template
        host = reshaped(self.photo.image, own[template.fit], points[template.fit]).image
        blend = face_region.blended(host, picture, face_region.outline(points, template, 0.6))
        if self.photo.person is None:
            return blend
        # The host keeps its own hair, and gets none of the other's.
        return cv2.blendLinear(blend, host, opacity, 1 - opacity)
