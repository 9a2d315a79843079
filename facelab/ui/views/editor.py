"""The point editor's side on the server. It edits the points that the open tab uses."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from facelab.core import options
from facelab.core.arrays import as_points
from facelab.core.errors import FacelabError, InputError
from facelab.io import archives
from facelab.io.points import SUFFIXES
from facelab.ui.views import blocks
from facelab.ui.views.controls import control
from facelab.ui.views.scene import Block, Scene, Tab
from facelab.ui.workspace import editing, point_files, points
from facelab.ui.workspace.points import Scheme
from facelab.ui.workspace.tasks import Task
from facelab.ui.workspace.tray import Marks, Photo, Tray


@dataclass(frozen=True)
class Sitting:
    """The photos whose points are edited together. Each has the edited face as its own."""

    photos: list[Photo]
    place: int  # Of the one that was opened.
    scheme: Scheme

    @classmethod
    def of(cls, scene: Scene, tab: Tab) -> "Sitting":
        own = scene.within("editor")
        photo = scene.tray.photo(own.raw("photo"))
        if (face := own.raw("face")) is not None:
            last = len(photo.original.faces()) - 1
            photo = replace(photo, face=options.whole_number("face", face, 0, last))
        linked = tab.linked(scene)
        if places := [n for n, other in enumerate(linked) if _same_face(other, photo)]:
            return cls(linked, places[0], tab.scheme(scene, photo))
        return cls([photo], 0, tab.scheme(scene, photo))

    @property
    def shown(self) -> range:
        """The opened photo, and its neighbour in a morph."""
        first = max(0, min(self.place, len(self.photos) - 2))
        return range(first, min(first + 2, len(self.photos)))


def editor(scene: Scene, tab: Tab) -> list[Block]:
    sitting = Sitting.of(scene, tab)
    marks = points.matched(sitting.photos, sitting.scheme)
    opened = marks[sitting.place]
    panes = [_pane(scene, sitting.photos[n], marks[n], sitting.scheme) for n in sitting.shown]
    state = {
        "kind": "editor",
        "panes": panes,
        "lines": blocks.outlines(opened.scheme),
        "names": opened.template.names,
        "unused": sorted(opened.unused),
        "placed": len(opened.scheme),
        "can_undo": editing.last_step(scene.tray, sitting.photos) is not None,
    }
    return [state]


def saving(scene: Scene, tab: Tab) -> list[Block]:
    choice = control(scene.within("editor"), _format(Sitting.of(scene, tab)), "Format")
    save = blocks.action("Save the points", "save_points", primary=True)
    return [choice | {"kind": "select"}, blocks.buttons(save)]


def order(scene: Scene, tab: Tab) -> list[Block]:
    """The way through the ticked photos, worst fit first. Corrections don't change it."""
    sitting = Sitting.of(scene, tab)
    opened = sitting.photos[sitting.place]
    photos = [p for p in scene.tray.photos if p.selected or p.id == opened.id]
    if tab.shows_every_face:
        photos = [replace(p, face=n) for p in photos for n in range(len(p.original.faces()) or 1)]
    photos = photos if any(_same_face(p, opened) for p in photos) else [opened, *photos]

    def fits(task: Task) -> list[float | None]:
        usual = Scheme.of_model(sitting.scheme.model)
        return [points.fit(p, usual) for p in task.progress(photos, "Checking", len(photos))]

    key = str(sitting.scheme.model), *((p.id, p.face or 0) for p in photos)
    rated = zip(photos, scene.later("order", key, fits), strict=True)
    ranked = [photo for photo, _ in sorted(rated, key=lambda own: 2 if own[1] is None else own[1])]
    at = next(n for n, photo in enumerate(ranked) if _same_face(photo, opened))

    def step(label: str, by: int) -> Block:
        photo = ranked[(at + by) % len(ranked)]
        face = photo.face if photo.original.faces() else None
        return blocks.setter(label, blocks.editing(photo, face)) | {"disabled": len(ranked) < 2}

    position = blocks.text(f"{at + 1} of {len(ranked)}, worst fit first")
    return [blocks.buttons(step("Previous", -1), step("Next", 1)), position]


def save_points(scene: Scene, tab: Tab) -> Path:
    """A zip, where there are several photos or the format needs a template beside it."""
    sitting, folder = Sitting.of(scene, tab), scene.file("points")
    marks = points.matched(sitting.photos, sitting.scheme)
    point_files.write(folder, sitting.photos, marks, scene.within("editor")[_format(sitting)])
    files = [path for path in folder.rglob("*") if path.is_file()]
    return files[0] if len(files) == 1 else archives.pack(folder, scene.file("points.zip"))


def edit(scene: Scene, tab: Tab, message: Mapping[str, Any]) -> Tray:
    tray, how = scene.tray, message.get("edit")
    sitting = Sitting.of(scene, tab)
    photos, scheme = sitting.photos, sitting.scheme
    if how == "undo":
        return editing.undo(tray, photos)
    if how == "reset":
        return editing.reset(tray, photos)
    if how == "delete":
        return editing.delete(tray, photos, scheme, message.get("index", -1))
    if not (places := [n for n, photo in enumerate(photos) if photo.id == message.get("photo")]):
        raise InputError("that photo is no longer in the editor")
    point = as_points([message.get("to")])[0]
    if how == "add":
        return editing.add(tray, photos, scheme, places[0], point)
    return editing.move(tray, photos, scheme, places[0], message.get("index", -1), point)


def _format(sitting: Sitting) -> options.Choice[str]:
    usual = ".json"
    with suppress(FacelabError):  # The editor's own panel names it.
        usual = points.marks_of(sitting.photos[sitting.place], sitting.scheme).point_format
    return options.Choice("point_format", usual, "", SUFFIXES)


def _pane(scene: Scene, photo: Photo, marks: Marks, scheme: Scheme) -> Block:
    face = f", face {marks.face + 1}" if len(photo.original.faces()) > 1 else ""
    fit = None if photo.own_marks else points.fit(photo, scheme)
    source = "your points" if photo.own_marks else f"fit {fit:.2f}" if fit is not None else ""
    return {
        "id": photo.id,
        "face": marks.face,
        "label": f"{photo.name}{face}{f': {source}' if source else ''}",
        "address": ["photos", scene.workspace.name, photo.id, "large"],
        "size": photo.original.size,
        "points": marks.points.round(3).tolist(),
    }


def _same_face(first: Photo, second: Photo) -> bool:
    return (first.id, first.face or 0) == (second.id, second.face or 0)
