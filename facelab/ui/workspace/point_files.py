"""Giving uploaded point files to their photos, and writing a tray's points."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from facelab.core.arrays import as_points
from facelab.core.errors import FacelabError, InputError
from facelab.core.portrait import Portrait
from facelab.io import points as formats
from facelab.io.inputs import Inputs
from facelab.io.names import folded, shared_ending
from facelab.ops import belonging
from facelab.ui.workspace.points import Scheme, as_marks
from facelab.ui.workspace.tray import Marks, Photo

Namesake = tuple[Photo, str]  # A photo, and the name by which a point file knows it.


def owners(file: Path, photos: Sequence[Photo], fresh: Collection[str]) -> list[list[Namesake]]:
    """For each image in a point file, the photos that it could be.

    `fresh` are the ids of the photos that came with the file, and they go first.
    """
    listed = sorted(formats.images_listed(file))
    names = [
        (p, str(Path(p.place).with_name(n))) for p in photos for n in {p.name, p.uploaded_as} if n
    ]
    by_file = _best(names, fresh, [_likeness_of_file(file, name) for _, name in names])
    if by_file and len(listed) < 2:
        return [by_file]
    by_record = (_best(names, fresh, [shared_ending(i, n) for _, n in names]) for i in listed if i)
    return [namesakes for namesakes in by_record if namesakes]


def with_points(file: Path, namesakes: Sequence[Namesake]) -> Photo:
    """The photo that the points fit best, with them. If they belong to none, the cause."""
    fitting, errors = [], []
    for photo, name in namesakes:
        try:
            fitting.append((photo, _checked(file, photo, name)))
        except FacelabError as error:
            errors.append(error)
    if not fitting:
        raise errors[0]
    photo, marks = fitting[0] if len(fitting) == 1 else min(fitting, key=lambda own: _miss(*own))
    others = (own for own in photo.marks if own.face != marks.face)
    return replace(photo, face=marks.face, marks=(marks.as_uploaded(), *others))


def write(folder: Path, photos: Sequence[Photo], marks: Sequence[Marks], suffix: str) -> None:
    """A file for each photo, named so that it finds its photo again."""
    stems = Inputs({Path(photo.id): Path(photo.place) for photo in photos}).stems()
    for photo, own, stem in zip(photos, marks, stems.values(), strict=True):
        write_one(folder / f"{stem}{suffix}", photo, own)


def write_one(path: Path, photo: Photo, marks: Marks) -> None:
    if not len(marks.points):
        raise InputError(f"{photo.name} has no points yet")
    formats.write_points(path, marks.points, photo.original.size, photo.name, marks.template)


def _likeness_of_file(file: Path, place: str) -> int:
    """a.tem and a.jpg.tem are a.jpg's, and so is a-landmarks.tem. Shared folders count too."""
    own, photo = Path(folded(str(file))).with_suffix(""), Path(folded(place))
    if shared := max(shared_ending(own, photo), shared_ending(own, photo.with_suffix(""))):
        return 1000 * shared
    return len(photo.stem) if re.match(rf"{re.escape(photo.stem)}[-_. ]\D", own.name) else 0


def _best(names: list[Namesake], fresh: Collection[str], scores: list[int]) -> list[Namesake]:
    ranks = [
        (score >= 1000, p.id in fresh, score) for (p, _), score in zip(names, scores, strict=True)
    ]
    best = max((rank for rank in ranks if rank[-1]), default=None)
    return [name for name, rank in zip(names, ranks, strict=True) if rank == best]


def _checked(file: Path, photo: Photo, name: str) -> Marks:
    original = photo.original
    entry = formats.read_entry(file, original.size, image=original.file.parent / name)
    belonging.check_record(entry, file, name, original.size)
    found = Portrait(original.image(), entry.points, entry.template, photo.name)
    belonging.check_place(found, file.name)
    face = original.face_at(found.points[found.template.face].mean(axis=0))
    face = photo.face or 0 if face is None else face
    return as_marks(face, found.points, found.template, file.suffix.lower())


def _miss(photo: Photo, marks: Marks) -> float:
    """How far the eyes lie from those that a model finds."""
    if not marks.scheme.has_eyes or marks.face >= len(photo.original.faces()):
        return math.inf
    usual = Scheme.of_model(None)
    eyes = usual.template.eyes(as_points(usual.predict(photo, [marks.face])[0]))
    return float(np.linalg.norm(marks.scheme.eyes(marks.points) - eyes))
