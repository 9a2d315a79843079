"""Several models' answers for one photo, side by side."""

import time
from collections.abc import Callable, Iterable
from typing import Any

import gradio as gr

from facelab.arrays import Image
from facelab.drawing import close_up, draw_faces
from facelab.face import Face, count_in_words

SIDE = 900


def comparison_gallery(job: str, columns: int) -> gr.Gallery:
    return gr.Gallery(
        label="Side by side",
        format="jpeg",
        columns=min(columns, 4),
        object_fit="contain",
        interactive=False,
        buttons=["fullscreen"],
        visible=False,
        elem_id=f"{job}-comparison",
        elem_classes="comparison",
    )


def compared(image: Image, names: Iterable[str], find: Callable[[str], list[Face]]) -> Any:
    """The gallery's update. Each model must be loaded already, or its time would include that."""
    figures = []
    for name in names:
        started = time.perf_counter()
        faces = find(name)
        milliseconds = 1000 * (time.perf_counter() - started)
        one_shape = len(faces) == 1 and faces[0].points is not None
        picture = close_up(image, faces[0], SIDE) if one_shape else draw_faces(image, faces, SIDE)
        figures.append((picture, f"{name}: {count_in_words(faces)}, {milliseconds:.0f} ms"))
    return gr.update(value=figures, visible=True)
