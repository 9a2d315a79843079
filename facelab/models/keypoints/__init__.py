"""Placing points on faces."""

import os
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from facelab.core import options
from facelab.core.arrays import as_boxes
from facelab.core.errors import InputError
from facelab.core.face import Face, largest_first
from facelab.core.schemes import NOSE_POINT, POINT_COUNT, tilt
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, read_image
from facelab.models import checkpoint
from facelab.models.detection import detect, detect_largest
from facelab.models.keypoints.head import with_head
from facelab.models.keypoints.model import Fit, PointModel, load

# Each model's checkpoint.
MODELS = {name: f"landmarks-{name}" for name in ("accurate", "fast", "resnet18", "imm58")}
NOSE_MODELS = MODELS | {"classic": "nose-classic"}
DEFAULT_MODEL = "accurate"

Boxes = ArrayLike | list[Face] | None


def landmarks(
    image: ImageLike,
    model: PathLike = DEFAULT_MODEL,
    boxes: Boxes = None,
    max_faces: int | None = None,
    head: bool = False,
    turned: bool | None = None,
) -> list[Face]:
    """The faces in a photo with their points, largest first.

    `model` is a name in MODELS, or the path of an `.onnx` file from the `train/` scripts. Given
    `boxes`, as rows of `(x1, y1, x2, y2)` or as the faces from `detect`, nothing is detected.
    `max_faces` keeps only that many of the largest. `head` adds the head outline's 32 points.
    `turned` is as in `detect`.
    """
    loaded, pixels = load(model_path(model)), read_image(image)
    if head and loaded.point_count != POINT_COUNT:
        raise InputError(
            f"the head outline follows 68 points, and {model} has {loaded.point_count}"
        )
    faces = _place(loaded, pixels, boxes, max_faces, turned)
    if not head:
        return faces
    return [replace(face, points=with_head(pixels, np.asarray(face.points))) for face in faces]


def nose(
    image: ImageLike,
    model: PathLike = DEFAULT_MODEL,
    boxes: Boxes = None,
    max_faces: int | None = None,
    turned: bool | None = None,
) -> list[Face]:
    """As `landmarks`, with the nose tip alone: points `(1, 2)`. "classic" is the small network."""
    loaded = load(model_path(model, NOSE_MODELS))
    if loaded.point_count not in NOSE_POINT:
        raise InputError(
            f"{model}: which of its {loaded.point_count} points is the nose is unknown"
        )
    tip = [NOSE_POINT[loaded.point_count]]
    faces = _place(loaded, image, boxes, max_faces, turned)
    return [replace(face, points=np.asarray(face.points)[tip]) for face in faces]


def model_path(model: PathLike, names: dict[str, str] = MODELS) -> Path:
    if isinstance(model, str) and model in names:
        return checkpoint.locate(f"{names[model]}.onnx")
    if isinstance(model, str | os.PathLike) and Path(model).suffix.lower() == ".onnx":
        return Path(model)
    raise InputError(
        f"model must be one of {', '.join(map(repr, names))}, or an .onnx file, not {str(model)!r}"
    )


def checked_max_faces(max_faces: int | None) -> int | None:
    return None if max_faces is None else options.whole_number("max_faces", max_faces, 1, 1_000_000)


def with_fit(face: Face, fit: Fit) -> Face:
    knows_tilt = fit.error is not None and len(fit.points) == POINT_COUNT
    turn = round(tilt(fit.points) / (np.pi / 2)) % 4 * 90 if knows_tilt else face.turn
    return replace(face, points=fit.points, confidence=fit.confidence, turn=turn)


def _place(
    model: PointModel, image: ImageLike, boxes: Boxes, max_faces: int | None, turned: bool | None
) -> list[Face]:
    max_faces, pixels = checked_max_faces(max_faces), read_image(image)
    if boxes is not None:
        faces = _as_faces(boxes)[:max_faces]
    elif max_faces == 1 and not turned and (largest := detect_largest(pixels)):
        faces = [largest]
    else:
        faces = detect(pixels, turned=turned)[:max_faces]
    turns = [face.turn for face in faces]
    fits = model.place(pixels, np.array([face.box for face in faces]), turns, turned is not False)
    return list(map(with_fit, faces, fits))


def _as_faces(boxes: ArrayLike | list[Face]) -> list[Face]:
    if isinstance(boxes, list | tuple) and all(isinstance(box, Face) for box in boxes):
        return largest_first(list(boxes))
    return largest_first([Face(box) for box in as_boxes(cast(ArrayLike, boxes))])
