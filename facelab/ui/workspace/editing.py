"""What the point editor does to a tray."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats
from facelab.core.errors import InputError
from facelab.core.geometry import follow
from facelab.ui.workspace import points
from facelab.ui.workspace.points import Scheme
from facelab.ui.workspace.tray import Marks, Photo, Tray

MOST_POINTS = 1000
MOST_UNDONE = 200

# Each function takes the photos whose points are matched. A photo has the edited face as its own.


def move(
    tray: Tray, photos: Sequence[Photo], scheme: Scheme, place: int, index: int, to: Floats
) -> Tray:
    before = points.matched(photos, scheme)[place]
    moved = before.points.copy()
    moved[options.whole_number("a point's index", index, 0, len(moved) - 1)] = to
    return _with_marks(tray, {photos[place].id: replace(before, points=moved)}, before)


def add(tray: Tray, photos: Sequence[Photo], scheme: Scheme, place: int, at: Floats) -> Tray:
    """The other photos get a guessed twin."""
    before = points.matched(photos, scheme)[place]
    if len(before.points) >= MOST_POINTS:
        raise InputError(f"the app takes up to {MOST_POINTS:,} points a face")
    return _with_marks(tray, {photos[place].id: replace(before, points=np.r_[before.points, [at]])})


def delete(tray: Tray, photos: Sequence[Photo], scheme: Scheme, index: int) -> Tray:
    """The point keeps its number, so that lines and regions keep their meaning."""
    before = points.matched(photos, scheme)
    index = options.whole_number("a point's index", index, 0, len(before[0].points) - 1)
    return _with_marks(
        tray,
        {p.id: replace(m, unused=m.unused | {index}) for p, m in zip(photos, before, strict=True)},
    )


def reset(tray: Tray, photos: Sequence[Photo]) -> Tray:
    """Back to the uploaded points, or else to the predicted ones."""

    def restored(photo: Photo) -> tuple[Marks, ...]:
        uploaded = (marks.uploaded.as_uploaded() for marks in photo.own_marks if marks.uploaded)
        return *uploaded, *(marks for marks in photo.marks if marks not in photo.own_marks)

    return _remembering(tray, {photo.id: restored(photo) for photo in photos})


def last_step(tray: Tray, photos: Sequence[Photo]) -> int | None:
    """The latest edit of those photos, as its place in the history."""
    ids = {photo.id for photo in photos}
    return max((n for n, step in enumerate(tray.undo) if ids & step.keys()), default=None)


def undo(tray: Tray, photos: Sequence[Photo]) -> Tray:
    """Photos that aren't in the editor keep their edits."""
    if (at := last_step(tray, photos)) is None:
        return tray
    step, ids = tray.undo[at], {photo.id for photo in photos}
    rest = {key: marks for key, marks in step.items() if key not in ids}
    restored = (replace(tray.photo(key), marks=step[key]) for key in ids & step.keys())
    return replace(tray.updated(restored), undo=(*tray.undo[:at], rest, *tray.undo[at + 1 :]))


def _with_marks(tray: Tray, edited: Mapping[str, Marks], moved_from: Marks | None = None) -> Tray:
    """After a move, the face's points in other schemes move along."""

    def alongside(other: Marks, marks: Marks) -> Marks:
        count = len(marks.scheme)
        if moved_from is None or other.face != marks.face or not count or not len(other.scheme):
            return other
        shape = follow(other.points, moved_from.points[:count], marks.points[:count])
        return replace(other, points=shape.round(3))

    changed = {}
    for photo_id, marks in edited.items():
        own = tray.photo(photo_id).marks
        others = [m for m in own if (m.face, len(m.scheme)) != (marks.face, len(marks.scheme))]
        rounded = replace(marks, points=marks.points.round(3))  # As exact as a point file is.
        changed[photo_id] = (rounded, *(alongside(other, marks) for other in others))
    return _remembering(tray, changed)


def _remembering(tray: Tray, changed: Mapping[str, tuple[Marks, ...]]) -> Tray:
    before = {photo_id: tray.photo(photo_id).marks for photo_id in changed}
    photos = (replace(tray.photo(photo_id), marks=marks) for photo_id, marks in changed.items())
    return replace(tray.updated(photos), undo=(*tray.undo, before)[-MOST_UNDONE:])
