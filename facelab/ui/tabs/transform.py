"""The Average and transform tab."""

from pathlib import Path
from typing import Any

from facelab.core import options
from facelab.core.errors import InputError
from facelab.core.portrait import Portrait
from facelab.io import archives
from facelab.io.video import write_frames
from facelab.jobs.transform import SHIFT
from facelab.population.transforms import SOURCE, START, STEPS, STRENGTH, TARGET
from facelab.ui.tabs import _populations
from facelab.ui.tabs._populations import PREVIEW_SIDE, population, subject
from facelab.ui.views import blocks
from facelab.ui.views.controls import control
from facelab.ui.views.scene import Block, Panel, Scene, Tab, menu
from facelab.ui.workspace.results import Made

EVERYONE = "Everyone"
MODES = {
    "caricature": "Caricature",
    "shift": "Shift between groups",
    "mean": "Mean face",
    "to-mean": "Face in the mean's shape",
    "from-mean": "Mean in the face's shape",
}
MODE = menu("mode", list(MODES))
MOST_MEANS, MEAN_SIDE = 16, 300


def mode(scene: Scene) -> list[Block]:
    return [control(scene, MODE, "Show", MODES)]


def controls(scene: Scene) -> list[Block | None]:
    if scene[MODE] != "shift":
        strength = control(scene, STRENGTH) if scene[MODE] == "caricature" else None
        return [strength, control(scene, _group(scene), "Mean of")]
    labels = {SOURCE.name: "From", TARGET.name: "To"}
    continuum = [control(scene, STEPS), control(scene, START)]
    return [
        *(control(scene, option, labels.get(option.name, "")) for option in _shift(scene)),
        blocks.fold(
            "Continuum", [*continuum, blocks.buttons(blocks.action("Continuum (zip)", "steps"))]
        ),
    ]


def result(scene: Scene) -> list[Block | None]:
    picture, is_mean = blocks.picture(_made(scene, PREVIEW_SIDE)), scene[MODE] == "mean"
    return [
        picture,
        None if is_mean else _populations.remarks(scene),
        blocks.buttons(
            blocks.action("Picture (PNG)", "picture"),
            blocks.action("Add to the tray", "keep"),
            None if is_mean else blocks.correct_button(scene.tray.shown),
        ),
    ]


def means(scene: Scene) -> list[Block | None]:
    own = population(scene)

    def tile(name: str | None) -> Block:
        caption = f"{name or EVERYONE} ({own.group(name).members.sum()})"
        values = {scene.setting(MODE.name): "mean", scene.setting("group"): name or EVERYONE}
        return blocks.tile(own.mean(name), caption, MEAN_SIDE, set=values)

    names = [None, *list(own.groups)[:MOST_MEANS]]
    return [
        blocks.gallery(
            "Mean faces",
            scene.later("means", _populations.chosen(scene).key, lambda _: [*map(tile, names)]),
        )
    ]


def _group(scene: Scene) -> options.Choice[str]:
    return menu("group", [EVERYONE, *population(scene).groups])


def _shift(scene: Scene) -> list[options.Option[Any]]:
    """The job's options, with this population's groups to choose from."""
    if len(names := list(population(scene).groups)) < 2:
        raise InputError("a shift needs a population with two groups; give your photos groups")
    pairs = [(SOURCE.default, TARGET.default), ("male", "female"), names[:2]]
    usual = next(pair for pair in pairs if {*pair} <= {*names})
    ends = {
        end.name: options.Choice(end.name, name, end.help, names)
        for end, name in zip((SOURCE, TARGET), usual, strict=True)
    }
    return [ends.get(option.name, option) for option in SHIFT]


def _made(scene: Scene, side: int | None) -> Portrait:
    own, how = population(scene), scene[MODE]
    if how == "shift":
        return own.transform(subject(scene, side), **scene.arguments(*_shift(scene)))
    group = None if scene[_group(scene)] == EVERYONE else scene[_group(scene)]
    if how == "mean":
        return own.mean_portrait(group)
    if how == "caricature":
        return own.caricature(subject(scene, side), scene[STRENGTH], group)
    warp = own.to_mean_shape if how == "to-mean" else own.mean_in_shape_of
    return warp(subject(scene, None), group)


def _keep(scene: Scene) -> list[Made]:
    if scene[MODE] == "mean":
        return [Made.written(scene.file("mean.png"), _made(scene, None))]
    photo, made = scene.tray.shown, _made(scene, None)
    return [Made.written(scene.file(f"{photo.stem[:60]}-{scene[MODE]}.png"), made, photo)]


def _continuum(scene: Scene) -> Path:
    arguments = scene.arguments(*_shift(scene), STEPS, START)
    steps = population(scene).continuum(subject(scene, None), **arguments)
    write_frames(scene.file("frames"), scene.running.progress(steps, "Shifting", len(steps)))
    return archives.pack(scene.file("frames"), scene.file("continuum.zip"))


TAB = Tab(
    "transform",
    "Average and transform",
    [
        Panel(result, "stage"),
        Panel(mode, "controls"),
        Panel(controls, "controls"),
        Panel(_populations.choice, "controls"),
        Panel(_populations.about, "controls"),
        Panel(means, "below"),
    ],
    {
        "picture": lambda scene: _keep(scene)[0].file,
        "keep": _keep,
        "steps": _continuum,
        "save_population": _populations.save,
    },
    _populations.scheme,
)
