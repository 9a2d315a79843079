"""The page and its tabs."""

from collections.abc import Sequence
from pathlib import Path

import gradio as gr

from facelab.keypoints import MODELS, model_path
from facelab.keypoints.model import load
from facelab.schemes import NOSE_POINT
from facelab.ui import (
    batch_tab,
    detection_tab,
    landmarks_tab,
    nose_tab,
    pca_tab,
    populations,
    transform_tab,
)
from facelab.ui.server import DELETE_CACHE, MAX_QUEUE
from facelab.ui.studio import tab as morph_tab


def build_app(own_models: Sequence[Path] = ()) -> gr.Blocks:
    """`own_models` are keypoint checkpoints to offer beside the shipped ones."""
    landmark_models = {name: model_path(name) for name in MODELS}
    nose_models = dict(landmark_models)
    for number, path in enumerate(own_models, 1):
        name = f"{path.stem} ({number})" if path.stem in landmark_models else path.stem
        landmark_models[name] = path
        if load(model_path(path)).point_count in NOSE_POINT:
            nose_models[name] = path
    with gr.Blocks(title="facelab", analytics_enabled=False, delete_cache=DELETE_CACHE) as app:
        gr.Markdown("# facelab\nFind faces and their landmarks; morph, average and analyse them.")
        shared = populations.Shared()
        with gr.Tab("Face detection"):
            detection_tab.build()
        with gr.Tab("Nose"):
            nose_tab.build(nose_models)
        with gr.Tab("68 landmarks"):
            landmarks_tab.build(landmark_models)
        with gr.Tab("Morph"):
            morph_tab.build()
        with gr.Tab("Average and transform") as tab:
            transform_tab.build(tab, shared)
        with gr.Tab("PCA") as tab:
            pca_tab.build(tab, shared)
        with gr.Tab("Batch"):
            batch_tab.build()
    return app.queue(max_size=MAX_QUEUE)
