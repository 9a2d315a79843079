"""The Morph tab's settings, and the arguments that they stand for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import gradio as gr

from facelab.core import options
from facelab.core.arrays import Size
from facelab.core.errors import InputError
from facelab.io.video import DEFAULT_FPS, DEFAULT_MAX_SIDE
from facelab.ops.morphing.timeline import EASINGS, FRAMES, REPEATS, timeline
from facelab.ui import bounds

BACKGROUNDS = {
    "Whole frame": None,
    "Face on a colour": "colour",
    "Face on transparency": "transparent",
    "Face in the first photo": "first",
    "Face in the last photo": "last",
}


@dataclass(frozen=True)
class Look:
    size: Size | None
    arguments: dict[str, Any]


def look_controls() -> list[Any]:
    with gr.Row():
        background = gr.Dropdown(list(BACKGROUNDS), label="Show", filterable=False)
        colour = gr.ColorPicker("#ffffff", label="Colour behind the face", visible=False)
    with gr.Row():
        align = gr.Checkbox(True, label="Align the faces")
        match = gr.Checkbox(label="Match skin colours")
    size = gr.Textbox(
        label="Size",
        placeholder=f"Like 1280x720. Automatic, up to {DEFAULT_MAX_SIDE} px",
        max_lines=1,
    )
    background.change(
        lambda choice: gr.update(visible=BACKGROUNDS.get(choice) == "colour"),
        background,
        colour,
        api_visibility="private",
    )
    return [background, colour, align, match, size]


def look_of(values: Sequence[Any]) -> Look:
    choice, colour, align, match, size = values
    background: Any = options.choice("show", choice, BACKGROUNDS)
    if background == "colour":
        # The picker writes fractional levels, which are not a colour to Pillow.
        levels = re.fullmatch(r"rgba?\(([\d.]+),\s*([\d.]+),\s*([\d.]+).*", str(colour))
        background = tuple(round(float(level)) for level in levels.groups()) if levels else colour
    arguments = {"background": background, "align": align, "match_colour": match}
    return Look(bounds.size(size), arguments)


def timing_controls() -> list[Any]:
    with gr.Row():
        frames = gr.Slider(
            2, bounds.TRANSITION_FRAMES, FRAMES.default, step=1, label="Frames a transition"
        )
        fps = gr.Slider(1, 60, DEFAULT_FPS, step=1, label="Frames a second")
    hold = gr.Textbox(
        label="Frames held at each photo",
        placeholder="One number, or one a photo: 30 60",
        max_lines=1,
    )
    with gr.Row():
        easing = gr.Dropdown(list(EASINGS), label="Easing", filterable=False)
        repeat = gr.Dropdown(list(REPEATS), label="Repeat", filterable=False)
    return [frames, fps, hold, easing, repeat]


def timing_of(values: Sequence[Any], photos: int) -> tuple[dict[str, Any], float]:
    """The arguments of `Morph.frames`, and the frame rate."""
    frames, fps, text, easing, repeat = values
    words = re.findall(r"[^\s,;]+", str(text or ""))
    if not all(re.fullmatch(r"\d{1,4}", word) for word in words):
        raise InputError(f"held frames must be whole numbers like 30 60, not {text!r}")
    holds = [int(word) for word in words] or [0]
    timing: dict[str, Any] = {
        "frames": options.whole_number("frames", frames, 2, bounds.TRANSITION_FRAMES),
        "hold": holds[0] if len(holds) == 1 else holds,
        "easing": easing,
        "repeat": repeat,
    }
    bounds.check_frames(len(timeline(photos, **timing)))
    return timing, options.number("frames a second", fps, 1, 60)
