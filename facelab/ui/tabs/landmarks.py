"""The 68 landmarks tab."""

import time
from dataclasses import replace
from pathlib import Path

from facelab.core import options
from facelab.core.face import Face
from facelab.io.files import PathLike
from facelab.models import keypoints
from facelab.ops import finding
from facelab.ui.tabs import _faces
from facelab.ui.views import blocks
from facelab.ui.views.controls import control
from facelab.ui.views.scene import Block, Panel, Scene, Tab
from facelab.ui.workspace import point_files, points
from facelab.ui.workspace.originals import Search
from facelab.ui.workspace.points import Scheme
from facelab.ui.workspace.tray import Photo

MODEL = replace(
    finding.MODEL,
    help=f"Automatic takes the photo's point file, or else {keypoints.DEFAULT_MODEL}. "
    "resnet18 and imm58 are the classic course networks.",
)
COMPARE = options.Flag("compare", False, "")


def controls(scene: Scene) -> list[Block]:
    return [
        control(scene, MODEL),
        control(scene, keypoints.HEAD, "Whole head"),
        control(scene, COMPARE, "Compare all models side by side"),
    ]


def result(scene: Scene) -> list[Block | None]:
    photo, faces = scene.tray.shown, _found(scene)
    pts = blocks.action(f"Face {(photo.face or 0) + 1} (.pts)", ".pts")
    own = "This photo has uploaded or corrected points, which stand in for predicted ones."
    return [
        blocks.picture(_faces.overlay(photo, faces)),
        *_faces.summary(photo, faces, pts, _faces.correct_button(photo, faces)),
        blocks.text(own) if photo.marks else None,
    ]


def close_ups(scene: Scene) -> list[Block | None]:
    return _faces.close_ups(scene.tray.shown, _found(scene))


def comparison(scene: Scene) -> list[Block | None]:
    if not scene[COMPARE] or not (original := (photo := scene.tray.shown).original).faces():
        return []

    def timed(model: PathLike) -> Search:
        Scheme.of_model(model)  # Loads it, or the time would include that.
        image, started = original.image(), time.perf_counter()
        return keypoints.landmarks(image, model, original.faces()), time.perf_counter() - started

    models = {name: name for name in keypoints.MODELS} | dict(scene.models)
    answers = scene.later("models", photo.id, lambda _: {n: timed(m) for n, m in models.items()})
    return [_faces.side_by_side(photo, answers)]


def training(scene: Scene) -> list[Block]:
    return [_faces.training_card(keypoints.model_path(scene[MODEL] or keypoints.DEFAULT_MODEL))]


def _scheme(scene: Scene, photo: Photo) -> Scheme:
    return Scheme.for_photos([photo], scene[MODEL], scene[keypoints.HEAD])


def _found(scene: Scene) -> list[Face]:
    return points.faces_of(scene.tray.shown, _scheme(scene, scene.tray.shown))


def _chosen_face(scene: Scene) -> Path:
    photo = scene.tray.shown
    marks = points.marks_of(photo, _scheme(scene, photo)).without_added()
    point_files.write_one(path := scene.file(f"{photo.stem[:50]}-landmarks.pts"), photo, marks)
    return path


TAB = Tab(
    "landmarks",
    "68 landmarks",
    [
        Panel(result, "stage"),
        Panel(controls, "controls"),
        Panel(comparison, "below"),
        Panel(close_ups, "below"),
        Panel(training, "below", _faces.TRAINING),
    ],
    _faces.downloads(_found) | {".pts": _chosen_face},
    _scheme,
    shows_every_face=True,
)
