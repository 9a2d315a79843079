"""How the 68 points move when a head turns or nods, or a mouth opens."""

from functools import cache

import numpy as np

from facelab.core.arrays import Floats
from facelab.core.geometry import apply, fit_similarity, follow
from facelab.core.template import Template
from facelab.models import checkpoint

CHECKPOINT = "head-turns.json"


def mouth_gap(points: Floats) -> Floats:
    """Of upright shapes `(..., 68, 2)`."""
    return (points[..., 65:68, 1] - points[..., 61:64, 1]).mean(axis=-1)


def posed_like(mean: Floats, points: Floats, template: Template) -> Floats:
    """`mean` with the place, size and tilt of `points`; if a face, its turn, nod and mouth too."""
    placed = apply(template.fit_onto(mean, points), mean)
    if not template.ibug68:
        return placed
    face = template.as_ibug68(placed)
    return follow(placed, face, _posed_68(face, template.as_ibug68(points)))


def _posed_68(mean: Floats, points: Floats) -> Floats:
    record = _record()
    upright = np.array(record["mean_shape"])
    turn, foreshortening, nod, mouth = (
        np.array(record[name]) for name in ("turn", "foreshortening", "nod", "mouth")
    )
    posed = mean = apply(fit_similarity(mean, upright), mean)
    for _ in range(4):
        own = apply(fit_similarity(points, posed), points)
        turned = np.vdot(own - mean, turn) / np.vdot(turn, turn)
        posed = mean + turned * turn + turned**2 * foreshortening
        posed = posed + (mouth_gap(own) - mouth_gap(posed)) * mouth
        posed = posed + np.vdot(own - posed, nod) / np.vdot(nod, nod) * nod
    return apply(fit_similarity(posed, points), posed)


@cache
def _record() -> checkpoint.Record:
    return checkpoint.read_record(checkpoint.locate(CHECKPOINT))
