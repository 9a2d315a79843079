"""A photo with the points of one of its faces: what morphs, alignment and populations work on."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from facelab.core import options
from facelab.core.arrays import Floats, Image, Size, as_points, size_of
from facelab.core.errors import InputError, NoFaceError
from facelab.core.face import count_in_words
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, name_of, read_image
from facelab.io.points import read_points
from facelab.models.detection import detect
from facelab.models.keypoints import landmarks

PointsLike = ArrayLike | PathLike  # Points, or a point file.


@dataclass(frozen=True)
class Subject:
    name: str
    size: Size
    points: Floats
    note: str = ""  # Which face was taken, where there was a choice, and whether it fits poorly.


def find_subject(
    source: ImageLike,
    name: str = "the photo",
    points: PointsLike | None = None,
    face: int | None = None,
    head: bool = True,
) -> tuple[Image, Subject]:
    """The pixels, and the given points or else those predicted. `face` 0 is the largest."""
    name, image = name_of(source, name), read_image(source)
    if face is not None:
        face = options.whole_number("face", face, 0, 1_000_000)
    if isinstance(points, str | os.PathLike):
        points = read_points(points, size_of(image), face, image=name)
    if points is not None:
        if len(shape := as_points(points)) == 0:
            raise InputError(f"{name}: its list of points is empty")
        return image, Subject(name, size_of(image), shape)
    if not (faces := detect(image)):
        raise NoFaceError(f"{name}: no face found")
    if (face or 0) >= len(faces):
        raise InputError(f"{name}: it has only {count_in_words(faces)}")
    [chosen] = landmarks(image, boxes=[faces[face or 0]], head=head)
    unasked = face is None and len(faces) > 1
    notes = [f"{name} has {len(faces)} faces; the largest is used."] * unasked
    notes += [f"The points on {name} may be off."] * chosen.fits_poorly
    return image, Subject(name, size_of(image), np.asarray(chosen.points), " ".join(notes))


def check_same_count(subjects: Sequence[Subject]) -> None:
    first = subjects[0]
    for other in subjects:
        if len(other.points) != len(first.points):
            raise InputError(
                f"{other.name} has {len(other.points)} points, "
                f"but {first.name} has {len(first.points)}"
            )
