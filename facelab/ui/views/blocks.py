"""The things that a panel shows. The page sets every text as text."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from facelab.core.geometry import shrunk
from facelab.core.portrait import Picture
from facelab.core.template import Template
from facelab.io.images import with_alpha_kept
from facelab.ui.views.scene import Block, Scene
from facelab.ui.workspace.tray import Photo
from facelab.viz.drawing import line_colour
from facelab.viz.model_card import encoded

MOST_LINES = 50


def data_uri(picture: Picture, side: int | None = None) -> str:
    """Its pixels come with the answer, which spares a request. JPEG is quicker than PNG."""
    image = with_alpha_kept(picture)
    kind = "png" if image.shape[2] == 4 else "jpeg"
    return f"data:image/{kind};base64,{encoded(shrunk(image, side) if side else image, f'.{kind}')}"


def picture(image: Picture, caption: str = "", side: int | None = None) -> Block:
    return {"kind": "picture", "source": data_uri(image, side), "caption": caption}


def video(scene: Scene, file: Path, caption: str = "") -> Block:
    return {"kind": "video", "address": scene.workspace.address(file), "caption": caption}


def tile(image: Picture, caption: str, side: int | None = None, **click: Any) -> Block:
    """With `set`, a click gives controls those values."""
    return {"source": data_uri(image, side), "caption": caption, **click}


def gallery(title: str, tiles: Iterable[Block], size: str = "small") -> Block | None:
    shown = list(tiles)
    return {"kind": "gallery", "title": title, "tiles": shown, "size": size} if shown else None


def status(text: str, problem: bool = False) -> Block:
    return {"kind": "status", "text": sentence(text), "problem": problem}


def text(words: str) -> Block:
    return {"kind": "text", "text": words}


def listing(lines: Sequence[str]) -> Block | None:
    more = [f"and {len(lines) - MOST_LINES} more"] if len(lines) > MOST_LINES else []
    return {"kind": "list", "lines": [*lines[:MOST_LINES], *more]} if lines else None


def table(rows: Sequence[Sequence[str]]) -> Block:
    return {"kind": "table", "rows": rows}


def card(html: str) -> Block:
    """Only for HTML that holds nothing from a visitor."""
    return {"kind": "card", "html": html}


def buttons(*entries: Block | None) -> Block:
    return {"kind": "buttons", "buttons": [entry for entry in entries if entry]}


def action(label: str, name: str, primary: bool = False) -> Block:
    return {"label": label, "action": name, "primary": primary}


def setter(label: str, values: dict[str, Any], primary: bool = False) -> Block:
    return {"label": label, "set": values, "primary": primary}


def editing(photo: Photo, face: int | None = None) -> dict[str, Any]:
    """The values that open the editor on a face: by default, the photo's chosen one."""
    return {"editor.photo": photo.id, "editor.face": face}


def correct_button(photo: Photo, face: int | None = None, urgent: bool = False) -> Block:
    return setter("Correct the points", editing(photo, face), urgent)


def fold(title: str, blocks: Iterable[Block | None]) -> Block:
    return {"kind": "fold", "title": title, "blocks": [block for block in blocks if block]}


def outlines(template: Template) -> list[dict[str, Any]]:
    return [{"colour": line_colour(name), "points": own} for name, own in template.lines.items()]


def sentence(words: str) -> str:
    starts_with_file = "." in words.split(" ")[0].rstrip(".")
    words = words if starts_with_file else words[:1].upper() + words[1:]
    return words if words.endswith((".", "?", "…")) else f"{words}."
