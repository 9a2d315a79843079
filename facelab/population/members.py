"""The first pass over a set of photos: who is in it, and their points."""

import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from facelab.core import options
from facelab.core.errors import FacelabError, InputError
from facelab.io import archives
from facelab.io.batches import attempts, find_photos
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, name_of, read_image, write_image
from facelab.io.points import point_file_of
from facelab.ops.subjects import PointsLike, Subject, check_same_count, find_subject
from facelab.population.labels import read_labels

MOST_GROUPS = 64

Photos = PathLike | Iterable[ImageLike]
Points = Literal["files"] | Sequence[PointsLike | None] | None
Groups = PathLike | Sequence[str | Sequence[str] | None] | None
Tell = Callable[[str], None]
# Wraps the items of a pass, given a label and their number.
Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)


def quietly(items: Iterable[Any], label: str, total: int) -> Iterable[Any]:
    return items


@dataclass(frozen=True)
class Member:
    source: ImageLike
    name: str
    subject: Subject
    groups: frozenset[str]
    weight: float


@dataclass
class Listing:
    sources: list[ImageLike] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    folders: list[list[str]] = field(default_factory=list)  # Each photo's subfolders.
    table: Path | None = None  # The labels that came with the photos.

    def add(self, source: ImageLike, place: Path) -> None:
        self.sources.append(source)
        self.names.append(place.as_posix())
        self.folders.append(list(place.parts[:-1]))


def find_members(
    photos: Photos,
    points: Points,
    groups: Groups,
    weights: Sequence[float] | None,
    leave_out: Iterable[str],
    scratch: Path,
    tell: Tell,
    progress: Progress,
) -> list[Member]:
    """A photo that can't be used is told and left out. No pixels are kept."""
    listing = _listed(photos, scratch)
    sources, names = listing.sources, listing.names
    labels, amounts = _labelled(listing, groups, weights, tell)
    from_files = isinstance(points, str) and options.choice("points", points, {"files": True})
    given = options.one_each("points", None if from_files else points, len(sources))
    unwanted = {
        _named(name, names) for name in ([leave_out] if isinstance(leave_out, str) else leave_out)
    }

    def find(place: int) -> Subject:
        source, shape = sources[place], given[place]
        if from_files and (shape := point_file_of(Path(str(source)))) is None:
            raise InputError(f"{names[place]}: its point file is missing")
        return find_subject(source, names[place], shape)[1]

    wanted = [n for n, name in enumerate(names) if name not in unwanted]
    members = []
    for n, found in progress(attempts(find, wanted), "Finding points", len(wanted)):
        if isinstance(found, FacelabError):
            tell(f"skipped {found}".replace(f"{scratch}/", ""))
        else:
            members.append(Member(sources[n], names[n], found, labels[n], amounts[n]))
    if not members:
        raise InputError(f"none of the {len(sources)} photos can be used")
    check_same_count([member.subject for member in members])
    for group in sorted(set().union(*labels).difference(*(m.groups for m in members if m.weight))):
        tell(f"the group {group!r} has no members left")
    return members


def _named(wanted: str, names: list[str]) -> str:
    if wanted in names:
        return wanted
    alike = {name for name in names if Path(name).name == wanted}
    if len(alike) != 1:
        cause = "several photos have this name" if alike else "there is no such photo to leave out"
        raise InputError(f"{wanted}: {cause}")
    return alike.pop()


def _labelled(
    listing: Listing, groups: Groups, weights: Sequence[float] | None, tell: Tell
) -> tuple[list[frozenset[str]], list[float]]:
    """Each photo's groups and weight."""
    count, labels = len(listing.sources), listing.folders
    groups = listing.table if groups is None else groups
    if isinstance(groups, str | os.PathLike):
        paths = [
            Path(name_of(*photo)) for photo in zip(listing.sources, listing.names, strict=True)
        ]
        read, listed_weights = read_labels(groups, paths, tell)
        labels = [own + more for own, more in zip(labels, read, strict=True)]
        weights = listed_weights if weights is None else weights
    elif groups is not None:
        entries = options.one_each("groups", groups, count)
        labels = [[str(g) for g in np.ravel([] if entry is None else entry)] for entry in entries]
    spellings = {group.casefold(): group for own in reversed(labels) for group in own}
    if len(spellings) > MOST_GROUPS:
        raise InputError(f"the labels make {len(spellings)} groups; the most is {MOST_GROUPS}")
    amounts = [1] * count if weights is None else options.one_each("weights", weights, count)
    return (
        [frozenset(spellings[group.casefold()] for group in own) for own in labels],
        [options.number("a weight", amount, 0, 1e9) for amount in amounts],
    )


def _listed(photos: Photos, scratch: Path) -> Listing:
    photos = [photos] if isinstance(photos, str | os.PathLike) else photos
    if not isinstance(photos, Iterable) or (isinstance(photos, np.ndarray) and photos.ndim < 4):
        raise InputError("expected a folder, a zip or a list of photos")
    listing, alone = Listing(), isinstance(photos, Sized) and len(photos) == 1
    for number, photo in enumerate(photos, 1):
        if not isinstance(photo, str | os.PathLike):
            if isinstance(photos, Iterator):  # Both passes need it, and memory mustn't grow.
                write_image(spooled := scratch / f"photo {number}.bmp", read_image(photo))
                photo = spooled
            listing.add(photo, Path(f"photo {number}"))
            continue
        path = Path(photo)
        if path.suffix.lower() == ".zip":
            archives.unpack(path, path := scratch / str(number) / path.stem)
        if not path.is_dir():
            listing.add(path, Path(path.name))
            continue
        for file, place in find_photos([path]).items():
            listing.add(file, place if alone else path.resolve().name / place)
        if alone:
            listing.table = next(
                (f for f in path.iterdir() if f.name.lower() == "labels.csv"), None
            )
    if not listing.sources:
        raise InputError("there are no photos")
    uses = Counter(listing.names)
    named = zip(listing.sources, listing.names, strict=True)
    listing.names = [name_of(source, name) if uses[name] > 1 else name for source, name in named]
    return listing
