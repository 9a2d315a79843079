"""What a job declares, and what it is given when it runs."""

import os
import re
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, Literal

from facelab.core.errors import FacelabError, InputError
from facelab.core.notices import Kind, Notice, Progress, Tell, quietly
from facelab.core.options import Option
from facelab.io.inputs import Inputs, gather
from facelab.io.video import frames_in
from facelab.ops.batches import attempts

# "each": photos, one at a time. "set": photos, together. "optional": one photo or none.
Takes = Literal["each", "set", "optional", "video", "list", "nothing"]
Bound = Literal[
    "photos in a morph",
    "frames in a morph",
    "pixels in a morph",
    "pairs",
    "photos in a set",
    "frames in a video",
    "pixels in a frame",
    "pixels in a video",
]


@dataclass(frozen=True)
class Output:
    """A file, a folder that the user named, or one in which the job names its usual result."""

    path: Path
    kind: Literal["file", "folder", "usual"]

    @classmethod
    def typed(cls, text: str) -> "Output":
        # The .05 of results_2024.01.05 is no suffix.
        has_suffix = any(letter.isalpha() for letter in Path(text).suffix)
        is_folder = text.endswith(("/", os.sep)) or not has_suffix or Path(text).is_dir()
        return cls(Path(text), "folder" if is_folder else "file")

    @property
    def is_folder(self) -> bool:
        return self.kind != "file"

    def file(self, usual_name: str) -> Path:
        return self.path / usual_name if self.is_folder else self.path


@dataclass
class Request:
    """One run of a job. `request[OPTION]` is that option's checked value."""

    given: list[Path]
    outputs: list[Output]
    values: Mapping[str, Any]
    scratch: Path
    listener: Tell
    progress: Progress = quietly
    emit: Callable[[str], object] = lambda _: None  # Takes what a command prints as its result.
    force: bool = False
    bounds: Mapping[Bound, int] = field(default_factory=dict)  # Only a shared server has any.
    complete: bool = True  # Whether nothing was skipped.

    def __getitem__(self, option: Option[Any]) -> Any:
        return self.values.get(option.name, option.default)

    def arguments(self, *options: Option[Any]) -> dict[str, Any]:
        return {option.name: self[option] for option in options}

    @property
    def output(self) -> Output:
        return self.outputs[0]

    def inputs(self, given: Sequence[Path] | None = None) -> Inputs:
        outputs = (output.path for output in self.outputs)
        inputs = gather(self.given if given is None else given, self.scratch, outputs)
        if not inputs.photos:
            raise InputError(
                f"{inputs.others[0]}: not a photo" if inputs.others else "there are no photos"
            )
        return inputs

    def plain(self, text: object) -> str:
        """Without the folder that uploads and zips were put in."""
        return re.sub(rf"{re.escape(f'{self.scratch}{os.sep}')}(uploads-\d+[/\\])?", "", str(text))

    def tell(self, notice: Notice) -> None:
        self.complete = self.complete and notice.kind != "skipped"
        self.listener(Notice(notice.kind, self.plain(notice.source), self.plain(notice)))

    def say(self, kind: Kind, source: object, text: str) -> None:
        self.tell(Notice(kind, source, text))

    def written(self, path: Path, notices: Iterable[Notice] = ()) -> None:
        for notice in (Notice("done", path, f"{path}: written"), *notices):
            self.tell(notice)

    def within(self, what: Bound, amount: float) -> None:
        if amount > (most := self.bounds.get(what, amount)):
            raise InputError(f"the app takes up to {most:,} {what}; the command takes more")

    def protect(self, inputs: Iterable[Path | None], outputs: Iterable[Path]) -> None:
        """Refuse before any work starts. A folder stands for its numbered frames."""
        files = [
            file for path in outputs for file in (frames_in(path) if path.is_dir() else [path])
        ]
        if not (existing := [path for path in files if path.exists()]):
            return
        named = (value for value in self.values.values() if isinstance(value, Path))
        sources = {_identity(p) for p in (*inputs, *self.given, *named) if p and p.exists()}
        for path in existing:
            if _identity(path) in sources:
                raise InputError(f"{path}: this would overwrite an input; choose another name")
        if not self.force:
            raise InputError(f"{existing[0]}: it exists already; add --force to overwrite it")

    def each[Item, Result](
        self, work: Callable[[Item], Result], items: Collection[Item], label: str
    ) -> Iterator[tuple[Item, Result]]:
        """Work on all cores. An item that fails is named and skipped."""
        done = 0
        for item, result in self.progress(attempts(work, items), label, len(items)):
            if isinstance(result, FacelabError):
                self.say("skipped", getattr(item, "name", item), f"error: {result}")
            else:
                done += 1
                yield item, result
        if len(items) > 1:
            self.say("done", "", f"{done} of {len(items)} done")


@dataclass(frozen=True)
class Job:
    """`run`'s docstring is the job's help. The order of `options` is that of its endpoint."""

    name: str  # As the command spells it, such as "pca vary".
    run: Callable[[Request], None]
    takes: Takes
    options: Sequence[Option[Any]]
    output: str  # What -o may be. Empty if the job only prints.
    _: KW_ONLY
    prints_faces: bool = False  # Then -o is optional and repeatable, and an endpoint gives JSON.
    hosted: bool = True  # Whether the app offers it.

    @property
    def help(self) -> str:
        return self.run.__doc__ or ""

    def values(self, given: Mapping[str, Any], hosted: bool = False) -> dict[str, Any]:
        """What a user typed, checked. A visitor can't set the options that are `local`."""
        offered = [option for option in self.options if not (hosted and option.local)]
        return {option.name: option.parse(given.get(option.name), hosted) for option in offered}

    def perform(
        self,
        given: Sequence[Path],
        outputs: Sequence[Output],
        values: Mapping[str, Any],
        **hooks: Any,
    ) -> bool:
        """Run it, and say whether nothing was skipped. `hooks` are fields of `Request`."""
        with tempfile.TemporaryDirectory() as own:
            hooks.setdefault("scratch", Path(own))
            request = Request(list(given), list(outputs), values, **hooks)
            try:
                self.run(request)
            except FacelabError as error:
                raise type(error)(request.plain(error)) from error
        return request.complete


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
