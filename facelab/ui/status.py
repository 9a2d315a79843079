"""The line that says what happened."""

import html
from collections.abc import Sequence

import gradio as gr

MOST_LINES = 50


def status_line(text: str, elem_id: str) -> gr.HTML:
    return gr.HTML(note(text), elem_id=elem_id, elem_classes="status")


def note(text: str) -> str:
    return f'<p role="status">{_sentence(text)}</p>' if text else ""


def problem(text: str) -> str:
    return f'<p role="status" class="problem">{_sentence(text)}</p>'


def _sentence(text: str) -> str:
    starts_with_file = "." in text.split(" ")[0].rstrip(".")
    return html.escape(text if starts_with_file else text[:1].upper() + text[1:])


def listing(lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - MOST_LINES} more"] if len(lines) > MOST_LINES else []
    items = "".join(f"<li>{html.escape(line)}</li>" for line in (*lines[:MOST_LINES], *more))
    return f"<ul>{items}</ul>" if items else ""
