"""The first pass over a set of photos: who is in it, and their points."""

import os
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, Size
from facelab.core.errors import FacelabError, InputError
from facelab.core.notices import Notice, Progress, Tell, quietly, warn
from facelab.core.portrait import Portrait
from facelab.core.template import Template, shared_template
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, is_one_image, name_of, read_image, rereadable, write_image
from facelab.io.inputs import Inputs, gather
from facelab.io.labels import read_labels
from facelab.io.names import composed, folded
from facelab.io.points import point_file_of
from facelab.ops.batches import attempts
from facelab.ops.finding import PointsLike, find_portrait, own_point_file
from facelab.ops.frames import Frames

MOST_GROUPS = 64

Photos = PathLike | Iterable[ImageLike] | Inputs
Points = Literal["files"] | Sequence[PointsLike | None] | None
Groups = PathLike | Sequence[str | Sequence[str] | None] | None


@dataclass(frozen=True)
class Member:
    """A portrait without its pixels, so that any number fit in memory."""

    source: ImageLike
    name: str
    size: Size
    points: Floats
    template: Template
    point_format: str
    groups: frozenset[str]
    weight: float
    was_portrait: bool
    history: tuple[str, ...]

    def without_pixels(self) -> Portrait:
        blank = np.zeros((1, 1, 3), np.uint8)
        return Portrait(
            blank, self.points, self.template, self.name, self.point_format, (), self.history
        )

    def portrait(self) -> Portrait:
        return self.without_pixels().changed(read_image(self.source))


@dataclass(frozen=True)
class _Candidate:
    source: Any
    place: Path  # Its subfolders are groups.
    points: Any = None
    groups: list[str] = field(default_factory=list)
    weight: Any = 1
    was_portrait: bool = False


@contextmanager
def members_of(
    photos: Photos,
    points: Points = None,
    groups: Groups = None,
    weights: Sequence[float] | None = None,
    *,
    leave_out: Iterable[str] = (),
    model: PathLike | None = None,
    tell: Tell = warn,
    progress: Progress = quietly,
) -> Iterator[list[Member]]:
    """They can be read within the block, and share one template.

    A photo that can't be used is told and left out.
    """
    with tempfile.TemporaryDirectory() as scratch:

        def tell_plainly(notice: Notice) -> None:
            source, text = (s.replace(f"{scratch}{os.sep}", "") for s in (notice.source, notice))
            tell(Notice(notice.kind, source, text))

        from_files = isinstance(points, str) and options.choice("points", points, {"files": True})
        candidates, inputs = _listed(photos, Path(scratch))
        tables = inputs.labels() if groups is None else []
        tables = [Path(groups)] if isinstance(groups, str | os.PathLike) else tables
        point_files = map(point_file_of, inputs.photos) if from_files else ()
        inputs.tell_unused(tell_plainly, [*tables, *point_files])
        if not from_files:
            given = zip(
                candidates, options.one_each("points", points, len(candidates)), strict=True
            )
            candidates = [c if own is None else replace(c, points=own) for c, own in given]
        candidates = _labelled(candidates, tables, groups, weights, tell_plainly)
        names = _names(candidates)
        unwanted = [leave_out] if isinstance(leave_out, str) else leave_out
        for name in {_named(composed(name), list(names)) for name in unwanted}:
            del names[name]
        members = _found(names, from_files, model, tell_plainly, progress)
        labelled = {group for candidate in candidates for group in candidate.groups}
        for group in sorted(labelled.difference(*(m.groups for m in members if m.weight))):
            tell(Notice("unused", group, f"the group {group!r} has no members left"))
        yield members


def lasting(
    found: AbstractContextManager[list[Member]],
) -> tuple[list[Member], Callable[[Frames], Frames]]:
    """The members, and a function that keeps a zip's photos for as long as frames need them."""
    files = ExitStack()

    def keep(frames: Frames) -> Frames:
        weakref.finalize(frames.play, files.close)
        return frames

    return files.enter_context(found), keep


def in_group(members: list[Member], group: str | None) -> list[Member]:
    chosen = [m for m in members if group is None or folded(str(group)) in map(folded, m.groups)]
    if not chosen:
        raise InputError(f"the group {group!r} has no members")
    return chosen


