"""Jobs on many files: finding them, naming the outputs, and carrying on past a bad one."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from facelab.core.errors import CheckpointError, FacelabError, InputError
from facelab.core.parallel import Item, Result, in_order
from facelab.io.files import PathLike
from facelab.io.images import READABLE_SUFFIXES, images_under
from facelab.io.tables import read_rows

MOST_NAME_LENGTH = 120
NAME_HEADINGS = ("name", "output", "out")


@dataclass(frozen=True)
class Pair:
    first: Path
    second: Path
    name: str  # The output's, without a suffix.
    problem: str = ""  # What is wrong with its row.

    def photos(self) -> list[Path]:
        if self.problem:
            raise InputError(self.problem)
        return [self.first, self.second]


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
        if not photos and len(paths) == 1:
            raise InputError(f"{path}: there are no photos in this folder")
        if not photos:  # Reading it fails, so it is named and skipped as a bad file is.
            found[path] = Path(path.resolve().name)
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
    headings = [cell.lower() for cell in rows[start - 1][1]] if start else []
    named = [n for n, heading in enumerate(headings) if heading in NAME_HEADINGS]
    columns = [n for n, cell in enumerate(rows[start][1]) if _is_photo(cell) and n not in named]
    columns = columns[:2] if len(columns) > 1 else [0, 1]
    columns += named or ([2] if columns == [0, 1] and len(headings) < 3 else [])
    firsts, seconds, names, problems = [], [], [], []
    for line, row in rows[start:]:
        cells = [row[column] if column < len(row) else "" for column in (*columns, len(row))]
        problems.append("" if all(cells[:2]) else f"{path}: line {line} must have two photos")
        first, second = (path.parent / cell.replace("\\", "/") for cell in cells[:2])
        name = re.sub(r'[\0-\x1f<>:"|?*]', "", PureWindowsPath(cells[2]).name).strip(".")
        if Path(name).suffix.lower() in (".mp4", *READABLE_SUFFIXES):
            name = Path(name).stem
        firsts.append(first)
        seconds.append(second)
        names.append((name or f"{first.stem}-{second.stem}")[:MOST_NAME_LENGTH])
    pairs = zip(firsts, seconds, _numbered_apart(names), problems, strict=True)
    return [Pair(*pair) for pair in pairs]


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
