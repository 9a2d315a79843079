"""Placing points on faces."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from facelab.core import options
from facelab.core.errors import InputError
from facelab.core.face import Face, as_faces, largest_first
from facelab.core.template import HEAD100, IBUG68, Template, shipped
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, read_image
from facelab.models import checkpoint
from facelab.models.detection import detect, detect_largest
from facelab.models.keypoints.framing import whole_box
from facelab.models.keypoints.head import with_head
from facelab.models.keypoints.model import Fit, PointModel, load

# Each model's checkpoint.
MODELS = {
    name: f"landmarks-{name}" for name in ("accurate", "fast", "resnet18", "imm58", "webmorph189")
}
NOSE_MODELS = MODELS | {"classic": "nose-classic"}
DEFAULT_MODEL = "accurate"

MODEL = options.Choice("model", DEFAULT_MODEL, "What places the points.", MODELS, or_file=".onnx")
NOSE_MODEL = replace(MODEL, choices=NOSE_MODELS)
MAX_FACES = options.Whole("max_faces", None, "Keep this many of the largest.", 1, 1_000_000)
HEAD = options.Flag("head", False, "Add the head outline's 32 points to the 68.")

Boxes = ArrayLike | Face | Sequence[Face] | None


def landmarks(
    image: ImageLike,
    model: PathLike = MODEL.default,
    boxes: Boxes = None,
    max_faces: int | None = MAX_FACES.default,
    head: bool = HEAD.default,
    turned: bool | None = None,
    *,
    threshold: float | None = None,
    min_face: float | None = None,
) -> list[Face]:
    """Find the faces in a photo, and place points on each.

    Parameters
    ----------
    image : path, array or anything that `read_image` takes
    model : str or path
        "accurate", "fast" or "resnet18" for 68 points, "imm58" for IMM's 58, "webmorph189" for
        WebMorph's 189, or an `.onnx` file from the `train/` scripts.
    boxes : Face, box, or a list of either, optional
        To use in place of detection. A box is `(x1, y1, x2, y2)`.
    max_faces : int, optional
        Keep only this many of the largest. With 1, the search can end early.
    head : bool
        Add the head outline's 32 points to the 68.
    turned, threshold, min_face
        As in `detect`.

    Returns
    -------
    list of Face
        Largest first, each with `points`, their `template` and a `confidence`.

    Examples
    --------
    >>> facelab.landmarks("a.jpg")[0].points.shape
    (68, 2)
    """
    loaded, pixels = load(model_path(model)), read_image(image)
    if HEAD.check(head) and loaded.template != IBUG68:
        count = len(loaded.template)
        raise InputError(f"the head outline follows 300-W's 68 points, and {model} has {count}")
    faces = _place(loaded, pixels, boxes, max_faces, turned, threshold, min_face)
    if not head:
        return faces
    return [
        replace(face, points=with_head(pixels, np.asarray(face.points)), template=HEAD100)
        for face in faces
    ]


def nose(
    image: ImageLike,
    model: PathLike = NOSE_MODEL.default,
    boxes: Boxes = None,
    max_faces: int | None = MAX_FACES.default,
    turned: bool | None = None,
) -> list[Face]:
    """Mark each face's nose tip.

    Parameters
    ----------
    image, boxes, max_faces, turned
        As in `landmarks`.
    model : str or path
        As there, or "classic" for the small nose network.

    Returns
    -------
    list of Face
        Largest first, each with `points` of shape (1, 2).

    Examples
    --------
    >>> [(x, y)] = facelab.nose("a.jpg")[0].points
    """
    loaded = load(model_path(model, NOSE_MODEL))
    if not marks_nose(template := loaded.template):
        raise InputError(f"{model}: which of its {len(template)} points is the nose is unknown")
    tip, faces = (
        list(template.anchors.get("nose", [0])),
        _place(loaded, image, boxes, max_faces, turned),
    )
    tips = (np.asarray(face.points)[tip].mean(axis=0, keepdims=True) for face in faces)
    return [
        replace(face, points=points, template=shipped()["nose1"])
        for face, points in zip(faces, tips, strict=True)
    ]


def marks_nose(template: Template) -> bool:
    return "nose" in template.anchors or len(template) == 1


def model_path(model: PathLike, option: options.Choice[str] = MODEL) -> Path:
    name = option.check(model)
    return checkpoint.locate(f"{NOSE_MODELS[name]}.onnx") if name in NOSE_MODELS else Path(name)


@lru_cache(maxsize=16)
def model_for(template: Template) -> str | None:
    """The best shipped model that places a template's points, with the head outline if need be."""
    wanted = IBUG68.name if template.name == HEAD100.name else template.name
    records = ((name, checkpoint.read_record(model_path(name))) for name in MODELS)
    return next((name for name, r in records if r["framing"].get("template") == wanted), None)


def with_fit(face: Face, fit: Fit, template: Template) -> Face:
    knows_tilt = fit.error is not None and template.has_tilt
    turn = round(template.tilt(fit.points) / (np.pi / 2)) % 4 * 90 if knows_tilt else face.turn
    known = (fit.points, fit.confidence, turn, face.number, template, fit.errors, fit.visibility)
    return Face(face.box, face.score, *known)


def _place(
    model: PointModel,
    image: ImageLike,
    boxes: Boxes,
    max_faces: int | None,
    turned: bool | None,
    threshold: float | None = None,
    min_face: float | None = None,
) -> list[Face]:
    max_faces, pixels = MAX_FACES.check(max_faces), read_image(image)
    usual_search = not turned and threshold is None and min_face is None
    if boxes is not None:
        faces = largest_first(as_faces(boxes))[:max_faces]
    elif model.framing.whole_photo:
        faces = [Face(tuple(whole_box(pixels)))]
    elif max_faces == 1 and usual_search and (largest := detect_largest(pixels)):
        faces = [largest]
    else:
        faces = detect(pixels, threshold=threshold, min_face=min_face, turned=turned)[:max_faces]
    turns = [face.turn for face in faces]
    fits = model.place(pixels, np.array([face.box for face in faces]), turns, turned is not False)
    return [with_fit(face, fit, model.template) for face, fit in zip(faces, fits, strict=True)]
