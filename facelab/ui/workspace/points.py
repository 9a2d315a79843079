"""A photo's points in whatever scheme a tab needs. A correction in one scheme shows in all."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from facelab.core.arrays import Floats, as_points, size_of
from facelab.core.boxes import bounding
from facelab.core.errors import InputError, NoFaceError
from facelab.core.face import Face
from facelab.core.geometry import apply, fit_similarity, follow, resizing
from facelab.core.notices import Notice
from facelab.core.portrait import Portrait
from facelab.core.template import HEAD100, IBUG68, Template, shipped
from facelab.io.files import PathLike
from facelab.models import keypoints
from facelab.models.keypoints.model import load
from facelab.ops.finding import in_template
from facelab.ui.workspace.tray import Marks, Photo


@dataclass(frozen=True)
class Scheme:
    """A template, and the model that places it if there is one."""

    template: Template
    model: PathLike | None = None

    @classmethod
    def of_model(cls, model: PathLike | None, head: bool = False) -> "Scheme":
        model = model or keypoints.DEFAULT_MODEL
        template = load(keypoints.model_path(model)).template
        return cls(HEAD100 if head and template == IBUG68 else template, model)

    @classmethod
    def of_template(cls, template: Template, model: PathLike | None = None) -> "Scheme":
        """With that model if it places the template, and else with a shipped one."""
        if model and len(cls.of_model(model, template == HEAD100).template) == len(template):
            return cls(template, model)
        known = [own for own in shipped().values() if own.names == template.names]
        return cls(template, keypoints.model_for(known[0]) if known else None)

    @classmethod
    def for_photos(
        cls, photos: Sequence[Photo], model: PathLike | None, head: bool, usual: str | None = None
    ) -> "Scheme":
        """That of their point files, unless a model is named or some photos can't have it."""
        uploaded = [marks.scheme for photo in photos for marks in photo.own_marks if marks.uploaded]
        if uploaded and not model:
            scheme = cls.of_template(Counter(uploaded).most_common(1)[0][0])
            if scheme.model or all(stored(photo, scheme) for photo in photos):
                return scheme
        return cls.of_model(model or usual, head)

    def predict(self, photo: Photo, numbers: Sequence[int]) -> list[Face]:
        assert self.model is not None
        return photo.original.placed(numbers, self.model, self.template.names == HEAD100.names)


PAIRS_ONLY = Scheme(Template.numbered(0))


def as_marks(face: int, points: Floats, template: Template, point_format: str = ".json") -> Marks:
    """Points from a file or a result. Those that were added by hand are told from the rest."""
    scheme, count = replace(template, unused=()), len(template)
    while count and template.names[count - 1] == f"added_{count - 1}":
        count -= 1
    known = (PAIRS_ONLY.template, *shipped().values())
    bases = [own for own in known if own.names == template.names[:count]]
    if bases and bases[0].lines == template.lines and count < len(template):
        scheme = bases[0]
    elif count < len(template) and all(max(line) < count for line in template.lines.values()):
        scheme = replace(scheme, name=scheme.name.partition("+")[0], names=scheme.names[:count])
    return Marks(face, scheme, points.round(3), frozenset(template.unused), None, point_format)


def stored(photo: Photo, scheme: Scheme) -> Marks | None:
    return next((m for m in photo.own_marks if len(m.scheme) == len(scheme.template)), None)


def marks_of(photo: Photo, scheme: Scheme) -> Marks:
    """The chosen face's own points in that scheme, or else predicted ones that follow its own."""
    number = photo.face or 0
    if marks := stored(photo, scheme):
        return marks
    if scheme == PAIRS_ONLY:
        return Marks(number, scheme.template, np.empty((0, 2)))
    other = next((marks for marks in photo.own_marks if len(marks.scheme)), None)
    if scheme.model and number < len(photo.original.faces()):
        points = as_points(scheme.predict(photo, [number])[0])
        points = _following(points, scheme.template, photo, other) if other else points
        return Marks(number, scheme.template, points)
    if other and (found := in_template(portrait(photo, other), scheme.template, scheme.model)):
        return Marks(number, scheme.template, found.points)
    if other or photo.original.faces():
        count = len(scheme.template)
        raise InputError(f"{photo.name}: no model places these {count} points; add its point file")
    raise NoFaceError(f"{photo.name}: no face found")


