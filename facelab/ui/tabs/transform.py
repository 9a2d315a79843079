"""The Average and transform tab."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from facelab.core import options
from facelab.core.errors import InputError
from facelab.core.portrait import Portrait
from facelab.io import archives
from facelab.io.video import write_frames
from facelab.ops import averaging
from facelab.ops.frames import Frames
from facelab.population.contrast import Contrast
from facelab.population.transforms import (
    COLOUR,
    REGION,
    SHAPE,
    SOURCE,
    START,
    STEPS,
    STRENGTH,
    TARGET,
    TEXTURE,
    amounts,
)
from facelab.ui.tabs import _populations
from facelab.ui.tabs._populations import PREVIEW_SIDE, population, subject
from facelab.ui.views import blocks
from facelab.ui.views.controls import control
from facelab.ui.views.scene import Block, Panel, Scene, Tab, menu
from facelab.ui.workspace import points
from facelab.ui.workspace.results import Made

EVERYONE, UNCHOSEN = "Everyone", "choose one"
MODES = {
    "caricature": "Caricature",
    "shift": "Shift between groups",
    "mean": "Mean face",
    "to-mean": "Face in the mean's shape",
    "from-mean": "Mean in the face's shape",
}
MODE = menu("mode", list(MODES))
AMOUNTS = (SHAPE, TEXTURE, COLOUR)
DETAILED = replace(averaging.TEXTURE, name="with_texture")
MOST_MEANS, MEAN_SIDE = 16, 300


def mode(scene: Scene) -> list[Block]:
    return [control(scene, MODE, "Show", MODES)]


def controls(scene: Scene) -> list[Block | None]:
    if (how := scene[MODE]) != "shift":
        return [
            control(scene, STRENGTH) if how == "caricature" else None,
            control(scene, DETAILED) if how == "mean" else None,
            control(scene, _group(scene), "Mean of"),
        ]
    source, target = _ends(scene)
    steps = blocks.buttons(blocks.action("Continuum (zip)", "steps"))
    return [
        control(scene, source, "From") | {"kind": "select"},
        control(scene, target, "To") | {"kind": "select"},
        *(control(scene, amount) for amount in AMOUNTS),
        blocks.fold("Region", [control(scene, _region(scene), "What changes")]),
        blocks.fold("Continuum", [control(scene, STEPS), control(scene, START), steps]),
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


def _ends(scene: Scene) -> list[options.Choice[str]]:
    """Each is one of the population's groups, or a photo in the tray."""
    groups = list(population(scene).groups)
    pairs = [(SOURCE.default, TARGET.default), ("male", "female"), groups[:2]]
    usual = next((pair for pair in pairs if len({*pair} & {*groups}) == 2), [UNCHOSEN] * 2)
    names = [*dict.fromkeys([*groups, *usual, *(photo.place for photo in scene.tray.photos)])]
    return [
        options.Choice(end.name, own, "", names)
        for end, own in zip((SOURCE, TARGET), usual, strict=True)
    ]


def _region(scene: Scene) -> options.Choice[str]:
    names = dict.fromkeys([REGION.default, "head", *population(scene).template.regions])
    return options.Choice(REGION.name, REGION.default, "", list(names), many=True)


def _shifted(scene: Scene, side: int | None, shares: Sequence[float] = (1.0,)) -> Frames:
    chosen, names = _populations.chosen(scene), [scene[end] for end in _ends(scene)]
    if UNCHOSEN in names or names[0] == names[1]:
        raise InputError("a shift needs two groups or photos; choose them under From and To")
    own, scheme = chosen.population, _populations.scheme(scene)
    photos = {p.place: p for p in scene.tray.photos if p.place in {*names} - own.groups.keys()}

    def end(name: str) -> str | Portrait:
        if name not in photos:
            return name
        return points.portrait(photos[name], points.marks_of(photos[name], scheme).without_added())

    key = chosen.key, scheme, *names, *(photo.key for photo in photos.values())
    contrast = scene.later(
        "contrast", key, lambda _: Contrast.between(own, end(names[0]), end(names[1]))
    )
    steps = amounts(**scene.arguments(*AMOUNTS), shares=shares)
    return contrast.applied(contrast.subject(subject(scene, side)), steps, scene[_region(scene)])


def _made(scene: Scene, side: int | None) -> Portrait:
    own, how = population(scene), scene[MODE]
    if how == "shift":
        return _shifted(scene, side)[0]
    group = None if scene[_group(scene)] == EVERYONE else scene[_group(scene)]
    if how == "mean":
        return own.mean_portrait(group, scene[DETAILED])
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
    steps = _shifted(scene, None, np.linspace(scene[START], 1, scene[STEPS]).tolist())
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
