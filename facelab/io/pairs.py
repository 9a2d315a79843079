"""A list of the pairs of photos to morph."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from facelab.core.errors import InputError
from facelab.io.images import READABLE_SUFFIXES
from facelab.io.inputs import images_under
from facelab.io.names import Match, PhotoIndex, numbered_apart
from facelab.io.tables import cell_at, read_table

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


def read_pairs(path: Path, photos: Sequence[Path] | None = None) -> list[Pair]:
    """Rows of two photos, and optionally a name for the output.

    A photo is named from the list's folder, or by the end of its path with or without the suffix.
    Where `photos` are given, only those can be named.
    """
    rows, finder = read_table(path).rows, _Finder(path, photos)
    start = next((n for n, (_, row) in enumerate(rows) if any(map(finder.names_photo, row))), None)
    if start is None:
        raise InputError(f"{path}: no row names a photo; expected rows like 'a.jpg,b.jpg'")
    # A row whose photos are both missing is still a pair, and headings have no numbers in them.
    while start and sum(bool(re.search(r"\d\d", cell)) for cell in rows[start - 1][1]) > 1:
        start -= 1
    headings = [cell.lower() for cell in rows[start - 1][1]] if start else []
    named = [n for n, heading in enumerate(headings) if heading in NAME_HEADINGS]
    holding = {n for _, row in rows[start:] for n, c in enumerate(row) if finder.names_photo(c)}
    columns = sorted(holding - {*named})[:2]
    columns = columns if len(columns) > 1 else [0, 1]
    columns += named or ([2] if columns == [0, 1] and len(headings) < 3 else [])
    pairs = [
        _pair(f"{path}: line {line}", [cell_at(row, n) for n in (*columns, len(row))], finder)
        for line, row in rows[start:]
    ]
    names = numbered_apart([pair.name for pair in pairs])
    return [Pair(p.first, p.second, name, p.problem) for p, name in zip(pairs, names, strict=True)]


class _Finder:
    def __init__(self, listing: Path, photos: Sequence[Path] | None) -> None:
        self.folder, self.confined = listing.parent, photos is not None
        self._photos = photos
        self._index: PhotoIndex | None = None

    @property
    def index(self) -> PhotoIndex:
        if self._index is None:  # Most lists have exact paths, and the folder may be a large one.
            self._photos = images_under(self.folder) if self._photos is None else self._photos
            self._index = PhotoIndex(self._photos)
        return self._index

    def names_photo(self, cell: str) -> bool:
        if PureWindowsPath(cell).suffix.lower() in READABLE_SUFFIXES:
            return True
        return self.index.match(cell) == Match.STEM or (
            cell.isdecimal() and any(photo.stem == cell for photo in self.found(cell))
        )

    def found(self, cell: str) -> list[Path]:
        exact = self.folder / cell.replace("\\", "/")
        if exact in (self._photos or ()) or (not self.confined and os.path.isfile(exact)):  # noqa: PTH113
            return [exact]
        places = self.index.find(cell)
        # Reading a missing file names the cause.
        return [(self._photos or ())[n] for n in places] or [exact] * (not self.confined)


def _pair(row: str, cells: list[str], finder: _Finder) -> Pair:
    problem, photos = "" if all(cells[:2]) else f"{row} must have two photos", []
    for cell in cells[:2]:
        found = finder.found(cell) if cell else []
        if len(found) != 1 and not problem:
            fault = "several photos are called" if found else "there is no photo"
            problem = f"{row}: {fault} {cell}"
        photos.append(found[0] if found else finder.folder / PureWindowsPath(cell).name)
    name = re.sub(r'[\0-\x1f<>:"|?*]', "", PureWindowsPath(cells[2]).name).strip(".")
    if Path(name).suffix.lower() in (".mp4", *READABLE_SUFFIXES):
        name = Path(name).stem
    name = name or f"{photos[0].stem}-{photos[1].stem}"
    return Pair(photos[0], photos[1], name[:MOST_NAME_LENGTH], problem)
