"""The PCA tab."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from facelab.core import options
from facelab.core.errors import FacelabError
from facelab.core.portrait import Picture, Portrait
from facelab.io.video import write_video
from facelab.jobs._job import Job
from facelab.jobs.pca import LOADINGS, SCORES
from facelab.population import POPULATION, modes
from facelab.population.modes import COMPONENT, MOST_DEVIATIONS
from facelab.population.spaces import ShapeSpace
from facelab.population.statistics import KIND
from facelab.ui import hosted
from facelab.ui.tabs import _populations
from facelab.ui.tabs._populations import PREVIEW_SIDE, population, subject
from facelab.ui.views import blocks
from facelab.ui.views.controls import control
from facelab.ui.views.scene import Block, Panel, Scene, Tab, menu
from facelab.ui.workspace.results import Made

KINDS = {
    "colour": "Colour eigenfaces",
    "classic": "Classic eigenfaces",
    "procrustes": "Aligned shape modes",
    "raw": "Raw shape modes",
}
ABOUT_KINDS = (
    "Colour eigenfaces come from faces warped to one shape, and classic ones from unaligned "
    "photos. Raw shape modes keep each face's place and size."
)
SUBJECTS = {"mean": "Mean face", "photo": "The photo"}
SUBJECT = menu("subject", list(SUBJECTS))
FIRST = replace(COMPONENT, name="first", help="")
AMOUNT = options.Number("amounts", 0.0, "", -MOST_DEVIATIONS, MOST_DEVIATIONS, slider=(-3, 3))
SLIDERS, ICON_SIDE, MOST_LISTED, GIF_FPS = 6, 112, 30, 25


def kind(scene: Scene) -> list[Block]:
    return [
        control(scene, SUBJECT, "Vary", SUBJECTS),
        control(scene, KIND, "Components", KINDS) | {"kind": "select", "help": ""},
    ]


def sliders(scene: Scene) -> list[Block]:
    """All amounts are one setting, with an entry for each kind and component."""
    space, first = population(scene).space(scene[KIND]), _first(scene)
    return [
        *(
            control(scene, AMOUNT, f"Component {n + 1} (SD)")
            | {"entry": f"{scene[KIND]}:{n}", "icon": blocks.data_uri(space.show(n), ICON_SIDE)}
            for n in range(first, min(first + SLIDERS, _count(scene)))
        ),
        control(scene, replace(FIRST, high=_count(scene)), "Start at component"),
    ]


def result(scene: Scene) -> list[Block | None]:
    others = [KINDS[own].lower() for own in _amounts(scene) if own != scene[KIND]]
    return [
        blocks.picture(_varied(scene, PREVIEW_SIDE)),
        _populations.remarks(scene) if scene[SUBJECT] == "photo" else None,
        blocks.text(f"With the sliders of the {' and the '.join(others)}.") if others else None,
        blocks.buttons(
            blocks.action("Random face", "random", primary=True),
            blocks.setter("Reset", {scene.setting(AMOUNT.name): None}),
            blocks.action("Picture (PNG)", "picture"),
            blocks.action("First slider as a GIF", "swing"),
            blocks.action("Add to the tray", "keep"),
        ),
    ]


def eigenfaces(scene: Scene) -> list[Block | None]:
    pictures = enumerate(population(scene).eigenfaces(scene[KIND]), 1)
    tiles = (blocks.tile(own, str(n), set={scene.setting(FIRST.name): n}) for n, own in pictures)
    is_shape = isinstance(population(scene).space(scene[KIND]), ShapeSpace)
    loadings = blocks.action("Loadings (CSV)", "loadings") if is_shape else None
    return [
        blocks.gallery(KINDS[scene[KIND]], tiles, "tiny"),
        blocks.text(ABOUT_KINDS),
        blocks.buttons(blocks.action("Scores (CSV)", "scores"), loadings),
    ]


def charts(scene: Scene) -> list[Block | None]:
    chosen, name, scores = _populations.chosen(scene), scene[KIND], None
    own = chosen.population
    with suppress(FacelabError):  # Then the chart has no star.
        scores = own.project(subject(scene, None), name)

    def drawn(_: object) -> list[Block]:
        tiles = [blocks.tile(own.variance_plot(name), "Each component's share of the variance")]
        if len(own.space(name).pca.deviations) > 1:
            tiles += [blocks.tile(own.scatter_plot(name, scores), "The members, and the photo")]
        return tiles

    listed = range(min(_count(scene), MOST_LISTED) if own.names else 0)
    advice = "The photos that drive each component. To leave one out, untick it."
    return [
        blocks.gallery("", scene.later("charts", (chosen.key, name, repr(scores)), drawn), "large"),
        blocks.text(advice) if listed else None,
        blocks.listing([own.describe_drivers(name, n) for n in listed]),
    ]


def rebuilt(scene: Scene) -> list[Block]:
    most = _count(scene)
    count = options.Whole("kept", min(10, most), "", 0, most)
    slider = control(scene, count, "The photo from its first components")
    try:
        picture = population(scene).reconstruct(
            subject(scene, PREVIEW_SIDE), scene.clamped(count), scene[KIND]
        )
    except FacelabError as error:
        return [slider, blocks.status(str(error), problem=True)]
    return [slider, blocks.picture(picture)]


def _count(scene: Scene) -> int:
    return len(population(scene).space(scene[KIND]).pca.deviations)


def _first(scene: Scene) -> int:
    return scene.clamped(options.Whole(FIRST.name, 1, "", 1, _count(scene))) - 1


def _amounts(scene: Scene) -> dict[str, dict[int, float]]:
    """Classic eigenfaces have a picture of their own, and the other kinds add up."""
    given, pcas = scene.raw(AMOUNT.name), population(scene).pcas
    given = given if isinstance(given, dict) else {}
    amounts: dict[str, dict[int, float]] = {scene[KIND]: {}}
    for name in (own for own in KINDS if (own == "classic") == (scene[KIND] == "classic")):
        for component in range(len(pcas[name].deviations)):
            if amount := AMOUNT.parse(given.get(f"{name}:{component}")):
                amounts.setdefault(name, {})[component] = amount
    return amounts


def _photo(scene: Scene, side: int | None) -> Portrait | None:
    return subject(scene, side) if scene[SUBJECT] == "photo" else None


def _varied(scene: Scene, side: int | None) -> Picture:
    return population(scene).vary(_amounts(scene), _photo(scene, side))


def _keep(scene: Scene) -> list[Made]:
    photo = scene.tray.shown if scene[SUBJECT] == "photo" else None
    name = f"{photo.stem[:60]}-pca.png" if photo else "face.png"
    return [Made.written(scene.file(name), _varied(scene, None), photo)]


def _random(scene: Scene) -> dict[str, Any]:
    """Only aligned components make a face, so the sliders turn to those."""
    drawn = modes.random_amounts(population(scene))
    values = {
        AMOUNT.name: {
            f"{k}:{n}": amount for k, own in drawn.items() for n, amount in enumerate(own)
        },
        KIND.name: scene[KIND] if scene[KIND] in drawn else KIND.default,
        SUBJECT.name: "mean",
    }
    return {scene.setting(name): value for name, value in values.items()}


def _swing(scene: Scene) -> Path:
    frames = population(scene).animate(scene[KIND], _first(scene), _photo(scene, PREVIEW_SIDE))
    path = scene.file(f"{scene[KIND]}-{_first(scene) + 1}.gif")
    write_video(path, scene.running.progress(frames, "Animating", len(frames)), GIF_FPS)
    return path


def _table(job: Job, scene: Scene) -> Path:
    values = {KIND.name: scene[KIND], POPULATION.name: population(scene)}
    return hosted.perform(job, [], values, scene.file("table"), scene.file("scratch")).files[0]


TAB = Tab(
    "pca",
    "PCA",
    [
        Panel(result, "stage"),
        Panel(kind, "controls"),
        Panel(sliders, "controls"),
        Panel(_populations.choice, "controls"),
        Panel(_populations.about, "controls"),
        Panel(eigenfaces, "below"),
        Panel(charts, "below"),
        Panel(rebuilt, "below", "Rebuild the photo"),
    ],
    {
        "picture": lambda scene: _keep(scene)[0].file,
        "keep": _keep,
        "random": _random,
        "swing": _swing,
        "scores": partial(_table, SCORES),
        "loadings": partial(_table, LOADINGS),
        "save_population": _populations.save,
    },
    _populations.scheme,
)
