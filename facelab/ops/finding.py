"""From what a user gave to a portrait: one face's points, given or predicted."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from facelab.core import options
from facelab.core.arrays import Image, as_points, size_of
from facelab.core.boxes import bounding
from facelab.core.errors import InputError, NoFaceError
from facelab.core.face import Face, count_in_words
from facelab.core.geometry import follow
from facelab.core.notices import Notice
from facelab.core.portrait import Portrait
from facelab.core.template import HEAD100, IBUG68, Template
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, frame_count, history_of, name_of, read_image
from facelab.io.points import SUFFIXES, point_file_of, read_entry
from facelab.models import keypoints
from facelab.models.detection import detect
from facelab.models.keypoints.model import load
from facelab.ops import belonging

PointsLike = ArrayLike | Face | Portrait | PathLike  # Points, or a point file.
FaceLike = int | Face  # Its number from 0 for the largest, or itself.

FACE = options.Index("face", None, "Which face; 1 is the largest.", 0, 1_000_000)
MODEL = options.Choice[str | None](
    "model", None, "What places the points.", keypoints.MODELS, or_file=".onnx"
)


def find_portrait(
    source: ImageLike,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    model: PathLike | None = None,
    head: bool = True,
    name: str = "the photo",
) -> Portrait:
    """A portrait stays as it is. With `head`, 68 predicted points get the head outline."""
    if isinstance(source, Portrait) and points is None:
        return source
    if isinstance(points, Portrait) and points.size == (1, 1):  # It was found and checked before.
        return points.changed(read_image(source))
    if isinstance(points, Face) and points.points is None:
        points, face = None, points
    path = source if isinstance(source, str | os.PathLike) else None
    name, image = name_of(source, name), read_image(source)
    number = None if isinstance(face, Face) else FACE.check(face)
    notices, history = (unused_frames(path, name), history_of(path)) if path else ((), ())
    if points is None:
        found = _predicted(image, name, face, model, head, notices)
        chosen = {"model": model or keypoints.DEFAULT_MODEL, "face": number}
        return replace(found, history=history).after("landmarks", **chosen)
    template, suffix, file = getattr(points, "template", None), ".json", ""
    if isinstance(points, str | os.PathLike):
        entry, file = read_entry(points, size_of(image), number, image=name), os.fspath(points)
        belonging.check_record(entry, points, path, size_of(image))
        suffix = own if (own := Path(points).suffix.lower()) in SUFFIXES else suffix
        points, template = entry.points, entry.template
    portrait = Portrait(image, as_points(points), template, name, suffix, notices, history)
    belonging.check_place(portrait, file)
    return portrait


def own_point_file(photo: PathLike) -> PathLike:
    if (file := point_file_of(photo)) is None:
        raise InputError(f"{photo}: its point file is missing")
    return file


def unused_frames(path: PathLike, name: str) -> tuple[Notice, ...]:
    if (count := frame_count(path)) == 1:
        return ()
    return (Notice("unused", name, f"{name} has {count:,} frames; the first is used."),)


def in_template(
    portrait: Portrait, template: Template, model: PathLike | None = None
) -> Portrait | None:
    """The same face with another scheme's points, or None if no model places them.

    Where the given points differ from what a model would have placed, the new ones follow them.
    """
    if len(portrait.template) == len(template):
        return replace(portrait, template=template)
    if model is None or len(load(keypoints.model_path(model)).template) == len(portrait.template):
        model = keypoints.model_for(template) or model
    if model is None or not portrait.template.has_tilt:
        return None
    own, image = portrait.template, read_image(portrait)
    turn = round(own.tilt(portrait.points) / (np.pi / 2)) % 4 * 90
    face = Face(tuple(bounding(portrait.points[own.face])), turn=turn)
    found = _predicted(image, portrait.name, face, model, template.name == HEAD100.name)
    if len(found.template) != len(template):
        return None
    points = found.points
    if own.names[: len(IBUG68)] == IBUG68.names:
        usual = _predicted(image, portrait.name, face, None, False).points
        points = follow(points, usual, portrait.points[: len(IBUG68)])
    return replace(portrait, points=points, template=template)


def chosen_face(image: Image, name: str, face: FaceLike | None) -> tuple[Face, tuple[Notice, ...]]:
    """With a notice if the largest of several is taken unasked."""
    if isinstance(face, Face):
        return face, ()
    number = FACE.check(face) or 0
    if not (faces := detect(image)):
        raise NoFaceError(f"{name}: no face found")
    if number >= len(faces):
        raise InputError(f"{name}: it has only {count_in_words(faces)}")
    choice = Notice("one_face", name, f"{name} has {len(faces)} faces; the largest is used.")
    return faces[number], (choice,) * (face is None and len(faces) > 1)


def _predicted(
    image: Image,
    name: str,
    face: FaceLike | None,
    model: PathLike | None,
    head: bool,
    notices: tuple[Notice, ...] = (),
) -> Portrait:
    model = keypoints.MODEL.default if model is None else model
    head = head and load(keypoints.model_path(model)).template == IBUG68
    face, choice = chosen_face(image, name, face)
    notices += choice
    [chosen] = keypoints.landmarks(image, model, face, head=head)
    if chosen.fits_poorly:
        notices += (Notice("poor_fit", name, f"The points on {name} may be off."),)
    return Portrait(image, as_points(chosen), chosen.template, name, notices=notices)
