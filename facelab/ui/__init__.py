"""The Gradio app."""

from facelab.ui.layout import build_app
from facelab.ui.server import launch

__all__ = ["build_app", "launch"]
