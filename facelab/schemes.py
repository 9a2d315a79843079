"""The 68-point scheme of 300-W. Left and right are as seen in the picture."""

import numpy as np

from facelab.arrays import Floats

POINT_COUNT = 68
LEFT_EYE = slice(36, 42)
RIGHT_EYE = slice(42, 48)
MOUTH = slice(48, 68)
OUTER_EYE_CORNERS = (36, 45)

# Each feature's points in drawing order; a closed outline ends on its first point.
OUTLINES: dict[str, list[list[int]]] = {
    "jaw": [[*range(17)]],
    "brows": [[*range(17, 22)], [*range(22, 27)]],
    "nose": [[*range(27, 31)], [*range(31, 36)]],
    "eyes": [[*range(36, 42), 36], [*range(42, 48), 42]],
    "lips": [[*range(48, 60), 48], [*range(60, 68), 60]],
}

# In a mirrored picture, point i lies where point MIRRORED[i] went.
MIRRORED = np.r_[
    16:-1:-1,  # jaw
    26:16:-1,  # brows
    27:31, 35:30:-1,  # nose
    45:41:-1, 47, 46, 39:35:-1, 41, 40,  # eyes
    54:47:-1, 59:54:-1, 64:59:-1, 67:64:-1,  # lips
]  # fmt: skip


def tilt(points: Floats) -> float:
    """A face's clockwise tilt in radians.

    The eye line alone misleads in a turned head, so it is averaged with the eyes-to-mouth line.
    """
    left, right = points[LEFT_EYE].mean(axis=0), points[RIGHT_EYE].mean(axis=0)
    across = right - left
    down = points[MOUTH].mean(axis=0) - (left + right) / 2
    return float(np.arctan2(across[1] - down[0], across[0] + down[1]))