def matched(photos: Sequence[Photo], scheme: Scheme) -> list[Marks]:
    """With the same points in each: a point that was added in one photo gets a guessed twin."""
    own = [marks_of(photo, scheme) for photo in photos]
    if not own:
        return []
    richest, most = max(zip(photos, own, strict=True), key=lambda pair: pair[1].added)
    unused = frozenset(index for marks in own for index in marks.unused)
    return [
        replace(marks, points=_with_twins(most, richest, marks, photo), unused=unused)
        for photo, marks in zip(photos, own, strict=True)
    ]


def portrait(photo: Photo, marks: Marks, side: int | None = None) -> Portrait:
    """At full size, or with a longer side of at most `side`."""
    image, points = photo.original.preview(side), marks.points
    if size_of(image) != photo.original.size:
        points = apply(resizing(photo.original.size, size_of(image)), points)
    history = photo.original.history
    return Portrait(image, points, marks.template, photo.name, marks.point_format, (), history)


def faces_of(photo: Photo, scheme: Scheme) -> list[Face]:
    """Every face with its points. A face with points of its own has no confidence."""
    found = photo.original.faces()
    faces = dict(enumerate(scheme.predict(photo, range(len(found))) if scheme.model else ()))
    for number in {marks.face for marks in photo.marks if len(marks.scheme)}:
        marks = marks_of(replace(photo, face=number), scheme).without_added()
        face = faces.get(number) or Face(tuple(bounding(marks.points)))
        faces[number] = replace(
            face,
            points=marks.points,
            confidence=None,
            errors=None,
            visibility=None,
            template=marks.scheme,
        )
    return [faces[number] for number in sorted(faces)]


def nose_tips(faces: Sequence[Face]) -> list[Face]:
    def tip(face: Face) -> Floats:
        indices = face.template.anchors.get("nose", (0,)) if face.template else (0,)
        return as_points(face)[list(indices)].mean(axis=0, keepdims=True)

    return [replace(face, points=tip(face), template=shipped()["nose1"]) for face in faces]


def fit(photo: Photo, scheme: Scheme) -> float | None:
    """The model's confidence in the chosen face's points."""
    if scheme.model is None or (photo.face or 0) >= len(photo.original.faces()):
        return None
    return scheme.predict(photo, [photo.face or 0])[0].confidence


def notices(photo: Photo, scheme: Scheme) -> list[Notice]:
    """Which face was taken where there was a choice, and whether it fits poorly."""
    if photo.own_marks or scheme.model is None or not (faces := photo.original.faces()):
        return []
    name, found = photo.name, []
    if len(faces) > 1 and photo.face is None:
        found += [Notice("one_face", name, f"{name} has {len(faces)} faces; the largest is used.")]
    if scheme.predict(photo, [photo.face or 0])[0].fits_poorly:
        found += [Notice("poor_fit", name, f"The points on {name} may be off.")]
    return found


def _following(points: Floats, template: Template, photo: Photo, own: Marks) -> Floats:
    """Predicted points, moved as far as `own` points lie from where a model would put them."""
    shared = min(len(template), len(own.scheme))
    if template.names[:shared] == own.scheme.names[:shared]:
        rest = follow(points[shared:], points[:shared], own.points[:shared])
        return np.vstack([own.points[:shared], rest])
    count, scheme = len(own.scheme), Scheme.of_template(own.scheme)
    if scheme.model:
        return follow(points, as_points(scheme.predict(photo, [own.face])[0]), own.points[:count])
    if own.uploaded:
        return follow(points, own.uploaded.points[:count], own.points[:count])
    return points


def _with_twins(source: Marks, source_photo: Photo, marks: Marks, photo: Photo) -> Floats:
    count = len(marks.points)
    known, missing = source.points[:count], source.points[count:]
    if not len(missing):
        return marks.points
    if count < 3:
        twins = apply(resizing(source_photo.original.size, photo.original.size), missing)
    else:
        similarity = fit_similarity(known, marks.points)
        twins = follow(apply(similarity, missing), apply(similarity, known), marks.points)
    return np.vstack([marks.points, twins.round(3)])
