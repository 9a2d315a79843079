"""One visitor's photos, their order and their points."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import facelab
from facelab import options
from facelab.arrays import Floats, Image, Size, as_points, size_of
from facelab.drawing import close_up
from facelab.errors import InputError, NoFaceError
from facelab.face import Face
from facelab.geometry import apply, carry, fit_similarity, resizing, scaled_size, shrunk
from facelab.io.points import images_listed
from facelab.io.results import LIST_SUFFIXES
from facelab.morphing.sequence import Morph
from facelab.schemes import HEAD_POINT_COUNT
from facelab.subjects import Subject, check_same_count
from facelab.ui.photos import Upload, naming, read_upload, upload_name, upload_path

MOST_PHOTOS, MOST_POINTS, MOST_FACES_OFFERED = 24, 1000, 24
EDITOR_SIDE, PREVIEW_SIDE, THUMBNAIL_SIDE = 2560, 512, 96
ADDED = -1  # In place of a point's index among the predicted or given ones.
NO_POINTS = np.empty((0, 2))


@dataclass
class Photo:
    label: str
    path: Path
    size: Size
    preview: Image
    faces: list[Face] | None = None  # None until they are needed.
    thumbnails: list[Image] = field(default_factory=list)
    face: int | None = None  # None until the visitor picks one.
    point_file: Path | None = None
    original: Floats | None = None
    points: Floats | None = None


@dataclass
class Project:
    photos: dict[str, Photo] = field(default_factory=dict)  # By the input that each came from.
    origins: list[int] = field(default_factory=list)  # For each point: its index, or ADDED.
    original_count: int = 0
    head: bool = True
    revision: int = 0
    request: str = ""  # The latest uploads and options.
    problem: str = ""

    def set_uploads(
        self, uploads: dict[str, tuple[str, Upload]], files: Sequence[Upload], head: bool
    ) -> None:
        """Take the labelled uploads. Photos that were here keep their place and their edits."""
        if len(uploads) > MOST_PHOTOS:
            raise InputError(f"the app morphs up to {MOST_PHOTOS} photos; the command takes more")
        fresh = {}
        order = [*(key for key in self.photos if key in uploads), *uploads]
        for key in dict.fromkeys(order if len(self.photos) > 1 else uploads):
            label, upload = uploads[key]
            path, known = upload_path(upload, label), self.photos.get(key)
            if known is None or known.path != path:
                image = read_upload(upload, label)
                known = Photo(label, path, size_of(image), shrunk(image, EDITOR_SIDE))
            fresh[key] = known
        self.photos = fresh
        point_files = _matched(list(fresh.values()), files)
        # Whether predicted points get a head outline follows the given ones.
        rescheme = head != self.head or {*point_files} - {None} != {
            p.point_file for p in fresh.values()
        } - {None}
        for photo, file in zip(fresh.values(), point_files, strict=True):
            if rescheme or file != photo.point_file:
                photo.point_file, photo.original, photo.points = file, None, None
        self.head = head
        self._complete()

    def move(self, place: int, by: int) -> None:
        keys = list(self.photos)
        place = options.whole_number("place", place, 0, len(keys) - 1)
        keys.insert(max(0, place + options.whole_number("step", by, -1, 1)), keys.pop(place))
        self.photos = {key: self.photos[key] for key in keys}

    def pick(self, place: int, face: int) -> None:
        photo = [*self.photos.values()][
            options.whole_number("place", place, 0, len(self.photos) - 1)
        ]
        photo.face = options.whole_number("face", face, 0, len(photo.faces or []) - 1)
        photo.original = photo.points = None
        self._complete()

    def edit(self, origins: Any, shapes: Any) -> None:
        if (
            not isinstance(origins, list)
            or len(origins) > MOST_POINTS
            or not isinstance(shapes, list)
        ):
            raise InputError(f"the editor takes up to {MOST_POINTS:,} points")
        points = [as_points(shape) for shape in shapes]
        if [len(shape) for shape in points] != [len(origins)] * len(self.photos):
            raise InputError("every photo needs the same number of points")
        self.origins = [
            options.whole_number("index", n, ADDED, self.original_count - 1) for n in origins
        ]
        for photo, shape in zip(self.photos.values(), points, strict=True):
            photo.points = shape

    def notes(self) -> list[str]:
        return [
            f"{photo.label} has {len(photo.faces)} faces; the largest is used."
            for photo in self.photos.values()
            if photo.faces and len(photo.faces) > 1 and photo.face is None and not photo.point_file
        ]

    def check(self) -> None:
        """Raise what keeps the photos from being morphed."""
        if self.problem:
            raise InputError(self.problem)
        faceless = [
            photo for photo in self.photos.values() if photo.faces == [] and not photo.point_file
        ]
        if faceless and not self.origins:
            raise NoFaceError(
                f"No face found in {faceless[0].label}. "
                "To morph it, add pairs of points in the editor"
            )
        if len(self.photos) > 1 and not self.origins:
            raise InputError("there are no points left; add pairs in the editor, or reset it")

    def preview(self, size: Size | None, **look: Any) -> Morph:
        photos = list(self.photos.values())
        points = [apply(resizing(p.size, size_of(p.preview)), np.asarray(p.points)) for p in photos]
        if size is not None:
            size = scaled_size(size, min(1, PREVIEW_SIDE / max(size)))
        return Morph(
            [photo.preview for photo in photos], size, points, max_side=PREVIEW_SIDE, **look
        )

    def full_size(self, size: Size | None, **look: Any) -> Morph:
        photos = self.photos.values()
        return Morph([p.path for p in photos], size, [p.points for p in photos], **look)

    def _complete(self) -> None:
        """Give points to the photos that have none, matching the pairs that the others have."""
        photos = sorted(self.photos.values(), key=lambda photo: photo.point_file is None)
        head = self.head
        for photo in photos:
            if photo.original is None:
                photo.original = _original(photo, head)
            if photo.point_file:
                head = len(photo.original) == HEAD_POINT_COUNT
        originals = [np.asarray(photo.original) for photo in photos]
        count = min(map(len, originals), default=0)
        if count:
            check_same_count(
                [Subject(p.label, p.size, o) for p, o in zip(photos, originals, strict=True)]
            )
        edited = next((photo for photo in photos if photo.points is not None), None)
        if count != self.original_count or edited is None:
            self.original_count, self.origins = count, [*range(count)]
            for photo, original in zip(photos, originals, strict=True):
                photo.points = original[:count]
            return
        for photo, original in zip(photos, originals, strict=True):
            if photo.points is None:
                photo.points = self._like(edited, photo, original[:count])

    def _like(self, edited: Photo, photo: Photo, original: Floats) -> Floats:
        origins, source = np.array(self.origins, int), np.asarray(edited.points)
        if len(original) == 0:
            return apply(resizing(edited.size, photo.size), source)
        known = np.asarray(edited.original)
        fit = fit_similarity(known, original)
        guessed = carry(apply(fit, source), apply(fit, known), original)
        return np.where(origins[:, None] == ADDED, guessed, original[origins])


def _original(photo: Photo, head: bool) -> Floats:
    if photo.point_file:
        with naming(photo.point_file):
            return facelab.read_points(photo.point_file, photo.size, image=photo.path.name)
    with naming(photo.path):
        image = (
            photo.preview
            if size_of(photo.preview) == photo.size
            else facelab.read_image(photo.path)
        )
    if photo.faces is None:
        photo.faces = facelab.detect(image)
        offered = photo.faces[:MOST_FACES_OFFERED]
        photo.thumbnails = [close_up(image, face, THUMBNAIL_SIDE) for face in offered]
    if not photo.faces:
        return NO_POINTS
    [face] = facelab.landmarks(image, boxes=[photo.faces[photo.face or 0]], head=head)
    return np.asarray(face.points)


def _matched(photos: list[Photo], uploads: Sequence[Upload]) -> list[Path | None]:
    """Each photo's point file: one named after it, a list of all, or the one in its place."""
    files = [upload_path(upload, upload_name(upload)) for upload in uploads]
    matches: list[Path | None] = [None] * len(photos)
    for file in files:
        fitting = [
            n for n, p in enumerate(photos) if file.stem.startswith(p.path.stem) and not matches[n]
        ]
        if fitting:
            matches[max(fitting, key=lambda n: len(photos[n].path.stem))] = file
        elif len(files) == len(photos):
            return [*files]
        elif len(files) == 1 and file.suffix.lower() in LIST_SUFFIXES and _is_list(file):
            return [file] * len(photos)
        elif len(photos) > 1:
            raise InputError(f"{file.name}: name it after its photo, or give a file for each photo")
    return matches


def _is_list(file: Path) -> bool:
    with naming(file):
        return len(images_listed(file)) > 1
