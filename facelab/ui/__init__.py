"""The Gradio app."""

from facelab.ui.layout import build_app
from facelab.ui.server import serve

__all__ = ["build_app", "serve"]
