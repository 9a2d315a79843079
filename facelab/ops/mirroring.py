"""Mirror images."""

import numpy as np

from facelab.core.arrays import Floats
from facelab.core.errors import InputError
from facelab.core.geometry import apply
from facelab.core.portrait import Portrait


def mirrored(portrait: Portrait) -> Portrait:
    """Left and right swap their labels, so that the points are again a face of their template."""
    if not portrait.template.mirror_pairs:
        count = len(portrait.template)
        raise InputError(
            f"{portrait.name}: which of its {count} points mirror each other is unknown"
        )
    points = apply(mirror_matrix(portrait.size[0]), portrait.points)[portrait.template.twins]
    return portrait.changed(np.ascontiguousarray(portrait.image[:, ::-1]), points)


def mirror_matrix(width: int) -> Floats:
    return np.array([[-1.0, 0, width - 1], [0, 1, 0], [0, 0, 1]])
