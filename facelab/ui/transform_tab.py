"""The Average and transform tab."""

from pathlib import Path
from typing import Any

import gradio as gr

import facelab
from facelab.core import options
from facelab.core.arrays import Image
from facelab.core.errors import FacelabError, InputError
from facelab.io import archives
from facelab.ui.populations import Scene, SceneControls, Shared, required
from facelab.ui.widgets import LIVE, PRIVATE, export_button, live_picture, shown

EVERYONE = "Everyone"
MEAN, CARICATURE, SHIFT = "Mean face", "Caricature", "Shift between groups"
TO_MEAN, FROM_MEAN = "Face in the mean's shape", "Mean in the face's shape"
MOST_MEANS = 16
# The mean face ignores the photo, which would then seem to do nothing. This reads and clicks at
# once: Gradio sets an event's output later, over any choice that the visitor has made meanwhile.
_LEAVE_THE_MEAN = f"""(photo) => {{
  const choice = (job) => document.querySelector(`#transform-job input[value="${{job}}"]`);
  if (photo && choice({MEAN!r}).checked) choice({CARICATURE!r}).click();
}}"""


def build(tab: gr.Tab, shared: Shared) -> None:
    with gr.Row():
        with gr.Column():
            controls = SceneControls("transform", tab, shared)
        with gr.Column():
            job = gr.Radio(
                [MEAN, CARICATURE, SHIFT, TO_MEAN, FROM_MEAN],
                value=MEAN,
                container=False,
                elem_id="transform-job",
            )
            result = live_picture("transform-result")
            group = gr.Dropdown([EVERYONE], label="Mean of", filterable=False)
            strength = gr.Slider(
                -1,
                2,
                0.6,
                step=0.05,
                label="Strength",
                info="0 is the photo, and -1 has the mean's shape.",
                visible=False,
            )
            with gr.Column(visible=False) as shifting:
                with gr.Row():
                    source, target = (
                        gr.Dropdown([], label=word, filterable=False) for word in ("From", "To")
                    )
                with gr.Row():
                    shape, texture = (
                        gr.Slider(-2, 2, 1, step=0.05, label=word) for word in ("Shape", "Texture")
                    )
                steps = gr.Slider(2, 51, 11, step=1, label="Steps in a continuum")
                shift = [source, target, shape, texture]
                export_button(
                    "Continuum (zip)",
                    "transform-steps",
                    _continuum,
                    [controls.scene, steps, *shift],
                )
            settings: list[Any] = [job, group, strength, *shift]
            export_button("Picture (PNG)", "transform-file", _save, [controls.scene, *settings])
    means = gr.Gallery(
        label="Mean faces",
        format="png",
        columns=5,
        fit_columns=False,
        interactive=False,
        buttons=["download", "fullscreen"],
        elem_id="transform-means",
    )

    job.change(
        lambda name: [
            gr.update(visible=show) for show in (name != SHIFT, name == CARICATURE, name == SHIFT)
        ],
        job,
        [group, strength, shifting],
        **PRIVATE,
    )
    controls.photo.change(None, controls.photo, None, js=_LEAVE_THE_MEAN)
    described = gr.State()  # The population that the groups and means on the page belong to.
    live = (_live, [controls.scene, *settings], result)
    controls.ready.change(
        _describe,
        [controls.scene, described],
        [described, group, source, target, means],
        show_progress="hidden",
        **PRIVATE,
    ).then(*live, preprocess=False, **LIVE)
    gr.on([control.change for control in settings], *live, preprocess=False, **LIVE)


def _describe(scene: Scene | None, described: int | None) -> Any:
    if scene is None or id(scene.population) == described:
        return gr.skip()
    population, names = scene.population, list(scene.population.groups)
    usual = [pair for pair in (("neutral", "smiling"), ("male", "female")) if {*pair} <= {*names}]
    ends = usual[0] if usual else [*names, None, None][:2]
    means = [(population.mean(), f"{EVERYONE} ({len(population)})")]
    means += [
        (population.mean(n), f"{n} ({population.groups[n].members.sum()})")
        for n in names[:MOST_MEANS]
    ]
    choices = [gr.update(choices=names, value=end) for end in ends]
    return id(population), gr.update(choices=[EVERYONE, *names], value=EVERYONE), *choices, means


def _result(
    scene: Scene, full_size: bool, job: str, group: str, strength: float, *shift: Any
) -> Image:
    population, chosen = scene.population, None if group == EVERYONE else group
    if job == MEAN:
        return population.mean(chosen)
    image, points = scene.photo(full_size or job == TO_MEAN)
    if job == SHIFT:
        source, target, shape, texture = shift
        if len(population.groups) < 2:
            raise InputError("a shift needs a population with two groups")
        return population.transform(image, source, target, shape, texture, points)
    if job == CARICATURE:
        return population.caricature(image, strength, chosen, points)
    warps = {TO_MEAN: population.to_mean_shape, FROM_MEAN: population.mean_in_shape_of}
    return options.choice("job", job, warps)(image, chosen, points)


def _live(scene: Scene | None, *settings: Any) -> str:
    try:
        return shown(_result(required(scene), False, *settings))
    except FacelabError as error:
        return shown(None, f"{error}.")


def _save(folder: Path, scene: Scene | None, *settings: Any) -> Path:
    facelab.write_image(path := folder / "face.png", _result(required(scene), True, *settings))
    return path


def _continuum(
    folder: Path,
    scene: Scene | None,
    steps: int,
    source: str,
    target: str,
    shape: float,
    texture: float,
) -> Path:
    image, points = required(scene).photo(full_size=True)
    steps = options.whole_number("steps", steps, 2, 51)
    pictures = required(scene).population.continuum(
        image, source, target, shape, texture, points, steps=steps
    )
    facelab.write_frames(folder / "frames", pictures)
    return archives.pack(folder / "frames", folder / "continuum.zip")
