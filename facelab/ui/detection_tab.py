"""The Face detection tab."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import gradio as gr

import facelab
from facelab.core import options
from facelab.core.arrays import Image
from facelab.core.errors import FacelabError
from facelab.core.face import Face
from facelab.models import checkpoint
from facelab.models.detection import MODELS, detector_path, hog, load_detector, sliding_window
from facelab.models.detection.heat_map import heat_map
from facelab.models.detection.search import DEFAULT_THRESHOLD
from facelab.ui import bounds
from facelab.ui.comparison import Answer, comparison_gallery, side_by_side, timed
from facelab.ui.face_panel import PANEL_HEIGHT, PREVIEW_SIDE, FacePanel, Updates, overlay_image
from facelab.ui.model_notes import model_notes
from facelab.ui.photos import ASTRONAUT, CAMERAMAN, HOPPER, Upload, photo_input, read_upload

LEAST_THRESHOLD = 0.05
AUTOMATIC = 0  # The size slider's value for the detector's own default.


@dataclass(frozen=True)
class Search:
    """Every face down to the slider's lowest threshold, so that moving it only filters."""

    subject: tuple[str, float | None, bool | None]  # The upload's path, `min_face` and `turned`.
    found: dict[str, Answer]


def build() -> None:
    with gr.Row(elem_classes="result-first"):
        with gr.Column():
            photo = photo_input("Photo", "faces-photo", PANEL_HEIGHT)
            gr.Examples([ASTRONAUT, HOPPER, CAMERAMAN], photo, elem_id="faces-examples")
            model = gr.Radio(
                list(MODELS),
                value="cnn",
                label="Detector",
                info="The HOG detectors are the classic sliding window, for frontal faces.",
                elem_id="faces-model",
            )
            compare = gr.Checkbox(label="Compare all three side by side")
            turned = gr.Checkbox(label="Always look for sideways and upside-down faces")
            threshold = gr.Slider(
                LEAST_THRESHOLD,
                0.95,
                DEFAULT_THRESHOLD,
                step=0.01,
                label="Threshold",
                info="Lower finds more faces, and more things that aren't faces.",
            )
            size = gr.Slider(
                AUTOMATIC,
                400,
                AUTOMATIC,
                step=4,
                label="Smallest face",
                info="Its height in pixels; 0 is automatic. Larger is faster.",
            )
        with gr.Column():
            panel = FacePanel("faces", {".png": "Picture (PNG)", ".json": "JSON", ".csv": "CSV"})
    gallery = comparison_gallery("faces", len(MODELS))
    _build_insights(photo, model, size)
    model_notes("faces", {name: detector_path(name) for name in MODELS}, model)
    memory = gr.State()

    def show(
        upload: Upload | None,
        name: str,
        comparing: bool,
        any_turn: bool,
        least_score: float,
        least_size: float,
        earlier: Search | None,
    ) -> Iterator[Updates]:
        subject = (
            str(upload and upload.get("path")),
            bounds.min_face(least_size),
            any_turn or None,
        )
        search = earlier if earlier and earlier.subject == subject else Search(subject, {})

        def answer(image: Image, detector: str) -> Answer:
            least = options.number("threshold", least_score, LEAST_THRESHOLD, 1)
            load_detector(detector)
            if detector not in search.found:
                job = partial(facelab.detect, image, detector, LEAST_THRESHOLD, *subject[1:])
                search.found[detector] = timed(job)
            faces, seconds = search.found[detector]
            return [face for face in faces if face.score >= least], seconds

        def more(image: Image, _: list[Face]) -> Updates:
            answers = {detector: answer(image, detector) for detector in MODELS if comparing}
            return {memory: search, gallery: side_by_side(image, answers)}

        hidden = {gallery: gr.update(value=None, visible=False)}
        yield from panel.show(upload, lambda image: answer(image, name)[0], more, hidden)

    gr.on(
        [control.change for control in (photo, model, compare, turned, threshold, size)],
        show,
        [photo, model, compare, turned, threshold, size, memory],
        [*panel.outputs, gallery, memory],
        preprocess=False,
        trigger_mode="always_last",
        show_progress_on=panel.overlay,
        api_visibility="private",
    )


def _build_insights(photo: gr.Image, model: gr.Radio, size: gr.Slider) -> None:
    with gr.Accordion("What the detectors see", open=False) as fold:
        with gr.Row():
            heat = overlay_image("Score heat map: bright is face-like", "faces-heat")
            template = overlay_image("The SVM's template, as HOG glyphs", "faces-template")
        curves = overlay_image("Precision and recall on the test sets", "faces-curves")
    is_open = gr.Checkbox(visible="hidden")
    fold.expand(None, None, is_open, js="() => true")
    fold.collapse(None, None, is_open, js="() => false")

    def insights(wanted: bool, upload: Upload | None, name: str, least_size: float) -> Any:
        if not wanted:
            return gr.skip()
        painted = None
        with suppress(FacelabError):  # The panel reports it.
            if upload:
                image, min_face = read_upload(upload, ""), bounds.min_face(least_size)
                painted = heat_map(load_detector(name), image, min_face, PREVIEW_SIDE)
        return painted, *_template_and_curves()

    gr.on(
        [is_open.change, photo.change, model.change, size.change],
        insights,
        [is_open, photo, model, size],
        [heat, template, curves],
        preprocess=False,
        trigger_mode="always_last",
        show_progress_on=heat,
        api_visibility="private",
    )


@cache
def _template_and_curves() -> tuple[Image, Image]:
    from facelab.viz import plots  # matplotlib is slow to import, and the app starts without it.

    panels: dict[str, dict[str, plots.Curve]] = {}
    for name in MODELS:
        for title, curve in checkpoint.read_record(detector_path(name))["precision_recall"].items():
            panels.setdefault(title, {})[name] = curve
    glyphs = hog.glyphs(sliding_window.load(detector_path("hog-svm")).template)
    return glyphs, plots.precision_recall(panels)