def _found(
    named: dict[str, _Candidate],
    from_files: bool,
    model: PathLike | None,
    tell: Tell,
    progress: Progress,
) -> list[Member]:
    def find(name: str) -> tuple[Member, tuple[Notice, ...]]:
        own = named[name]
        points = own_point_file(name_of(own.source, name)) if from_files else own.points
        found = find_portrait(own.source, points, model=model, name=name)
        known = (found.size, found.points, found.template, found.point_format)
        labels = frozenset(own.groups), own.weight, own.was_portrait
        return Member(own.source, name, *known, *labels, found.history), found.notices

    members = []
    for name, outcome in progress(attempts(find, named), "Finding points", len(named)):
        if isinstance(outcome, FacelabError):
            tell(Notice("skipped", name, f"skipped {outcome}"))
            continue
        members.append(outcome[0])
        for notice in outcome[1]:
            tell(notice)
    if not members:
        raise InputError(f"none of the {len(named)} photos can be used")
    template = shared_template([(member.name, member.template) for member in members])
    return [replace(member, template=template) for member in members]


def _names(candidates: list[_Candidate]) -> dict[str, _Candidate]:
    """Each one's place, or where two share it, its whole path."""
    uses, named = Counter(c.place for c in candidates), {}
    for number, candidate in enumerate(candidates, 1):
        name = candidate.place.as_posix()
        name = name_of(candidate.source, name) if uses[candidate.place] > 1 else name
        named[f"{name} ({number})" if name in named else name] = candidate
    return named


def _named(wanted: str, names: list[str]) -> str:
    if wanted in names:
        return wanted
    alike = {name for name in names if Path(name).name == wanted}
    if len(alike) != 1:
        cause = "several photos have this name" if alike else "there is no such photo to leave out"
        raise InputError(f"{wanted}: {cause}")
    return alike.pop()


def _labelled(
    candidates: list[_Candidate],
    tables: list[Path],
    groups: Groups,
    weights: Sequence[float] | None,
    tell: Tell,
) -> list[_Candidate]:
    """With their groups and weights."""
    count = len(candidates)
    labels, amounts = [list(c.place.parts[:-1]) for c in candidates], [1.0] * count
    paths = [Path(name_of(c.source, c.place.as_posix())) for c in candidates]
    for table in tables:
        # Two folders may both have a photo 1.jpg, and each folder's list means its own.
        own = [n for n in range(count) if groups is None and table.parent in paths[n].parents]
        own = own or [*range(count)]
        listed, listed_weights = read_labels(table, [paths[n] for n in own], tell)
        for at, n in enumerate(own):
            labels[n] += listed[at]
            amounts[n] *= listed_weights[at] if listed_weights else 1
    if groups is not None and not tables:
        entries = options.one_each("groups", groups, count)
        labels = [[str(g) for g in np.ravel([] if entry is None else entry)] for entry in entries]
    spellings = {folded(group): composed(group) for own in reversed(labels) for group in own}
    if len(spellings) > MOST_GROUPS:
        raise InputError(f"the labels make {len(spellings)} groups; the most is {MOST_GROUPS}")
    amounts = amounts if weights is None else options.one_each("weights", weights, count)
    return [
        replace(
            candidate,
            groups=[spellings[folded(group)] for group in own],
            weight=options.number("a weight", amount, 0, 1e9),
        )
        for candidate, own, amount in zip(candidates, labels, amounts, strict=True)
    ]


def _listed(photos: Photos, scratch: Path) -> tuple[list[_Candidate], Inputs]:
    if isinstance(photos, Inputs):
        return [_Candidate(*entry) for entry in photos.photos.items()], photos
    given: Any = [photos] if isinstance(photos, str | os.PathLike) else photos
    if not isinstance(given, Iterable) or is_one_image(given):
        raise InputError("expected a folder, a zip or a list of photos")
    entries: list[_Candidate | Path] = []
    for number, photo in enumerate(given, 1):
        if isinstance(photo, str | os.PathLike):
            entries.append(Path(photo))
            continue
        place = Path(Path(name_of(photo, "")).name or f"photo {number}")
        candidate = _Candidate(rereadable(photo), place, was_portrait=isinstance(photo, Portrait))
        if isinstance(given, Iterator):  # Both passes need it, and memory mustn't grow.
            write_image(spooled := scratch / f"photo {number}.bmp", candidate.source)
            stub = photo.without_pixels() if isinstance(photo, Portrait) else None
            candidate = replace(candidate, source=spooled, points=stub)
        entries.append(candidate)
    candidates, inputs = [], Inputs()
    for entry in entries:
        if isinstance(entry, Path):
            own = gather([entry], scratch, among_others=len(entries) > 1)
            candidates += [_Candidate(*found) for found in own.photos.items()]
            inputs.photos |= own.photos
            inputs.others += own.others
        else:
            candidates.append(entry)
    if not candidates:
        raise InputError("there are no photos")
    return candidates, inputs
