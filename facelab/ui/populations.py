"""What the two population tabs share: choosing or building one, and the visitor's photo."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gradio as gr

from facelab.core import options
from facelab.core.arrays import Floats, Image, size_of
from facelab.core.errors import FacelabError, InputError
from facelab.core.geometry import apply, resizing, shrunk
from facelab.io.inputs import images_under
from facelab.io.points import SUFFIXES
from facelab.population import Population
from facelab.ui import bounds, storage
from facelab.ui.photos import (
    ASTRONAUT,
    HOPPER,
    Upload,
    gather,
    naming,
    photo_input,
    read_upload,
    upload_path,
)
from facelab.ui.status import listing, note, problem, status_line
from facelab.ui.storage import KEPT_SECONDS
from facelab.ui.widgets import PRIVATE, export_button

SHIPPED, OWN = {"London": "london", "IMM": "imm"}, "Yours"
MOST_COMPONENTS = 100
PREVIEW_SIDE = 640
HOW_TO_BUILD = (
    "Upload photos or a zip. Subfolders become groups, as do the labels in a CSV with rows like "
    "a.jpg,smiling; a column named weight weights the means. A saved .npz works too."
)


@dataclass
class Own:
    """A visitor's own population. Both tabs see it."""

    population: Population | None = None
    uploads: list[Upload] = field(default_factory=list)
    own_points: bool = False
    left_out: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Scene:
    """What a tab works on: a population, and perhaps a photo."""

    population: Population
    upload: Upload | None = None
    points: Floats | None = None
    preview: Image | None = None
    preview_points: Floats | None = None

    def photo(self, full_size: bool) -> tuple[Image, Floats]:
        if self.upload is None or self.preview is None:
            raise InputError("upload a photo, or pick an example")
        assert self.points is not None and self.preview_points is not None
        if full_size:
            return read_upload(self.upload, "The photo"), self.points
        return self.preview, self.preview_points


class Shared:
    def __init__(self) -> None:
        self.own = gr.State(Own(), time_to_live=KEPT_SECONDS)
        self.builds = gr.State(0)


class SceneControls:
    """`scene` holds a Scene, or None after an error. `ready` changes whenever it does."""

    def __init__(self, job: str, tab: gr.Tab, shared: Shared) -> None:
        self.scene, self.ready = gr.State(time_to_live=KEPT_SECONDS), gr.State(0)
        choice = gr.Radio(
            list(SHIPPED), value="London", label="Population", elem_id=f"{job}-population"
        )
        with gr.Accordion("Build your own population", open=False):
            point_file = _builder(job, shared)
        photo = self.photo = photo_input("Photo", f"{job}-photo", 280)
        gr.Examples([ASTRONAUT, HOPPER], photo, elem_id=f"{job}-examples")
        self.status = status_line("", f"{job}-status")

        request = gr.State(time_to_live=KEPT_SECONDS)
        shared.builds.change(
            lambda: gr.update(choices=[*SHIPPED, OWN], value=OWN), None, choice, **PRIVATE
        )
        gr.on(
            [tab.select, choice.change, shared.builds.change, photo.change, point_file.change],
            _follow,
            [request, self.ready, shared.builds, shared.own, choice, photo, point_file],
            [request, self.scene, self.ready, self.status],
            preprocess=False,
            show_progress="hidden",
            **PRIVATE,
        )


def required(scene: Scene | None) -> Scene:
    if scene is None:
        raise InputError("choose a population first")
    return scene


def _follow(earlier: str | None, ready: int, builds: int, own: Own, name: str, *files: Any) -> Any:
    """Coming back to the tab changes nothing."""
    request = repr((name, builds if name == OWN else None, files))
    return gr.skip() if request == earlier else (request, *_set_scene(ready, own, name, *files))


