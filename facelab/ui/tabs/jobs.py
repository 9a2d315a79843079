"""The Stimuli and Batch tabs, which run a job on the ticked photos."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from facelab.core import options
from facelab.core.errors import InputError
from facelab.io.files import read_text
from facelab.io.images import read_image
from facelab.io.tables import read_table
from facelab.jobs import all_jobs, morph
from facelab.jobs._job import Job
from facelab.jobs._pictures import OWN_POINTS, POINTS
from facelab.jobs._sets import LABELS
from facelab.ops.finding import FACE
from facelab.population import POPULATION
from facelab.ui import hosted, models
from facelab.ui.tabs import _populations
from facelab.ui.tabs._running import Order
from facelab.ui.views import blocks
from facelab.ui.views.controls import control
from facelab.ui.views.scene import Block, Panel, Scene, Tab, menu
from facelab.ui.workspace.points import Scheme
from facelab.ui.workspace.results import Made
from facelab.ui.workspace.tasks import Task
from facelab.ui.workspace.tray import Attachment, Photo

STIMULUS_JOBS = (
    *("align", "mask", "mirror", "symmetrise", "equalise", "grey"),
    *("average", "figure", "measure", "timelapse"),
)
STIMULUS_MODEL = "webmorph189"
FROM_THE_TRAY = {option.name for option in (FACE, POINTS, OWN_POINTS, LABELS)}
NONE = "none"
MOST_PICTURES, PICTURE_SIDE, TILE_SIDE = 24, 1200, 520
MOST_ROWS, MOST_COLUMNS, MOST_LETTERS = 12, 40, 600


@dataclass(frozen=True)
class Ran:
    order: Order
    outcome: hosted.Outcome
    shown: list[Block | None]


@dataclass(frozen=True)
class JobsTab:
    """With `travelling`, results get points even where the photos have none of their own."""

    jobs: dict[str, Job]
    first: str  # The job that the tab opens on.
    travelling: bool

    def tab(self, title: str) -> Tab:
        panels = [Panel(self.result, "stage"), Panel(self.controls, "controls")]
        actions: Any = {"download": self._download, "keep": self._keep}
        return Tab(title.lower(), title, panels, actions, self._scheme)

    def controls(self, scene: Scene) -> list[Block | None]:
        job, own = self._job(scene)
        return [
            control(scene, options.Choice("job", self.first, job.help, self.jobs)),
            *(control(own, option) for option in self._offered(scene, job)),
            *(_populations.choice(scene) if POPULATION in job.options else ()),
        ]

    def result(self, scene: Scene) -> list[Block | None]:
        outcome = (ran := self._ran(scene)).outcome
        failed = sum(notice.kind == "skipped" for notice in outcome.notices)
        count = len(outcome.files)
        text = f"{count} file{'s' * (count != 1)}" + (f"; {failed} skipped" if failed else "")
        keep = blocks.action("Add to the tray", "keep") if ran.order.pictures(outcome) else None
        return [
            *ran.shown,
            blocks.status(text, problem=bool(failed)),
            blocks.buttons(blocks.action("Download (zip)", "download", True), keep)
            if count
            else None,
            blocks.listing(outcome.remarks),
        ]

    def _job(self, scene: Scene) -> tuple[Job, Scene]:
        """And the scene in which its options lie."""
        job = self.jobs[scene[options.Choice("job", self.first, "", self.jobs)]]
        return job, scene.within(f"{scene.section}.{job.name}")

    def _offered(self, scene: Scene, job: Job) -> Iterator[options.Option[Any]]:
        if job is morph.JOB:
            lists = [*reversed(scene.tray.attached("pairs")), NONE]
            yield menu("pairs", lists, "A CSV in the tray, with rows like a.jpg,b.jpg.")
        for option in job.options:
            if option.local or option.name in FROM_THE_TRAY or option is POPULATION:
                continue
            is_file = isinstance(option, options.File)
            yield menu(option.name, [NONE, *_files(scene)], option.help) if is_file else option

    def _scheme(self, scene: Scene, photo: Photo | None = None) -> Scheme:
        job, own = self._job(scene)
        named = [own[option] for option in job.options if models.places_points(option)]
        model = named[0] if named and named[0] != "classic" else None
        if POPULATION in job.options:
            return Scheme.of_template(_populations.scheme(scene).template, model)
        photos = [photo] if photo and not photo.selected else scene.tray.selected
        usual = STIMULUS_MODEL if self.travelling else None
        return Scheme.for_photos(photos, model, not job.prints_faces, usual)

    def _ran(self, scene: Scene) -> Ran:
        (job, own), tray = self._job(scene), scene.tray
        if not (photos := [tray.shown] if job.takes == "optional" else tray.selected):
            raise InputError("tick some photos in the tray")
        values = own.arguments(*self._offered(scene, job))
        pairs = tray.attached("pairs").get(values.pop("pairs")) if job is morph.JOB else None
        for option in job.options:
            if isinstance(option, options.File) and option.name in values:
                values[option.name] = _files(scene).get(values[option.name])
        key: list[Any] = [
            own.key if isinstance(own, Photo) else repr(own) for own in values.values()
        ]
        if POPULATION in job.options:
            chosen = _populations.chosen(scene)
            values[POPULATION.name] = chosen.population
            key.append(chosen.key)
        is_own = self.travelling or any(photo.marks or photo.face for photo in photos)
        scheme = self._scheme(scene) if is_own and OWN_POINTS in job.options else None
        order = Order(job, photos, values, scheme, pairs)
        key += [job.name, scheme, pairs, *(photo.key for photo in photos)]
        return scene.later(scene.section, tuple(key), partial(_run, scene, order), scene.section)

    def _download(self, scene: Scene) -> Path:
        return self._ran(scene).outcome.zipped(scene.file("results.zip"))

    def _keep(self, scene: Scene) -> list[Made]:
        ran = self._ran(scene)
        step = ran.order.job.name.split()[-1]
        return [
            replace(made, name=f"{made.file.stem[:60]}-{step}{made.file.suffix}")
            if made.source
            else made
            for made in ran.order.pictures(ran.outcome)
        ]


def _files(scene: Scene) -> dict[str, Photo | Attachment]:
    sounds = scene.tray.attached("sound") | scene.tray.attached("video")
    return {**sounds, **{photo.place: photo for photo in scene.tray.photos}}


def _run(scene: Scene, order: Order, task: Task) -> Ran:
    outcome = order.run(task)
    return Ran(order, outcome, _previews(scene, outcome.files, order.pictures(outcome)))


def _previews(scene: Scene, files: Sequence[Path], pictures: Sequence[Made]) -> list[Block | None]:
    """The results themselves where the page can show them, and else the start of the first."""
    if clips := [file for file in files if file.suffix == ".mp4"]:
        return [blocks.video(scene, clips[0], clips[0].name)]
    shown = [made.file for made in pictures] or [f for f in files if f.suffix == ".gif"]
    if len(shown) == 1:
        return [blocks.picture(read_image(shown[0]), "", PICTURE_SIDE)]
    if shown or not files:
        tiles = (blocks.tile(read_image(f), f.name, TILE_SIDE) for f in shown[:MOST_PICTURES])
        return [blocks.gallery("", tiles, "large" if len(shown) < 7 else "small")]
    if tables := [file for file in files if file.suffix == ".csv"]:
        rows = read_table(tables[0]).rows[:MOST_ROWS]
        return [blocks.table([cells[:MOST_COLUMNS] for _, cells in rows])]
    lines = read_text(files[0])[:MOST_LETTERS].splitlines()[:MOST_ROWS]
    return [blocks.table([[files[0].name], *([line] for line in lines)])]


def _hosted(names: Sequence[str]) -> dict[str, Job]:
    jobs = (all_jobs()[name] for name in names)
    return {j.name: j for j in jobs if j.hosted and j.takes in ("each", "set", "optional")}


STIMULI = JobsTab(_hosted(STIMULUS_JOBS), "align", travelling=True).tab("Stimuli")
BATCH = JobsTab(_hosted(list(all_jobs())), "segment", travelling=False).tab("Batch")
