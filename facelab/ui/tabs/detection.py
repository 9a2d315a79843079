"""The Face detection tab."""

from dataclasses import replace
from functools import cache

from facelab.core import options
from facelab.core.arrays import Image
from facelab.core.face import Face
from facelab.jobs.detect import HOSTED_LEAST_FACE
from facelab.models import checkpoint, detection, segmentation
from facelab.models.detection import DETECTOR, MIN_FACE, MODELS, TURNED, hog, sliding_window
from facelab.models.detection.heat_map import heat_map
from facelab.ui.tabs import _faces, _parts
from facelab.ui.views import blocks
from facelab.ui.views.controls import control
from facelab.ui.views.scene import Block, Panel, Scene, Tab, menu
from facelab.ui.workspace.originals import Search

LEAST_THRESHOLD = 0.05  # The search goes down to it, so that the slider only filters.
THRESHOLD = replace(detection.THRESHOLD, hosted=(LEAST_THRESHOLD, 1))
BOXES, PARTS = "Boxes", "The person's parts"
VIEW = menu("view", [BOXES, PARTS])
COMPARE = options.Flag("compare", False, "")


def controls(scene: Scene) -> list[Block]:
    if scene[VIEW] == PARTS:
        return [control(scene, VIEW, "Show"), *_parts.controls(scene)]
    about = "The HOG detectors are the classic sliding window, for frontal faces."
    return [
        control(scene, VIEW, "Show"),
        control(scene, replace(DETECTOR, help=about), "Detector"),
        control(scene, THRESHOLD),
        control(scene, MIN_FACE, "Smallest face"),
        control(scene, TURNED, "Turned faces"),
        control(scene, COMPARE, "Compare all three side by side"),
    ]


def result(scene: Scene) -> list[Block | None]:
    if scene[VIEW] == PARTS:
        return _parts.result(scene)
    photo, faces = scene.tray.shown, _found(scene)
    lines = _faces.summary(photo, faces)
    best = max((face.score for face in _search(scene, scene[DETECTOR])[0]), default=0)
    if not faces and best >= THRESHOLD.default:
        cause = f"No face reaches the threshold of {scene[THRESHOLD]:g}; the best scores {best:.2f}"
        lines = [blocks.status(cause, problem=True)]
    return [blocks.picture(_faces.overlay(photo, faces)), *lines]


def close_ups(scene: Scene) -> list[Block | None]:
    return _faces.close_ups(scene.tray.shown, _found(scene))


def comparison(scene: Scene) -> list[Block | None]:
    answers = {
        name: _filtered(scene, name) for name in MODELS if scene[COMPARE] and scene[VIEW] == BOXES
    }
    return [_faces.side_by_side(scene.tray.shown, answers)]


def insights(scene: Scene) -> list[Block | None]:
    detector, image = detection.load_detector(scene[DETECTOR]), scene.tray.shown.original.image()
    heat = heat_map(detector, image, _min_face(scene), _faces.PREVIEW_SIDE)
    glyphs, curves = _template_and_curves()
    tiles = [
        blocks.tile(heat, "Score heat map: bright is face-like"),
        blocks.tile(glyphs, "The SVM's template, as HOG glyphs"),
    ]
    return [blocks.gallery("", tiles, "large"), blocks.picture(curves, "On the test sets")]


def training(scene: Scene) -> list[Block]:
    if scene[VIEW] == PARTS:
        return [_faces.training_card(checkpoint.locate(f"{segmentation.CHECKPOINT}.onnx"))]
    return [_faces.training_card(detection.detector_path(scene[DETECTOR]))]


def _min_face(scene: Scene) -> float | None:
    return scene[MIN_FACE] and max(scene[MIN_FACE], HOSTED_LEAST_FACE)


def _search(scene: Scene, detector: str) -> Search:
    return scene.tray.shown.original.search(
        detector, threshold=LEAST_THRESHOLD, min_face=_min_face(scene), turned=scene[TURNED]
    )


def _filtered(scene: Scene, detector: str) -> Search:
    (faces, seconds), least = _search(scene, detector), scene[THRESHOLD]
    return [face for face in faces if face.score >= least], seconds


def _found(scene: Scene) -> list[Face]:
    return _filtered(scene, scene[DETECTOR])[0]


@cache
def _template_and_curves() -> tuple[Image, Image]:
    from facelab.viz import plots  # matplotlib is slow to import, and the app starts without it.

    panels: dict[str, dict[str, plots.Curve]] = {}
    for name in MODELS:
        record = checkpoint.read_record(detection.detector_path(name))
        for title, curve in record["precision_recall"].items():
            panels.setdefault(title, {})[name] = curve
    glyphs = hog.glyphs(sliding_window.load(detection.detector_path("hog-svm")).template)
    return glyphs, plots.precision_recall(panels)


TAB = Tab(
    "faces",
    "Face detection",
    [
        Panel(result, "stage"),
        Panel(controls, "controls"),
        Panel(comparison, "below"),
        Panel(close_ups, "below"),
        Panel(insights, "below", "What the detectors see"),
        Panel(training, "below", _faces.TRAINING),
    ],
    _faces.downloads(_found) | {"parts": _parts.download},
    shows_every_face=True,
)
