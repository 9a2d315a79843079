"""The line that says what happened."""

import html

import gradio as gr


def status_line(text: str, elem_id: str) -> gr.HTML:
    return gr.HTML(note(text), elem_id=elem_id, elem_classes="status")


def note(text: str) -> str:
    return f'<p role="status">{html.escape(text)}</p>'


def problem(text: str) -> str:
    return f'<p role="status" class="problem">{html.escape(text[:1].upper() + text[1:])}</p>'
