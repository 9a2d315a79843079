"""The 68 landmarks tab."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr

import facelab
from facelab.core import options
from facelab.core.arrays import Image
from facelab.core.errors import FacelabError
from facelab.core.face import Face
from facelab.models.keypoints.model import load
from facelab.ui.comparison import comparison_gallery, side_by_side, timed
from facelab.ui.face_panel import PANEL_HEIGHT, FacePanel, Updates
from facelab.ui.model_notes import model_notes
from facelab.ui.photos import ASTRONAUT, CAMERAMAN, HOPPER, Upload, photo_input, read_upload

DOWNLOADS = {".png": "Picture (PNG)", ".json": "JSON", ".csv": "CSV", ".pts": "Face 1 (.pts)"}


def build(models: Mapping[str, Path]) -> tuple[gr.Image, gr.Button]:
    """Returns the photo, and the button that offers the editor.

    A visitor chooses among `models` by name, and never gives a path.
    """
    with gr.Row(elem_classes="result-first"):
        with gr.Column():
            photo = photo_input("Photo", "landmarks-photo", PANEL_HEIGHT)
            gr.Examples([HOPPER, ASTRONAUT, CAMERAMAN], photo, elem_id="landmarks-examples")
            model = gr.Radio(
                list(models),
                value=next(iter(models)),
                label="Model",
                info="resnet18 and imm58 are the classic course networks; imm58 has 58 points.",
                elem_id="landmarks-model",
            )
            compare = gr.Checkbox(label="Compare all models side by side")
        with gr.Column():
            panel = FacePanel("landmarks", DOWNLOADS)
            correct = gr.Button("Correct the points in the editor", size="md", visible=False)
    gallery = comparison_gallery("landmarks", len(models))
    model_notes("landmarks", models, model)

    def offer_editor(_: Image, faces: list[Face]) -> Updates:
        urgency = "primary" if any(face.fits_poorly for face in faces) else "secondary"
        return {correct: gr.update(visible=bool(faces), variant=urgency)}

    def show(upload: Upload | None, name: str) -> Iterator[Updates]:
        yield from panel.show(
            upload,
            lambda image: facelab.landmarks(image, options.choice("model", name, models)),
            offer_editor,
            {correct: gr.update(visible=False)},
        )

    def comparison(upload: Upload | None, wanted: bool) -> Any:
        try:
            if upload and wanted and (faces := facelab.detect(image := read_upload(upload, ""))):
                for path in models.values():
                    load(path)
                jobs = {n: partial(facelab.landmarks, image, p, faces) for n, p in models.items()}
                return side_by_side(image, {name: timed(job) for name, job in jobs.items()})
        except FacelabError:
            pass  # The panel reports it.
        return gr.update(value=None, visible=False)

    gr.on(
        [photo.change, model.change],
        show,
        [photo, model],
        [*panel.outputs, correct],
        preprocess=False,
        trigger_mode="always_last",
        show_progress_on=panel.overlay,
        api_visibility="private",
    )
    gr.on(
        [photo.change, compare.change],
        comparison,
        [photo, compare],
        gallery,
        preprocess=False,
        trigger_mode="always_last",
        api_visibility="private",
    )
    return photo, correct
