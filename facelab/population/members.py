"""The first pass over a set of photos: who is in it, and their points."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import PIL.Image

from facelab import options
from facelab.batches import attempts, find_photos
from facelab.errors import FacelabError, InputError
from facelab.io import archives
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, read_image, write_image
from facelab.io.points import point_file_of
from facelab.population.labels import read_labels
from facelab.subjects import PointsLike, Subject, check_same_count, find_subject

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
    sources, names, labels = _listed(photos, scratch)
    if isinstance(groups, str | os.PathLike):
        paths = [
            Path(s if isinstance(s, str | os.PathLike) else n)
            for s, n in zip(sources, names, strict=True)
        ]
        read, listed_weights = read_labels(groups, paths, tell)
        labels = [own + more for own, more in zip(labels, read, strict=True)]
        weights = listed_weights if weights is None else weights
    elif groups is not None:
        entries = options.one_each("groups", groups, len(sources))
        labels = [[str(g) for g in np.ravel([] if entry is None else entry)] for entry in entries]
    if len(every_group := {group for own in labels for group in own}) > MOST_GROUPS:
        raise InputError(f"the labels make {len(every_group)} groups; the most is {MOST_GROUPS}")
    amounts = (
        [1.0] * len(sources)
        if weights is None
        else options.one_each("weights", weights, len(sources))
    )
    amounts = [options.number("a weight", amount, 0, 1e9) for amount in amounts]
    from_files = isinstance(points, str) and options.choice("points", points, {"files": True})
    given = options.one_each("points", None if from_files else points, len(sources))
    unwanted = set(leave_out)
    if unknown := unwanted - {*names, *(Path(name).name for name in names)}:
        raise InputError(f"{min(unknown)}: there is no such photo to leave out")

    def find(place: int) -> Subject:
        source, shape = sources[place], given[place]
        if from_files and (shape := point_file_of(Path(str(source)))) is None:
            raise InputError(f"{names[place]}: its point file is missing")
        return find_subject(source, names[place], shape)[1]

    wanted = [n for n, name in enumerate(names) if unwanted.isdisjoint((name, Path(name).name))]
    members = []
    for n, found in progress(attempts(find, wanted), "Finding points", len(wanted)):
        if isinstance(found, FacelabError):
            tell(f"skipped {found}".replace(f"{scratch}/", ""))
        else:
            members.append(Member(sources[n], names[n], found, frozenset(labels[n]), amounts[n]))
    if not members:
        raise InputError(f"none of the {len(sources)} photos can be used")
    check_same_count([member.subject for member in members])
    for group in sorted(every_group.difference(*(member.groups for member in members))):
        tell(f"the group {group!r} has no members left")
    return members


def _listed(photos: Photos, scratch: Path) -> tuple[list[ImageLike], list[str], list[list[str]]]:
    """Each photo, its name, and its subfolders, which are groups."""
    if isinstance(photos, PIL.Image.Image) or (isinstance(photos, np.ndarray) and photos.ndim < 4):
        raise InputError("expected a folder or a list of photos, not one picture")
    entries: list[tuple[ImageLike, Path]] = []
    one_shot = isinstance(photos, Iterator)
    for number, photo in enumerate(
        [photos] if isinstance(photos, str | os.PathLike) else photos, 1
    ):
        if isinstance(photo, str | os.PathLike):
            path = Path(photo)
            if path.suffix.lower() == ".zip":
                archives.unpack(path, path := scratch / str(number))
            entries += find_photos([path]).items()
        elif one_shot:  # Both passes need it, and memory mustn't grow.
            write_image(path := scratch / f"photo {number}.bmp", read_image(photo))
            entries.append((path, Path(f"photo {number}")))
        else:
            entries.append((photo, Path(f"photo {number}")))
    if not entries:
        raise InputError("there are no photos")
    sources, places = zip(*entries, strict=True)
    return list(sources), [p.as_posix() for p in places], [list(p.parts[:-1]) for p in places]
