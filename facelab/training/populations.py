"""The shipped populations, and the head turns that a caricature leaves alone."""

import json
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from facelab.core.arrays import Floats
from facelab.core.geometry import apply, fit_similarity
from facelab.core.portrait import Portrait
from facelab.core.template import IBUG68
from facelab.io.files import write_text
from facelab.models import checkpoint
from facelab.ops import alignment
from facelab.ops.lips import OPEN, Opening
from facelab.population import SHIPPED, Population, pca, pose
from facelab.population.spaces import TextureSpace
from facelab.training.data import labelled_faces
from facelab.training.data.datasets import images_in
from facelab.training.data.labelled_faces import london_folder
from facelab.training.evaluation import report

PREDICTED = "The points are model-labelled, so it is for non-commercial research only"

MOST_LEVERAGE = 0.3
BLURS = {"colour": 9.0, "classic": 5.0}  # In pixels of 256: about half an eye's width.

_build = partial(Population.build, components=30, tell=partial(print, file=sys.stderr))


def build_london(root: Path, out: Path) -> None:
    genders = labelled_faces.london_genders(root)
    photos = [
        p for look in ("neutral", "smiling") for p in images_in(london_folder(root, look), ".")
    ]
    people = {photo.name: photo.stem.partition("_")[0] for photo in photos}
    groups = [[_expression(photo), genders[people[photo.name]]] for photo in photos]
    built = _build(photos, groups=groups, model="webmorph189")
    _save(built, people, labelled_faces.LONDON_CREDIT, out / SHIPPED["london"])


def _expression(photo: Path) -> str:
    """Half of the set smile with shut lips, and a mean of all would hardly show teeth."""
    if photo.parent.name.startswith("neutral"):
        return "neutral"
    face = Portrait.open(photo)
    return "smiling" if Opening.of(face.points, face.template).gap > OPEN else "smiling shut"


def build_imm(root: Path, out: Path) -> None:
    photos = images_in(root, ".")
    people = {photo.name: photo.stem.partition("-")[0] for photo in photos}
    groups = ["female" if photo.stem.endswith("f") else "male" for photo in photos]
    _save(_build(photos, groups=groups), people, labelled_faces.IMM_CREDIT, out / SHIPPED["imm"])


def _save(population: Population, people: dict[str, str], credit: str, path: Path) -> None:
    blurred = without_portraits(population, [people[name] for name in population.names])
    replace(blurred, credit=f"{credit}. {PREDICTED}.").save(path, compact=True)


def without_portraits(population: Population, people: list[str]) -> Population:
    """Blur the eigenfaces from which a member's face could be put together.

    A person's leverage is how much of what is theirs alone the components hold. The first few
    components are shared by many. From where someone's leverage passes the limit, only broad tones
    are kept.
    """
    belongs = np.array([[own == person for own in people] for person in dict.fromkeys(people)])
    pcas, surrounds = dict(population.pcas), population.surrounds.copy()
    for kind, sigma in BLURS.items():
        space = population.space(kind)
        assert isinstance(space, TextureSpace)
        overlaps = belongs @ space.pca.scores / np.sqrt(belongs.sum(axis=1, keepdims=True))
        leverage = (overlaps**2).cumsum(axis=1).max(axis=0) / (len(people) - 1)
        inside = space.picture(np.ones_like(space.pca.mean))
        components = space.pca.components.copy()
        for number in np.flatnonzero(leverage > MOST_LEVERAGE):
            blurs = (
                cv2.GaussianBlur(p, (0, 0), sigma)
                for p in (space.picture(components[number]), inside)
            )
            components[number] = np.divide(*(blur[inside > 0] for blur in blurs))
            if kind == "colour":
                surrounds[number] = cv2.GaussianBlur(
                    surrounds[number].astype(np.float32), (0, 0), 3
                )
        basis, triangle = np.linalg.qr(components.T)
        pcas[kind] = replace(space.pca, components=(basis * np.sign(triangle.diagonal())).T)
    return replace(population, pcas=pcas, surrounds=surrounds)


def fit_head_turns(root: Path, out: Path, command: str) -> None:
    """Regress 300-W's training shapes on their turn, its square, and their mouth's gap."""
    faces = labelled_faces.faces_300w(root, "train")
    labelled = [face.points for face in faces]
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
    report.write_files(out / pose.CHECKPOINT, (face.path for face in faces), [root])
    write_text(out / pose.CHECKPOINT, json.dumps(record) + "\n")


def _without_similarity(field: Floats, mean: Floats) -> Floats:
    return apply(fit_similarity(mean + field, mean), mean + field) - mean
