"""The fold-out that says how a model was trained."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import gradio as gr

from facelab.core import options
from facelab.core.errors import FacelabError
from facelab.models import checkpoint
from facelab.ui.status import problem
from facelab.viz import model_card


def model_notes(job: str, models: Mapping[str, Path], choice: gr.Radio | None = None) -> None:
    """Describe the model that `choice` names. Without one, the fold-out offers its own choice."""
    with gr.Accordion("How this model was trained", open=False) as fold:
        if choice is None:
            choice = gr.Radio(list(models), value=next(iter(models)), container=False)
        card = gr.HTML(elem_id=f"{job}-training", elem_classes="card")

    def describe(name: str) -> str:
        try:
            path = options.choice("model", name, models)
            return _card(path, checkpoint.modified(path))
        except FacelabError as error:
            return problem(f"{error}.")

    triggers = [fold.expand, choice.change]
    gr.on(triggers, describe, choice, card, trigger_mode="always_last", api_visibility="private")


@lru_cache(maxsize=16)
def _card(path: Path, _modified: int) -> str:
    return model_card.describe(checkpoint.read_record(path))
