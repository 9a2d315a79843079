"""Faces that lie sideways or upside down. The detectors know upright ones, so the photo turns."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from facelab.core.arrays import Image, size_of
from facelab.core.boxes import centres, survivors
from facelab.core.face import Face
from facelab.core.geometry import crop, similarity
from facelab.models.detection.search import DEFAULT_THRESHOLD

SURE = 0.78  # An upright search scores few turned faces this high.
PROBED, PROBE_SIDE, PROBE_FACE = 3, 96, 48  # How many faces, their crop's side and their height.
# A turned search has three more chances to be wrong, so one of its faces must reach this.
LEAST_TURNED = 0.7
# What stands a face upright that is turned clockwise by so many degrees.
_UNDO = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}

Search = Callable[[Image], list[Face]]


def seems_upright(search: Search, image: Image, faces: list[Face]) -> bool:
    """Whether the best faces are upright. In doubt, their small crops are turned and scored."""
    best = sorted((f for f in faces if f.score >= DEFAULT_THRESHOLD), key=lambda f: -f.score)
    if not best or best[0].score >= SURE:
        return bool(best)
    middle, crops = ((PROBE_SIDE - 1) / 2,) * 2, []
    for face in best[:PROBED]:
        scale = min(1.5, PROBE_FACE / max(face.width, face.height))
        frame = similarity(centres(np.array(face.box)), middle, scale)
        crops.append(crop(image, frame, (PROBE_SIDE, PROBE_SIDE)))
    upright = _evidence(search(strip := np.hstack(crops)))
    return all(upright > _evidence(_turned(search, strip, turn)) for turn in _UNDO)


def with_turned(search: Search, image: Image, upright: list[Face], every: bool) -> list[Face]:
    """Add the faces of `every` turn, or else of the one turn that suits the photo best."""
    turns = [_turned(search, image, turn) for turn in _UNDO]
    if every:
        found = [face for faces in turns for face in faces if face.score >= LEAST_TURNED]
    else:
        turns = [faces for faces in turns if any(face.score >= LEAST_TURNED for face in faces)]
        found = max([upright, *turns], key=_evidence)
        found = [] if found is upright else found
    faces = upright + found
    boxes, scores = np.reshape([f.box for f in faces], (-1, 4)), np.array([f.score for f in faces])
    return [faces[best] for best, _ in survivors(boxes, scores)] if found else upright


def _evidence(faces: list[Face]) -> float:
    return sum(max(0, face.score - DEFAULT_THRESHOLD) for face in faces)


def _turned(search: Search, image: Image, turn: int) -> list[Face]:
    width, height = size_of(image)
    faces = []
    for face in search(cv2.rotate(image, _UNDO[turn])):
        left, top, right, bottom = face.box
        box = {
            90: (width - bottom, left, width - top, right),
            180: (width - right, height - bottom, width - left, height - top),
            270: (top, height - right, bottom, height - left),
        }[turn]
        if face.score >= DEFAULT_THRESHOLD:
            faces.append(replace(face, box=box, turn=turn))
    return faces
