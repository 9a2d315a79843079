"""Jobs on many files: finding them, naming the outputs, and carrying on past a bad one."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from facelab.errors import CheckpointError, FacelabError, InputError
from facelab.io.files import PathLike
from facelab.io.images import READABLE_SUFFIXES, images_under
from facelab.io.tables import read_rows
from facelab.parallel import Item, Result, in_order


@dataclass(frozen=True)
class Pair:
    first: Path
    second: Path
    name: str  # The output's, without a suffix.


def batch(
    job: Callable[[Path], Result], photos: PathLike | Iterable[PathLike]
) -> Iterator[tuple[Path, Result | FacelabError]]:
    """Run `job` on all cores, for each photo and for every photo in each folder.

    Gives each path in order, with its result or with the error that it caused.
    """
    paths = [photos] if isinstance(photos, str | os.PathLike) else photos
    return attempts(job, find_photos([Path(path) for path in paths]))


def attempts(
    job: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[tuple[Item, Result | FacelabError]]:
    def attempt(item: Item) -> tuple[Item, Result | FacelabError]:
        try:
            return item, job(item)
        except CheckpointError:
            raise  # It isn't this file's fault, and every other would fail too.
        except FacelabError as error:
            return item, error

    return in_order(attempt, items)


def find_photos(paths: Sequence[Path], outputs: Sequence[Path] = ()) -> dict[Path, Path]:
    """Each photo, and its place within the folder that held it.

    Subfolders that are among the `outputs` hold an earlier run's results, and are passed over.
    """
    found = {}
    for path in paths:
        if not path.is_dir():
            found[path] = Path(path.name)
            continue
        passed_over = {o.resolve() for o in outputs if path.resolve() in o.resolve().parents}
        photos = [p for p in images_under(path) if passed_over.isdisjoint(p.resolve().parents)]
        if not photos:
            raise InputError(f"{path}: there are no photos in this folder")
        base = path if len(paths) == 1 else path.parent
        found |= {photo: photo.relative_to(base) for photo in photos}
    return found


def output_stems(photos: dict[Path, Path]) -> dict[Path, str]:
    """A name for each photo's results, without a suffix. No two are alike, even but for case."""
    stems = {photo: str(place.with_suffix("")) for photo, place in photos.items()}
    counts = Counter(stem.casefold() for stem in stems.values())
    whole = [str(photos[p]) if counts[stem.casefold()] > 1 else stem for p, stem in stems.items()]
    return dict(zip(photos, _numbered_apart(whole), strict=True))


def read_pairs(path: Path) -> list[Pair]:
    """Rows of two photos, relative to the list, and optionally a name for the output."""
    rows = read_rows(path)
    start = next((n for n, (_, row) in enumerate(rows) if any(map(_is_photo, row))), None)
    if start is None:
        raise InputError(f"{path}: no row names a photo; expected rows like 'a.jpg,b.jpg'")
    firsts, seconds, names = [], [], []
    for line, row in rows[start:]:
        if len(row) not in (2, 3) or not all(row[:2]):
            raise InputError(f"{path}: line {line} must have two photos, and may have a name")
        first, second = (path.parent / cell.replace("\\", "/") for cell in row[:2])
        name = PureWindowsPath(row[2]).name.strip(".") if len(row) == 3 else ""
        if Path(name).suffix.lower() in (".mp4", *READABLE_SUFFIXES):
            name = Path(name).stem
        firsts.append(first)
        seconds.append(second)
        names.append(name or f"{first.stem}-{second.stem}")
    return [Pair(*pair) for pair in zip(firsts, seconds, _numbered_apart(names), strict=True)]


def _is_photo(cell: str) -> bool:
    return Path(cell).suffix.lower() in READABLE_SUFFIXES


def _numbered_apart(names: list[str]) -> list[str]:
    taken: set[str] = set()
    uses: Counter[str] = Counter()
    result = []
    for name in names:
        unique = name
        while unique.casefold() in taken:
            uses[name] += 1
            unique = f"{name}-{uses[name] + 1}"
        taken.add(unique.casefold())
        result.append(unique)
    return result
