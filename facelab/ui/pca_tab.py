"""The PCA tab."""

from pathlib import Path
from typing import Any

import gradio as gr

import facelab
from facelab.core import options
from facelab.core.arrays import Image
from facelab.core.errors import FacelabError
from facelab.population.modes import random_amounts
from facelab.ui.populations import Scene, SceneControls, Shared, required
from facelab.ui.status import listing, note
from facelab.ui.widgets import LIVE, PRIVATE, export_button, live_picture, shown

KINDS = {
    "Colour eigenfaces": "colour",
    "Classic eigenfaces": "classic",
    "Aligned shape modes": "procrustes",
    "Raw shape modes": "raw",
}
ABOUT_KINDS = (
    "Colour eigenfaces come from faces warped to one shape, and classic ones from the "
    "brightness of unaligned photos. Raw shape modes keep each face's place and size."
)
SLIDERS, REACH = 6, 3
MEAN, PHOTO = "Mean face", "The photo"

Amounts = dict[str, dict[int, float]]  # By kind and component.


def build(tab: gr.Tab, shared: Shared) -> None:
    amounts = gr.State({})
    with gr.Row(elem_id="pca-studio"):
        with gr.Column():
            controls = SceneControls("pca", tab, shared)
        with gr.Column():
            result = live_picture("pca-result")
            subject = gr.Radio([MEAN, PHOTO], value=MEAN, container=False)
            with gr.Row():
                reset, random = gr.Button("Reset", size="md"), gr.Button("Random face", size="md")
            saving = gr.Column(elem_id="pca-saving")
        with gr.Column():
            kind = gr.Radio(
                list(KINDS), value=next(iter(KINDS)), label="Components", info=ABOUT_KINDS
            )
            first = gr.Number(1, label="Sliders start at component", minimum=1, precision=0)
            with gr.Row():
                sliders = [
                    gr.Slider(
                        -REACH,
                        REACH,
                        0,
                        step=0.1,
                        label=_label(n),
                        elem_id=f"pca-slider-{n + 1}",
                        min_width=180,
                    )
                    for n in range(SLIDERS)
                ]
    scene = controls.scene
    with saving:
        export_button("Picture (PNG)", "pca-file", _save, [scene, amounts, subject, kind])
        animation = [scene, subject, kind, first]
        export_button("First slider as a GIF", "pca-animation", _animate, animation)
    gallery = gr.Gallery(
        label="The first 20",
        format="png",
        columns=10,
        fit_columns=False,
        interactive=False,
        buttons=["download", "fullscreen"],
        elem_id="pca-gallery",
    )
    with gr.Row():
        with gr.Column():
            variance = live_picture("pca-variance")
        with gr.Column():
            scatter = live_picture("pca-scatter")
        with gr.Column():
            rebuilt = live_picture("pca-rebuilt")
            count = gr.Slider(0, 30, 10, step=1, label="The photo from its first components")
    drivers = gr.HTML(elem_id="pca-drivers", elem_classes="status")

    # A move changes the amounts in place, so that the picture needs only one request.
    moving = [scene, amounts, subject, kind, first, *sliders]
    gr.on([slider.input for slider in sliders], _move, moving, result, **LIVE)
    showing = (_show_amounts, [scene, amounts, subject, kind, first], [result, *sliders])
    gr.on(
        [subject.change, kind.change, first.change],
        *showing,
        preprocess=False,
        **LIVE,
    )
    reset.click(dict, None, amounts, **LIVE).then(*showing, preprocess=False, **LIVE)
    random.click(_random, scene, [amounts, subject], **LIVE).then(
        *showing, preprocess=False, **LIVE
    )
    controls.ready.change(
        lambda now: ({}, PHOTO if now and now.upload else MEAN), scene, [amounts, subject], **LIVE
    ).then(*showing, preprocess=False, **LIVE)

    rebuilding = (_reconstruct, [scene, kind, count], rebuilt)
    gr.on(
        [controls.ready.change, kind.change],
        _describe,
        [scene, kind],
        [gallery, variance, scatter, count, drivers],
        show_progress="hidden",
        **PRIVATE,
    ).then(*rebuilding, preprocess=False, **LIVE)
    count.change(*rebuilding, preprocess=False, **LIVE)


