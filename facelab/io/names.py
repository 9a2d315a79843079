"""Comparing, ordering and matching files' names as people mean them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path, PureWindowsPath

from facelab.io.files import PathLike
from facelab.io.images import READABLE_SUFFIXES


def composed(name: str) -> str:
    """macOS stores é as an e and an accent, and everyone types it as one letter."""
    return unicodedata.normalize("NFC", name)


def folded(name: str) -> str:
    """For comparing names."""
    return composed(name).casefold()


def natural_key(name: PathLike) -> list[list[str | int]]:
    """Sorts day2 before day10, whatever the letter case."""
    return [
        [int(run) if n % 2 else run for n, run in enumerate(re.split(r"(\d+)", folded(part)))]
        for part in Path(name).parts
    ]


def shared_ending(first: PathLike, second: PathLike) -> int:
    """How many of their last parts two paths share."""
    own, other = (PureWindowsPath(composed(str(path))).parts[::-1] for path in (first, second))
    pairs = list(zip(own, other, strict=False))
    return next((n for n, (a, b) in enumerate(pairs) if a != b), len(pairs))


def numbered_apart(names: Sequence[str]) -> list[str]:
    """No two alike, even but for case."""
    taken: set[str] = set()
    uses: Counter[str] = Counter()
    result = []
    for name in names:
        unique = name
        while folded(unique) in taken:
            uses[name] += 1
            unique = f"{name}-{uses[name] + 1}"
        taken.add(folded(unique))
        result.append(unique)
    return result


def is_photo_name(name: str) -> bool:
    return PureWindowsPath(name).suffix.lower() in READABLE_SUFFIXES


class Match(IntEnum):
    """How surely a cell of a list names a photo."""

    NONE = 0
    PERSON = 1  # The 001 of 001_03.jpg, or a bare number.
    STEM = 2
    FILE = 3


class PhotoIndex:
    """Finds photos by the end of their path, with or without the suffix, or by their person."""

    def __init__(self, photos: Sequence[Path]) -> None:
        self._endings: dict[str, list[int]] = defaultdict(list)
        self._people: dict[str, list[int]] = defaultdict(list)
        for place, photo in enumerate(photos):
            whole = photo.absolute()
            for path in dict.fromkeys((whole, whole.with_suffix(""))):
                for start in range(len(path.parts)):
                    self._endings[_key("/".join(path.parts[start:]))].append(place)
            self._people[_key(re.split(r"[_-]", photo.stem)[0])].append(place)

    def find(self, cell: str) -> list[int]:
        return self._endings.get(_key(cell)) or self._people.get(_key(cell), [])

    def match(self, cell: str) -> Match:
        if is_photo_name(cell):
            return Match.FILE
        if _key(cell) in self._endings and not cell.isdecimal():
            return Match.STEM
        return Match.PERSON if cell and self.find(cell) else Match.NONE


def _key(name: str) -> str:
    # A spreadsheet turns 001 into 1.
    return name.lstrip("0") + "#" if name.isdecimal() else folded(PureWindowsPath(name).as_posix())
