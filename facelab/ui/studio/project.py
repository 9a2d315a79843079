"""One visitor's photos, their order, and the edits to their points."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import facelab
from facelab.core import options
from facelab.core.arrays import Floats, Image, Size, as_points, size_of
from facelab.core.errors import InputError, NoFaceError
from facelab.core.face import Face
from facelab.core.geometry import apply, fit_similarity, follow, resizing, scaled_size, shrunk
from facelab.core.template import HEAD100, Template, shared_template
from facelab.io.points import images_listed
from facelab.io.results import LIST_SUFFIXES
from facelab.ops.morphing.sequence import Morph
from facelab.ui import bounds
from facelab.ui.photos import Upload, naming, read_upload, upload_name, upload_path
from facelab.viz.drawing import close_up

MOST_POINTS, MOST_FACES_OFFERED = 1000, 24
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
    original: Floats | None = None  # Predicted or given.
    fits_poorly: bool = False
    # The edits are kept apart from the originals, so that they outlast a change of those.
    moved: dict[int, Floats] = field(default_factory=dict)
    added: Floats | None = None

    def points(self, count: int) -> Floats:
        """The first `count` original points as edited, then the added ones."""
        own = [
            self.moved.get(n, point) for n, point in enumerate(np.asarray(self.original)[:count])
        ]
        return np.vstack(
            [np.reshape(own, (-1, 2)), NO_POINTS if self.added is None else self.added]
        )


@dataclass
class Project:
    photos: dict[str, Photo] = field(default_factory=dict)  # By the input that each came from.
    original_count: int = 0  # 0 while any photo has no face.
    deleted: set[int] = field(default_factory=set)
    head: bool = True
    revision: int = 0
    request: str = ""  # The latest uploads and options.
    problem: str = ""

    @property
    def origins(self) -> list[int]:
        """For each point in the editor: its index among the original ones, or ADDED."""
        added = next((len(p.added) for p in self.photos.values() if p.added is not None), 0)
        return [n for n in range(self.original_count) if n not in self.deleted] + [ADDED] * added

    def shown_points(self, photo: Photo) -> Floats:
        return np.delete(photo.points(self.original_count), self._left_out(), axis=0)

    def set_uploads(
        self, uploads: dict[str, tuple[str, Upload]], files: Sequence[Upload], head: bool
    ) -> None:
        """Take the labelled uploads. Photos that were here keep their place and their edits."""
        if len(uploads) > (most := bounds.MORPH_PHOTOS):
            raise InputError(f"the app morphs up to {most} photos; the command takes more")
        fresh = {}
        for key, (label, upload) in uploads.items():
            path, known = upload_path(upload, label), self.photos.get(key)
            if known is None or known.path != path:
                image = read_upload(upload, label)
                known = Photo(label, path, size_of(image), shrunk(image, EDITOR_SIDE))
            fresh[key] = known
        photos = list(fresh.values())
        point_files = _matched(photos, files)
        new_files = point_files != [photo.point_file for photo in photos]
        for photo, file in zip(photos, point_files, strict=True):
            if file != photo.point_file:
                photo.point_file, photo.moved = file, {}
            if new_files or head != self.head:  # Given points decide on the head outline too.
                photo.original = None
        if new_files or all(photo.added is None for photo in photos):
            self.deleted = set()
        order = [key for key in self.photos if key in fresh] if len(self.photos) > 1 else []
        self.photos, self.head = {key: fresh[key] for key in (*order, *fresh)}, head
        self._complete()

    def move(self, place: int, by: int) -> None:
        keys = list(self.photos)
        place = options.whole_number("place", place, 0, len(keys) - 1)
        keys.insert(max(0, place + options.whole_number("step", by, -1, 1)), keys.pop(place))
        self.photos = {key: self.photos[key] for key in keys}

    def pick(self, place: int, face: int) -> None:
        photos = list(self.photos.values())
        photo = photos[options.whole_number("place", place, 0, len(photos) - 1)]
        face = options.whole_number("face", face, 0, len(photo.faces or []) - 1)
        if face != (photo.face or 0):
            photo.original, photo.moved, photo.added = None, {}, None
        photo.face = face
        self._complete()

    def edit(self, origins: Any, shapes: Any) -> None:
        if not isinstance(origins, list) or not isinstance(shapes, list):
            raise InputError("the editor sends lists of points")
        options.whole_number("the number of points", len(origins), 0, MOST_POINTS)
        points, count = [as_points(shape) for shape in shapes], self.original_count
        if [len(shape) for shape in points] != [len(origins)] * len(self.photos):
            raise InputError("every photo needs the same number of points")
        indices = np.array([options.whole_number("index", n, ADDED, count - 1) for n in origins])
        self.deleted = (self.deleted | {*range(count)}) - {*origins}
        for photo, shape in zip(self.photos.values(), points, strict=True):
            photo.moved |= {n: point for n, point in zip(origins, shape, strict=True) if n != ADDED}
            photo.added = shape[indices == ADDED]

    def notes(self) -> list[str]:
        poor = [p.label for p in self.photos.values() if p.fits_poorly and not p.moved]
        return [f"{label}: its points may be off; check them in the editor." for label in poor] + [
            f"{photo.label} has {len(photo.faces)} faces; the largest is used."
            for photo in self.photos.values()
            if photo.faces and len(photo.faces) > 1 and photo.face is None and not photo.point_file
        ]

    def check(self) -> None:
        """Raise what keeps the photos from being morphed."""
        if self.problem:
            raise InputError(self.problem)
        faceless = [p for p in self.photos.values() if p.faces == [] and not p.point_file]
        if faceless and not self.origins:
            raise NoFaceError(
                f"No face found in {faceless[0].label}. "
                "To morph it, add pairs of points in the editor"
            )

    def preview(self, size: Size | None, **look: Any) -> Morph:
        photos, count = self.photos.values(), self.original_count
        points = [apply(resizing(p.size, size_of(p.preview)), p.points(count)) for p in photos]
        if size is not None:
            size = scaled_size(size, min(1, PREVIEW_SIDE / max(size)))
        previews = [photo.preview for photo in photos]
        return Morph(
            previews, size, points, max_side=PREVIEW_SIDE, without=self._left_out(), **look
        )

    def full_size(self, size: Size | None, **look: Any) -> Morph:
        photos = self.photos.values()
        points = [photo.points(self.original_count) for photo in photos]
        return Morph([p.path for p in photos], size, points, without=self._left_out(), **look)

    def _left_out(self) -> list[int]:
        return [index for index in self.deleted if index < self.original_count]

    def _complete(self) -> None:
        """Give every photo its original points, and twins of the points that others were given."""
        photos = sorted(self.photos.values(), key=lambda photo: photo.point_file is None)
        head, subjects = self.head, []
        for photo in photos:
            if photo.original is None:
                photo.original = _original(photo, head)
            if photo.point_file:
                head = len(photo.original) == len(HEAD100)
            subjects.append((photo.label, Template.numbered(len(photo.original))))
        self.original_count = min((len(own) for _, own in subjects), default=0)
        if self.original_count:
            shared_template(subjects)
        edited = next((photo for photo in photos if photo.added is not None), None)
        for photo in photos:
            if edited and photo.added is None:
                photo.added = _twins(edited, photo, self.original_count)


def _twins(edited: Photo, photo: Photo, original_count: int) -> Floats:
    added, known, original = map(np.asarray, (edited.added, edited.original, photo.original))
    if original_count == 0:
        return apply(resizing(edited.size, photo.size), added)
    fit = fit_similarity(known, original)
    return follow(apply(fit, added), apply(fit, known), original)


def _original(photo: Photo, head: bool) -> Floats:
    photo.fits_poorly = False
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
    photo.fits_poorly = face.fits_poorly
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