def _label(component: int) -> str:
    return f"Component {component + 1} (SD)"


def _components(scene: Scene, kind: str) -> int:
    return len(scene.population.pcas[options.choice("components", kind, KINDS)].deviations)


def _picture(scene: Scene, amounts: Amounts, subject: str, kind: str, full_size: bool) -> Image:
    """Amounts that this population has no components for are passed over."""
    population = scene.population
    usable = {
        name: {
            n: amount
            for n, amount in own.items()
            if amount and n < len(population.pcas[name].deviations)
        }
        for name, own in amounts.items()
    }
    # "classic" shows the unaligned mean, even at 0.
    usable = {kind: {}} | {name: own for name, own in usable.items() if own}
    image, points = scene.photo(full_size) if subject == PHOTO else (None, None)
    return population.vary(usable, image, points)


def _live(scene: Scene | None, amounts: Amounts, subject: str, kind: str) -> str:
    try:
        return shown(
            _picture(
                required(scene), amounts, subject, options.choice("components", kind, KINDS), False
            )
        )
    except FacelabError as error:
        return shown(None, f"{error}.")


def _start(first: Any) -> int:
    return min(max(int(first) - 1, 0), 10_000) if isinstance(first, int | float) else 0


def _move(
    scene: Scene | None, amounts: Amounts, subject: str, kind: str, first: Any, *values: float
) -> str:
    amounts[KINDS[kind]] = amounts.get(KINDS[kind], {}) | dict(enumerate(values, _start(first)))
    return _live(scene, amounts, subject, kind)


def _show_amounts(
    scene: Scene | None, amounts: Amounts, subject: str, kind: str, first: Any
) -> list[Any]:
    count, own = _components(scene, kind) if scene else 0, amounts.get(KINDS[kind], {})
    sliders = [
        gr.update(value=own.get(n, 0), label=_label(n), interactive=n < count)
        for n in range(_start(first), _start(first) + SLIDERS)
    ]
    return [_live(scene, amounts, subject, kind), *sliders]


def _random(scene: Scene | None) -> tuple[Any, str]:
    try:
        drawn = random_amounts(required(scene).population)
    except FacelabError:
        drawn = {}
    return {kind: dict(enumerate(values)) for kind, values in drawn.items()}, MEAN


def _describe(scene: Scene | None, label: str) -> Any:
    try:
        scene, kind = required(scene), KINDS[label]
        population, count = scene.population, _components(scene, label)
        pictures = [(picture, str(n)) for n, picture in enumerate(population.eigenfaces(kind), 1)]
        variance = shown(population.variance_plot(kind))
    except FacelabError as error:
        return None, shown(None, f"{error}."), shown(None), gr.skip(), ""
    try:
        scores = None
        if scene.upload:
            image, points = scene.photo(full_size=True)
            scores = population.project(image, kind, points)
        scatter = shown(population.scatter_plot(kind, scores))
    except FacelabError as error:
        scatter = shown(None, f"{error}.")
    drivers = ""
    if population.names:
        drivers = note(
            "The photos that drive each component. To drop one, leave it out and build again."
        )
        drivers += listing([population.describe_drivers(kind, n) for n in range(min(count, 30))])
    return pictures, variance, scatter, gr.update(maximum=count, value=min(10, count)), drivers


def _reconstruct(scene: Scene | None, label: str, count: int) -> str:
    try:
        image, points = required(scene).photo(full_size=False)
        kind = options.choice("components", label, KINDS)
        return shown(required(scene).population.reconstruct(image, count, kind, points))
    except FacelabError as error:
        return shown(None, f"{error}.")


def _save(folder: Path, scene: Scene | None, amounts: Amounts, subject: str, kind: str) -> Path:
    facelab.write_image(
        path := folder / "face.png",
        _picture(
            required(scene), amounts, subject, options.choice("components", kind, KINDS), True
        ),
    )
    return path


def _animate(folder: Path, scene: Scene | None, subject: str, label: str, first: Any) -> Path:
    image, points = required(scene).photo(full_size=False) if subject == PHOTO else (None, None)
    kind, component = options.choice("components", label, KINDS), _start(first)
    frames = required(scene).population.animate(kind, component, image, points)
    facelab.write_video(path := folder / f"{kind}-{component + 1}.gif", frames, 25)
    return path
