"""The point schemes: 300-W's 68, those with a head outline, and IMM's 58.

Left and right are as seen in the picture.
"""

import numpy as np

from facelab.core.arrays import Floats

POINT_COUNT = 68
HEAD_POINT_COUNT = 100
JAW = slice(0, 17)
BROWS = slice(17, 27)
HAIRLINE = slice(68, 79)
MOUTH = slice(48, 68)
OUTER_EYE_CORNERS = (36, 45)
NOSE_POINT = {68: 30, 100: 30, 58: 52, 1: 0}  # By the number of points.

EYES = {68: np.s_[36:42, 42:48], 58: np.s_[21:29, 13:21], 189: np.s_[0:1, 1:2]}  # Left, right.
# Where the London set's 189 points have the hairline, crown, ears and neck.
HEAD_FROM_LONDON = np.r_[134:145, 148:155, 115:125, 145, 183, 184, 157]

# Each feature's points in drawing order; a closed outline ends on its first point.
OUTLINES: dict[int, dict[str, list[list[int]]]] = {
    68: {
        "jaw": [[*range(17)]],
        "brows": [[*range(17, 22)], [*range(22, 27)]],
        "nose": [[*range(27, 31)], [*range(31, 36)]],
        "eyes": [[*range(36, 42), 36], [*range(42, 48), 42]],
        "lips": [[*range(48, 60), 48], [*range(60, 68), 60]],
    },
    58: {
        "jaw": [[*range(13)]],
        "eyes": [[*range(13, 21), 13], [*range(21, 29), 21]],
        "brows": [[*range(29, 34)], [*range(34, 39)]],
        "lips": [[*range(39, 47), 39]],
        "nose": [[*range(47, 58)]],
    },
}

OUTLINES[100] = OUTLINES[68] | {
    "hairline": [[*range(68, 79)]],
    "crown": [[*range(79, 86)]],
    "ears": [[*range(86, 91)], [*range(91, 96)]],
    "neck": [[*range(96, 100)]],
}

# In a mirrored picture, point i lies where point MIRRORED[i] went.
MIRRORED = np.r_[
    16:-1:-1,  # jaw
    26:16:-1,  # brows
    27:31, 35:30:-1,  # nose
    45:41:-1, 47, 46, 39:35:-1, 41, 40,  # eyes
    54:47:-1, 59:54:-1, 64:59:-1, 67:64:-1,  # lips
]  # fmt: skip


def outlines_of(point_count: int) -> list[list[int]]:
    """A known scheme's lines; another scheme has none."""
    return [line for lines in OUTLINES.get(point_count, {}).values() for line in lines]


def eye_centres(points: Floats) -> Floats:
    return np.array([points[eye].mean(axis=0) for eye in EYES[len(points)]])


def tilt(points: Floats) -> float:
    """A face's clockwise tilt in radians.

    The eye line alone misleads in a turned head, so it is averaged with the eyes-to-mouth line.
    """
    left, right = eye_centres(points[:POINT_COUNT])
    across = right - left
    down = points[MOUTH].mean(axis=0) - (left + right) / 2
    return float(np.arctan2(across[1] - down[0], across[0] + down[1]))
