"""What the tabs share that go by a population: choosing it, and a photo in its terms."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from facelab.core import options
from facelab.core.errors import FacelabError, InputError
from facelab.core.notices import Notice
from facelab.core.portrait import Portrait
from facelab.io.names import folded
from facelab.ops.batches import attempts
from facelab.ops.finding import MODEL
from facelab.ops.members import MOST_GROUPS, Member
from facelab.population import POPULATION, Population
from facelab.population.building import WITHOUT, statistics_of
from facelab.ui import hosted
from facelab.ui.views import blocks
from facelab.ui.views.controls import control
from facelab.ui.views.scene import Block, Scene, menu
from facelab.ui.workspace import points
from facelab.ui.workspace.points import Scheme
from facelab.ui.workspace.tasks import Task
from facelab.ui.workspace.tray import Photo

SECTION = "population"  # Every tab goes by the same one.
TICKED = "ticked"
TITLES = {"london": "London", "imm": "IMM", TICKED: "The ticked photos"}
MOST_COMPONENTS = 100
PREVIEW_SIDE = 640


@dataclass(frozen=True)
class Chosen:
    key: Hashable  # A shipped one's name, or what it was made from.
    population: Population
    notices: Sequence[Notice] = ()
    is_built: bool = False


def choice(scene: Scene) -> list[Block]:
    own = scene.within(SECTION)
    building = [control(own, WITHOUT)] if own[_option(scene)] == TICKED else []
    return [
        control(own, _option(scene), titles=TITLES),
        blocks.fold("Points and regions", [control(own, MODEL), *building]),
    ]


def about(scene: Scene) -> list[Block | None]:
    own = chosen(scene)
    save = blocks.buttons(blocks.action("Save the population (.npz)", "save_population"))
    return [
        blocks.text(f"{own.population.summary()} {own.population.credit}".strip()),
        blocks.listing(own.notices),
        save if own.is_built else None,
    ]


def chosen(scene: Scene) -> Chosen:
    name = scene.within(SECTION)[_option(scene)]
    if name == TICKED:
        photos, model = scene.tray.selected, scene.within(SECTION)[MODEL]
        scheme = Scheme.for_photos(photos, model, head=True)
        without = tuple(scene.within(SECTION)[WITHOUT] or ())
        key = scheme, without, *(photo.key for photo in photos)
        return scene.later(SECTION, key, partial(_built, key, photos, scheme, without), SECTION)
    if saved := scene.tray.attached("population").get(name):
        return scene.later(SECTION, saved, lambda _: Chosen(saved, Population.load(saved.file)))
    return Chosen(name, Population.load(name))


def population(scene: Scene) -> Population:
    return chosen(scene).population


def scheme(scene: Scene, photo: Photo | None = None) -> Scheme:
    """It needs no building, so that the editor works while the population is being rebuilt."""
    model = (own := scene.within(SECTION))[MODEL]
    if own[_option(scene)] == TICKED:
        return Scheme.for_photos(scene.tray.selected, model, head=True)
    return Scheme.of_template(population(scene).template, model)


def subject(scene: Scene, side: int | None) -> Portrait:
    """The shown photo, with the population's points."""
    photo = scene.tray.shown
    return points.portrait(photo, points.marks_of(photo, scheme(scene)).without_added(), side)


def remarks(scene: Scene) -> Block | None:
    notices = points.notices(scene.tray.shown, scheme(scene))
    return blocks.status(" ".join(notices), problem=True) if notices else None


def save(scene: Scene) -> Path:
    population(scene).save(path := scene.file("population.npz"))
    return path


def _option(scene: Scene) -> options.Choice[str]:
    names = [*POPULATION.choices, TICKED, *scene.tray.attached("population")]
    return menu(POPULATION.name, names, POPULATION.help)


def _built(
    key: Hashable, photos: Sequence[Photo], scheme: Scheme, without: Sequence[str], task: Task
) -> Chosen:
    hosted.check_within("photos in a set", len(photos))
    spellings = {folded(group): group for photo in reversed(photos) for group in photo.groups}
    if len(spellings) > MOST_GROUPS:
        raise InputError(f"the photos have {len(spellings)} groups; the most is {MOST_GROUPS}")
    members, notices = [], []
    found = attempts(lambda photo: points.marks_of(photo, scheme).without_added(), photos)
    for photo, marks in task.progress(found, "Finding points", len(photos)):
        if isinstance(marks, FacelabError):
            notices.append(Notice("skipped", photo.name, f"skipped {marks}"))
            continue
        known = photo.original.file, photo.place, photo.original.size, marks.points, marks.scheme
        groups = frozenset(spellings[folded(group)] for group in photo.groups)
        history = photo.original.history
        members.append(Member(*known, marks.point_format, groups, photo.weight, False, history))
        notices += points.notices(photo, scheme)
    if len(members) < 2:
        raise InputError("a population needs at least two ticked photos with a face")
    built = Population(**statistics_of(members, MOST_COMPONENTS, task.progress, without))
    return Chosen(key, built, notices, is_built=True)
