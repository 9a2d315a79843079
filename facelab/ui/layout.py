"""The page and its tabs."""

import gradio as gr

from facelab.ui import detection_tab, landmarks_tab, morph_tab
from facelab.ui.server import DELETE_CACHE, MAX_QUEUE

TABS = {
    "Face detection": detection_tab.build,
    "68 landmarks": landmarks_tab.build,
    "Morph": morph_tab.build,
}


def build_app() -> gr.Blocks:
    with gr.Blocks(title="facelab", analytics_enabled=False, delete_cache=DELETE_CACHE) as app:
        gr.Markdown("# facelab\nFind faces, place 68 landmarks, and morph one face into another.")
        for title, build in TABS.items():
            with gr.Tab(title):
                build()
    return app.queue(max_size=MAX_QUEUE)
