"""The point editor and the strip of photos: two HTML components, and what they are sent."""

from html import escape
from pathlib import Path
from typing import Any

import gradio as gr
import numpy as np

from facelab.core.geometry import shrunk
from facelab.core.template import Template
from facelab.ui.photos import data_uri
from facelab.ui.studio.project import THUMBNAIL_SIDE, Project

_FOLDER = Path(__file__).parent
_STRIP_SCRIPT = """element.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button) trigger("select", JSON.parse(button.dataset.request));
});"""


def point_editor() -> gr.HTML:
    return gr.HTML(
        html_template="<div class='editor'></div>",
        js_on_load=(_FOLDER / "editor.js").read_text(encoding="utf-8"),
        apply_default_css=False,
        elem_id="morph-editor",
    )


def editor_value(project: Project) -> dict[str, Any]:
    photos = project.photos.values() if not project.problem else []
    return {
        "revision": project.revision,
        "origins": project.origins,
        "lines": next(
            (list(Template.guess(np.asarray(p.original)).lines.values()) for p in photos), []
        ),
        "photos": [
            {
                "label": photo.label,
                "url": data_uri(photo.preview),
                "size": photo.size,
                "points": project.shown_points(photo).tolist(),
                "original": np.asarray(photo.original)[: project.original_count].tolist(),
            }
            for photo in photos
        ],
    }


def photo_strip() -> gr.HTML:
    return gr.HTML(js_on_load=_STRIP_SCRIPT, apply_default_css=False, elem_id="morph-strip")


def strip_value(project: Project) -> str:
    """A card for each photo, with buttons that move it and that pick its face."""
    cards = []
    for place, photo in enumerate(project.photos.values()):
        label = escape(photo.label)
        faces = "".join(
            _button(
                f'"place": {place}, "face": {number}',
                f"Face {number + 1} of {label}",
                f'<img alt="" src="{data_uri(thumbnail)}">',
                f'aria-pressed="{str(number == (photo.face or 0)).lower()}"',
            )
            for number, thumbnail in enumerate([] if photo.point_file else photo.thumbnails)
        )
        faces = faces or f'<img alt="" src="{data_uri(shrunk(photo.preview, THUMBNAIL_SIDE))}">'
        earlier, later = (
            _button(
                f'"place": {place}, "by": {by}',
                f"Move {label} {word}",
                arrow,
                "" if 0 <= place + by < len(project.photos) else "disabled",
            )
            for by, word, arrow in ((-1, "earlier", "←"), (1, "later", "→"))
        )
        cards.append(f"<li><div>{faces}</div><p>{earlier}<span>{label}</span>{later}</p></li>")
    return f"<ol class='strip'>{''.join(cards)}</ol>" if cards else ""


def _button(request: str, name: str, content: str, state: str) -> str:
    return (
        f"""<button data-request='{{{request}}}' aria-label="{name}" {state}>{content}</button>"""
    )
