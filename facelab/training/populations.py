"""The shipped populations, and the head turns that a caricature leaves alone."""

import json
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from facelab.core.arrays import Floats
from facelab.core.geometry import apply, fit_similarity
from facelab.core.template import IBUG68
from facelab.io.files import write_text
from facelab.io.tables import read_table
from facelab.models import checkpoint
from facelab.ops import alignment
from facelab.population import SHIPPED, Population, pca, pose
from facelab.training.data import labelled_faces
from facelab.training.data.datasets import images_in

PREDICTED = "The points are model-labelled, so it is for non-commercial research only"

_build = partial(Population.build, components=30, tell=partial(print, file=sys.stderr))


def build_london(root: Path, out: Path) -> None:
    genders = {row[0]: row[2] for _, row in read_table(root / "info.csv").rows if len(row) > 2}
    photos = [*images_in(root, "neutral"), *images_in(root, "smiling")]
    groups = [[p.parent.name, genders[p.stem.partition("_")[0]]] for p in photos]
    credit = f"{labelled_faces.LONDON_CREDIT}. {PREDICTED}."
    replace(_build(photos, groups=groups), credit=credit).save(
        out / SHIPPED["london"], compact=True
    )


def build_imm(root: Path, out: Path) -> None:
    photos = images_in(root, ".")
    groups = ["female" if photo.stem.endswith("f") else "male" for photo in photos]
    credit = f"{labelled_faces.IMM_CREDIT}. {PREDICTED}."
    replace(_build(photos, groups=groups), credit=credit).save(out / SHIPPED["imm"], compact=True)


def fit_head_turns(root: Path, out: Path, command: str) -> None:
    """Regress 300-W's training shapes on their turn, its square, and their mouth's gap."""
    labelled = [face.points for face in labelled_faces.faces_300w(root, "train")]
    mirrored = [shape[IBUG68.twins] * (-1, 1) for shape in labelled]
    mean, shapes = alignment.procrustes([*labelled, *mirrored], IBUG68, alignment.SIZE.default)
    rows = (shapes - mean).reshape(len(shapes), -1)
    sample = pca.fit(rows[:: 1 + len(rows) // 1000], 1)  # The first mode is the turn.
    turn = rows @ sample.components[0] / sample.deviations[0]
    causes = np.c_[turn, turn**2, pose.mouth_gap(shapes), np.ones(len(rows))]
    fields = np.linalg.lstsq(causes, rows)[0].reshape(4, -1, 2)
    # A turn moves each point sideways in proportion to its depth, and a nod moves it down so.
    nod = _without_similarity(fields[0][:, :1] * (0, 1), mean)
    entries = dict(zip(("turn", "foreshortening", "mouth"), fields, strict=False))
    entries |= {"nod": nod, "mean_shape": mean}
    record = {"format_version": checkpoint.FORMAT_VERSION, "command": command}
    record |= {"credit": labelled_faces.CREDIT_300W}
    record |= {name: values.round(4).tolist() for name, values in entries.items()}
    write_text(out / pose.CHECKPOINT, json.dumps(record) + "\n")


def _without_similarity(field: Floats, mean: Floats) -> Floats:
    return apply(fit_similarity(mean + field, mean), mean + field) - mean
