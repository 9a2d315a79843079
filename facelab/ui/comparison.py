"""Several models' answers for one photo, side by side."""

import time
from collections.abc import Callable, Mapping
from typing import Any

import gradio as gr

from facelab.core.arrays import Image
from facelab.core.face import Face, count_in_words
from facelab.viz.drawing import close_up, draw_faces

SIDE = 900

Answer = tuple[list[Face], float]  # With the seconds that it took.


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


def timed(find: Callable[[], list[Face]]) -> Answer:
    """The model must be loaded already, or its time would include that."""
    started = time.perf_counter()
    return find(), time.perf_counter() - started


def side_by_side(image: Image, answers: Mapping[str, Answer]) -> Any:
    """The gallery's update."""
    figures = []
    for name, (faces, seconds) in answers.items():
        one_shape = len(faces) == 1 and faces[0].points is not None
        picture = close_up(image, faces[0], SIDE) if one_shape else draw_faces(image, faces, SIDE)
        figures.append((picture, f"{name}: {count_in_words(faces)}, {1000 * seconds:.0f} ms"))
    return gr.update(value=figures, visible=bool(figures))
