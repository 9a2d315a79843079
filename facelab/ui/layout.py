"""The page: the tray, and the tabs beside it."""

from functools import cache
from pathlib import Path

import gradio as gr

from facelab.ui import endpoints, models
from facelab.ui.server.internals import Lab, mount
from facelab.ui.server.routes import Routes
from facelab.ui.tabs import TABS


@cache
def build_app(*own_models: Path) -> Lab:
    """`own_models` are keypoint checkpoints to offer beside the shipped ones."""
    offered = models.named(own_models)
    with Lab(Routes(TABS, offered).all()) as app:
        mount("header")
        with gr.Row(elem_id="lab-body"):
            mount("tray")
            with gr.Tabs(overflow_behavior="wrap", elem_id="lab-tabs"):
                for tab in TABS:
                    with gr.Tab(tab.title):
                        mount("tab", tab.description())
        endpoints.build(offered)
    return app
