"""The Nose tab."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import gradio as gr

import facelab
from facelab.core import options
from facelab.core.arrays import Image
from facelab.core.face import Face
from facelab.models.keypoints import NOSE_MODEL, model_path
from facelab.ui.face_panel import PANEL_HEIGHT, PREVIEW_SIDE, FacePanel, Updates, overlay_image
from facelab.ui.model_notes import model_notes
from facelab.ui.photos import ASTRONAUT, CAMERAMAN, HOPPER, Upload, photo_input

ABOUT_CLASSIC = (
    "The classic network sees the face in 80×60 grey pixels, and has only met studio portraits "
    "of 28 people. Their labels mark the base of the nose, so it aims just below the tip."
)


def build(models: Mapping[str, Path]) -> None:
    with gr.Row(elem_classes="result-first"):
        with gr.Column():
            photo = photo_input("Photo", "nose-photo", PANEL_HEIGHT)
            gr.Examples([HOPPER, ASTRONAUT, CAMERAMAN], photo, elem_id="nose-examples")
            model = gr.Radio(list(models), value=next(iter(models)), label="Model")
        with gr.Column():
            panel = FacePanel("nose", {".png": "PNG", ".json": "JSON", ".csv": "CSV"})
        with gr.Column():
            classic = overlay_image("Classic network", "nose-classic")
            gr.Markdown(ABOUT_CLASSIC)
    model_notes("nose", {"classic": model_path("classic", NOSE_MODEL), **models})

    def beside(image: Image, faces: list[Face]) -> Updates:
        answer = facelab.nose(image, "classic", faces)
        return {classic: facelab.draw_faces(image, answer, PREVIEW_SIDE)}

    def show(upload: Upload | None, name: str) -> Iterator[Updates]:
        yield from panel.show(
            upload,
            lambda image: facelab.nose(image, options.choice("model", name, models)),
            beside,
            {classic: None},
        )

    gr.on(
        [photo.change, model.change],
        show,
        [photo, model],
        [*panel.outputs, classic],
        preprocess=False,
        trigger_mode="always_last",
        show_progress_on=panel.overlay,
        api_visibility="private",
    )
