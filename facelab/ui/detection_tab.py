"""The Face detection tab."""

from collections.abc import Iterator

import gradio as gr

import facelab
from facelab.detection.cnn import DEFAULT_THRESHOLD
from facelab.ui.face_panel import PANEL_HEIGHT, FacePanel, Updates
from facelab.ui.photos import ASTRONAUT, CAMERAMAN, HOPPER, Upload, photo_input


def build() -> None:
    with gr.Row():
        with gr.Column():
            photo = photo_input("Photo", "faces-photo", PANEL_HEIGHT)
            gr.Examples([ASTRONAUT, HOPPER, CAMERAMAN], photo, elem_id="faces-examples")
            threshold = gr.Slider(
                0.05,
                0.95,
                DEFAULT_THRESHOLD,
                step=0.01,
                label="Threshold",
                info="Lower finds more faces, and more things that aren't faces.",
            )
        with gr.Column():
            panel = FacePanel("faces", {".png": "Picture (PNG)", ".json": "JSON", ".csv": "CSV"})

    def detect(upload: Upload | None, least_score: float) -> Iterator[Updates]:
        yield from panel.show(upload, lambda image: facelab.detect(image, threshold=least_score))

    gr.on(
        [photo.change, threshold.change],
        detect,
        [photo, threshold],
        panel.outputs,
        preprocess=False,
        trigger_mode="always_last",
        show_progress_on=panel.overlay,
    )