def _set_scene(ready: int, own: Own, name: str, upload: Upload | None, file: Upload | None) -> Any:
    try:
        source = own.population if name == OWN else options.choice("population", name, SHIPPED)
        if source is None:
            raise InputError("your population has expired; build it again")
        population = Population.load(source)
    except FacelabError as error:
        return None, ready + 1, problem(f"{error}.")
    remarks = [population.summary(), population.credit]
    if upload is None:
        return Scene(population), ready + 1, note(" ".join(remarks))
    try:
        path, points_path = (
            upload_path(upload, "The photo"),
            file and upload_path(file, "The point file"),
        )
        with naming(path, "The photo"), naming(points_path or path):
            subject = population.subject(path, points_path or None)
        image, points = subject.sample.image, subject.sample.points
        remarks += subject.given.notices
    except FacelabError as error:
        return Scene(population), ready + 1, problem(f"{error}.")
    preview = shrunk(image, PREVIEW_SIDE)
    small = apply(resizing(size_of(image), size_of(preview)), points)
    summary = " ".join(remarks).replace(str(path), "The photo")
    return Scene(population, upload, points, preview, small), ready + 1, note(summary)


def _builder(job: str, shared: Shared) -> gr.File:
    gr.Markdown(HOW_TO_BUILD)
    files = gr.File(label="Photos, zips and labels", file_count="multiple", elem_id=f"{job}-files")
    own_points = gr.Checkbox(label="Use the point files among them, in place of predicted points")
    leave_out = gr.Dropdown([], multiselect=True, label="Leave out", elem_id=f"{job}-leave-out")
    run = gr.Button("Build", variant="primary")
    status = status_line("", f"{job}-built")
    export_button("Save it (.npz)", f"{job}-saved", _save, [shared.own])
    point_file = gr.File(
        label="The photo's point file, if the population has its own scheme",
        file_types=list(SUFFIXES),
    )
    run.click(
        _build,
        [shared.own, shared.builds, files, own_points, leave_out],
        [shared.own, shared.builds, status],
        preprocess=False,
        concurrency_id="population",
        api_visibility="private",
    )

    def offer(own: Own) -> Any:
        names = own.population.names if own.population else []
        return gr.update(choices=sorted({*names, *own.left_out}), value=own.left_out)

    shared.builds.change(offer, shared.own, leave_out, **PRIVATE)
    files.change(lambda: [], None, leave_out, **PRIVATE)
    return point_file


def _build(
    own: Own,
    builds: int,
    uploads: list[Upload] | None,
    own_points: bool,
    leave_out: list[str] | None,
    progress: gr.Progress = gr.Progress(),  # noqa: B008 (Gradio finds it by this default)
) -> Any:
    request = Own(None, uploads, own_points) if uploads else Own(None, own.uploads, own.own_points)
    request.left_out = leave_out or []
    messages: list[str] = []

    def shown(items: Iterable[Any], label: str, total: int) -> Iterable[Any]:
        for number, item in enumerate(items, 1):
            progress((number, total), label, unit="photos")
            yield item

    with storage.scratch() as scratch:
        try:
            gather(request.uploads, Path(scratch))
            request.population = _from_folder(Path(scratch), request, messages.append, shown)
            summary = note(request.population.summary())
        except FacelabError as error:
            summary = problem(storage.without_folders(f"{error}."))
        summary += listing([storage.without_folders(message) for message in messages])
    return (request, builds + 1, summary) if request.population else (gr.skip(), gr.skip(), summary)


def _from_folder(
    folder: Path, request: Own, tell: Callable[[str], None], progress: Any
) -> Population:
    if saved := sorted(folder.glob("*.npz")):
        if request.left_out:
            raise InputError("a saved population can't leave a photo out; upload the photos")
        return Population.load(saved[0])
    photos = images_under(folder)
    bounds.check_population(len(photos))
    stems = {photo.with_suffix("") for photo in photos}
    tables = [
        p
        for p in folder.rglob("[!.]*")
        if p.suffix.lower() == ".csv" and p.with_suffix("") not in stems
    ]
    if len(tables) > 1:
        raise InputError(
            f"{tables[0].name} and {tables[1].name} could both be the labels; keep one"
        )
    return Population.build(
        folder,
        "files" if request.own_points else None,
        tables[0] if tables else None,
        components=MOST_COMPONENTS,
        leave_out=request.left_out,
        tell=tell,
        progress=progress,
    )


def _save(folder: Path, own: Own) -> Path:
    if own.population is None:
        raise InputError("build a population first")
    own.population.save(path := folder / "population.npz")
    return path
