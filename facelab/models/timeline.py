"""What each face of a video does over time, and its blinks."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from facelab.core.arrays import Floats
from facelab.core.face import Face, Openness, Pose

MEASURES = ("seconds", *Pose._fields, *Openness._fields, "visible")
# Shares of a person's usual openness. With two levels, a flutter at either counts only once.
SHUT, OPEN_AGAIN = 0.55, 0.75
LONGEST_BLINK = 1.0  # seconds
LEAST_OPENNESS = 0.15  # Below this, eyes were never seen open.


class Timeline:
    def __init__(self) -> None:
        self._rows = defaultdict[int, list[tuple[float, ...]]](list)

    def add(self, seconds: float, faces: Iterable[Face]) -> None:
        """A poor fit leaves a gap, since a hand over the eyes is no blink."""
        for face in faces:
            if face.pose and face.openness:
                seen = (np.nan,) * 6 if face.fits_poorly else (*face.pose, *face.openness)
                self._rows[face.number or 0].append((seconds, *seen, 1 - face.hidden.mean()))

    def measures(self) -> dict[int, dict[str, Floats]]:
        """By the faces' numbers, those that show for longest first."""
        longest = sorted(self._rows.items(), key=lambda entry: -len(entry[1]))
        return {n: dict(zip(MEASURES, np.transpose(rows), strict=True)) for n, rows in longest}

    def blinks(self) -> dict[int, list[float]]:
        return {
            number: blink_times(own["seconds"], np.maximum(own["left_eye"], own["right_eye"]))
            for number, own in self.measures().items()
        }


def blink_times(seconds: Floats, openness: Floats) -> list[float]:
    """When open eyes shut, if they soon opened again."""
    known = openness[~np.isnan(openness)]
    if not len(known) or (usual := np.percentile(known, 75)) < LEAST_OPENNESS:
        return []
    times, open_at, shut_at = [], -np.inf, None
    for now, share in zip(seconds.tolist(), openness / usual, strict=True):
        if share < SHUT and shut_at is None:
            shut_at = now
        elif share > OPEN_AGAIN:
            if shut_at is not None and now - open_at <= LONGEST_BLINK:
                times.append(shut_at)
            open_at, shut_at = now, None
    return times
