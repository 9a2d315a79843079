"""The 68 landmarks tab."""

from collections.abc import Iterator

import gradio as gr

import facelab
from facelab.ui.face_panel import PANEL_HEIGHT, FacePanel, Updates
from facelab.ui.photos import ASTRONAUT, CAMERAMAN, HOPPER, Upload, photo_input

DOWNLOADS = {".png": "Picture (PNG)", ".json": "JSON", ".csv": "CSV", ".pts": "Face 1 (.pts)"}


def build() -> None:
    with gr.Row():
        with gr.Column():
            photo = photo_input("Photo", "landmarks-photo", PANEL_HEIGHT)
            gr.Examples([HOPPER, ASTRONAUT, CAMERAMAN], photo, elem_id="landmarks-examples")
        with gr.Column():
            panel = FacePanel("landmarks", DOWNLOADS)

    def landmarks(upload: Upload | None) -> Iterator[Updates]:
        yield from panel.show(upload, facelab.landmarks)

    photo.change(landmarks, photo, panel.outputs, preprocess=False, show_progress_on=panel.overlay)
