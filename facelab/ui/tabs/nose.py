"""The Nose tab."""

from dataclasses import replace

from facelab.core.errors import InputError
from facelab.core.face import Face
from facelab.models import keypoints
from facelab.models.keypoints import MODEL, NOSE_MODEL
from facelab.ui.tabs import _faces
from facelab.ui.views import blocks
from facelab.ui.views.controls import control
from facelab.ui.views.scene import Block, Panel, Scene, Tab
from facelab.ui.workspace import points
from facelab.ui.workspace.points import Scheme
from facelab.ui.workspace.tray import Photo

ABOUT_CLASSIC = (
    "The classic network sees the face in 80×60 grey pixels, and has only met studio portraits "
    "of 28 people. Their labels mark the base of the nose, so it aims just below the tip."
)
DESCRIBED = replace(NOSE_MODEL, name="described", default="classic", help="")


def controls(scene: Scene) -> list[Block]:
    return [control(scene, MODEL)]


def result(scene: Scene) -> list[Block | None]:
    photo, faces = scene.tray.shown, _found(scene)
    return [
        blocks.picture(_faces.overlay(photo, faces)),
        *_faces.summary(photo, faces, _faces.correct_button(photo, faces)),
    ]


def classic(scene: Scene) -> list[Block]:
    original = (photo := scene.tray.shown).original
    faces = keypoints.nose(original.image(), "classic", original.faces())
    picture = _faces.overlay(photo, faces, _faces.COMPARED_SIDE)
    return [blocks.picture(picture, "The classic network's answer"), blocks.text(ABOUT_CLASSIC)]


def close_ups(scene: Scene) -> list[Block | None]:
    return _faces.close_ups(scene.tray.shown, _found(scene))


def training(scene: Scene) -> list[Block]:
    model = keypoints.model_path(scene[DESCRIBED], NOSE_MODEL)
    return [control(scene, DESCRIBED, "Model"), _faces.training_card(model)]


def _scheme(scene: Scene, _: Photo) -> Scheme:
    return Scheme.of_model(scene[MODEL])


def _found(scene: Scene) -> list[Face]:
    photo = scene.tray.shown
    if not keypoints.marks_nose((scheme := _scheme(scene, photo)).template):
        raise InputError("which of this model's points is the nose is unknown")
    return points.nose_tips(points.faces_of(photo, scheme))


TAB = Tab(
    "nose",
    "Nose",
    [
        Panel(result, "stage"),
        Panel(controls, "controls"),
        Panel(classic, "controls"),
        Panel(close_ups, "below"),
        Panel(training, "below", _faces.TRAINING),
    ],
    _faces.downloads(_found),
    _scheme,
    shows_every_face=True,
)
