"""The page and its tabs."""

from functools import cache
from pathlib import Path

import gradio as gr

from facelab.models.keypoints import MODELS, marks_nose, model_path
from facelab.models.keypoints.model import load
from facelab.ui import (
    batch_tab,
    detection_tab,
    endpoints,
    landmarks_tab,
    nose_tab,
    pca_tab,
    populations,
    storage,
    transform_tab,
    video_tab,
)
from facelab.ui.server import Lab
from facelab.ui.studio import tab as morph_tab


@cache
def build_app(*own_models: Path) -> Lab:
    """`own_models` are keypoint checkpoints to offer beside the shipped ones."""
    landmark_models = {name: model_path(name) for name in MODELS}
    nose_models = dict(landmark_models)
    for number, path in enumerate(own_models, 1):
        name = f"{path.stem} ({number})" if path.stem in landmark_models else path.stem
        landmark_models[name] = path
        if marks_nose(load(model_path(path)).template):
            nose_models[name] = path
    with Lab() as app:
        gr.Markdown("# facelab\nFind faces and their landmarks; morph, average and analyse them.")
        shared = populations.Shared()
        with gr.Tabs(overflow_behavior="wrap") as tabs:
            with gr.Tab("Face detection"):
                detection_tab.build()
            with gr.Tab("Nose"):
                nose_tab.build(nose_models)
            with gr.Tab("68 landmarks"):
                photo, correct = landmarks_tab.build(landmark_models)
            with gr.Tab("Video"):
                video_tab.build()
            with gr.Tab("Morph", id="morph"):
                first_photo, editor = morph_tab.build()
            with gr.Tab("Average and transform") as tab:
                transform_tab.build(tab, shared)
            with gr.Tab("PCA") as tab:
                pca_tab.build(tab, shared)
            with gr.Tab("Batch"):
                batch_tab.build()
        correct.click(
            lambda: (gr.Tabs(selected="morph"), gr.Accordion(open=True)),
            None,
            [tabs, editor],
            api_visibility="private",
        ).then(None, photo, first_photo, js=morph_tab.SHOW_IN_EDITOR)
        endpoints.build()
    storage.keep_examples()
    return app
