"""The one path from state to result. Pictures and downloads are both functions of a `Scene`."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from facelab.core import options
from facelab.ui import models
from facelab.ui.workspace.points import Scheme
from facelab.ui.workspace.registry import Workspace
from facelab.ui.workspace.results import Made
from facelab.ui.workspace.tasks import QUICK, PendingError, Task
from facelab.ui.workspace.tray import Photo, Tray

WAIT_SECONDS = 0.3  # Then the page hears how far a job is, and asks again.

Block = dict[str, Any]  # One thing on the page, as `page/blocks.js` draws it.


@dataclass(frozen=True)
class Scene:
    """One state of the tray and of the controls. `scene[OPTION]` is that control's checked value.

    It notes which controls were read, so the page knows which changes outdate an answer.
    """

    workspace: Workspace
    tray: Tray
    models: models.OwnModels
    settings: Mapping[str, Any]
    section: str  # Controls are named SECTION.OPTION.
    read: set[str] = field(default_factory=set)
    task: Task | None = None  # Where the scene serves an action.

    def __getitem__(self, option: options.Option[Any]) -> Any:
        given, option = self.raw(option.name), models.offered(option, self.models)
        if isinstance(option, options.Choice):
            # A choice that is gone, such as another population's group, gives way to the default.
            known = [own for own in _as_list(given) if own in list(option.choices)]
            given = known if option.many else next(iter(known), None)
        elif option.many and isinstance(given, str):
            given = [_typed(word, option) for word in _words(given, option)]
        return models.resolved(option, option.parse(given, hosted=True), self.models)

    def arguments(self, *wanted: options.Option[Any]) -> dict[str, Any]:
        return {option.name: self[option] for option in wanted}

    def clamped(self, option: options.Whole[int]) -> int:
        """For a range that changes with the tray. Its control stops at the same ends."""
        given = self.raw(option.name)
        given = given if isinstance(given, int | float) else option.default
        return int(min(max(given, option.low), option.high))

    def raw(self, name: str) -> Any:
        self.read.add(setting := self.setting(name))
        return self.settings.get(setting)

    def setting(self, name: str) -> str:
        return f"{self.section}.{name}"

    def within(self, section: str) -> "Scene":
        return replace(self, section=section)

    @property
    def running(self) -> Task:
        assert self.task is not None
        return self.task

    def file(self, name: str) -> Path:
        """For an action to write."""
        return self.running.folder / name

    def later[Value](
        self, purpose: str, key: Hashable, make: Callable[[Task], Value], kind: str = QUICK
    ) -> Value:
        """A slow value, kept while `key` stays the same. `make` may use only what is in `key`."""
        if self.task is None:

            def start(task: Task) -> Value:
                if kind != QUICK:  # Only long jobs write files.
                    self.workspace.check_room(0, 0)
                return make(task)

            return self.workspace.tasks.ensure(purpose, key, kind, start).result(WAIT_SECONDS)
        # An action finishes with the state that it began with, even if the page has moved on.
        while shared := self.workspace.tasks.find(purpose, key):
            try:
                return shared.result(WAIT_SECONDS)
            except PendingError as pending:
                self.task.report(str(pending))
        return make(self.task)


@dataclass(frozen=True)
class Panel:
    """A part of a tab. One with a `fold` title is drawn only while that is open."""

    draw: Callable[[Scene], Sequence[Block | None]]
    area: Literal["stage", "controls", "below"]
    fold: str = ""

    @property
    def name(self) -> str:
        return self.draw.__name__


# What a button does: it gives a file to download, results for the tray, or controls' new values.
Action = Callable[[Scene], Path | list[Made] | dict[str, Any]]


def _own_scheme(scene: Scene, photo: Photo) -> Scheme:
    return Scheme.for_photos([photo], None, head=False)


@dataclass(frozen=True)
class Tab:
    name: str
    title: str
    panels: Sequence[Panel]
    actions: Mapping[str, Action] = field(default_factory=dict)
    scheme: Callable[[Scene, Photo], Scheme] = _own_scheme  # Of the points that the editor shows.
    linked: Callable[[Scene], list[Photo]] = lambda _: []  # The photos that share added pairs.
    shows_every_face: bool = False

    def description(self) -> dict[str, Any]:
        panels = [{"name": p.name, "area": p.area, "fold": p.fold} for p in self.panels]
        return {"name": self.name, "title": self.title, "panels": panels}


def menu(name: str, choices: Sequence[str], about: str = "") -> options.Choice[str]:
    """A choice that only the page has. The first is its default."""
    return options.Choice(name, choices[0], about, choices)


def _as_list(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]


def _words(text: str, option: options.Option[Any]) -> list[str]:
    """A value may hold a comma, as a place does, and between semicolons also a space."""
    between = (
        r"[\s,;]+" if isinstance(option, options.Number) else r";" if ";" in text else r",?\s+"
    )
    return [word.strip() for word in re.split(between, text) if word.strip()]


def _typed(word: str, option: options.Option[Any]) -> Any:
    with suppress(ValueError):  # The option then names what it expects.
        return option.text_type(word)
    return word
