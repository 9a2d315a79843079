"""A morphed face in one of the photos."""

from dataclasses import dataclass

import cv2

from facelab.core.arrays import Floats, Image
from facelab.ops import face_region
from facelab.ops.morphing.transition import End
from facelab.ops.reshaping import reshaped

HOSTS = {"first": 0, "second": 1, "last": -1}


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
