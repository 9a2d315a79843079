"""Which groups each photo belongs to, and its weight."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path, PureWindowsPath

from facelab.core.errors import InputError
from facelab.io.files import PathLike
from facelab.io.images import READABLE_SUFFIXES
from facelab.io.tables import Row, number, read_rows

PHOTO_HEADINGS = ("file", "filename", "image", "photo", "path")
MOST_NUMERIC_GROUPS = 10  # A column with more numbers than this is a measure, such as age.


def read_labels(
    path: PathLike, photos: list[Path], tell: Callable[[str], None]
) -> tuple[list[list[str]], list[float] | None]:
    """Each photo's groups, and the weights if there is a column "weight".

    A row names its photo by the end of its path, with or without the suffix, or by a person's
    number as in 001_03.jpg. Every value in the other columns is a group.
    """
    index = _index(photos)
    rows = read_rows(path)
    while len(rows) > 1 and len(rows[0][1]) < 2 and _key(rows[0][1][0]) not in index:
        rows.pop(0)  # A title.
    known = {*PHOTO_HEADINGS, "weight"}
    headed = (n for n, (_, cells) in enumerate(rows[:5]) if known & {c.lower() for c in cells})
    rows = rows[next(headed, 0) :]
    names_photo = rows and any(_key(c) in index or _is_file(c) for c in rows[0][1][:1])
    headings = [] if names_photo or not rows else [cell.lower() for cell in rows.pop(0)[1]]
    key_column = next((n for n, heading in enumerate(headings) if heading in PHOTO_HEADINGS), 0)
    weight_column = headings.index("weight") if "weight" in headings else None
    names = _group_names(rows, headings, {key_column, weight_column}, tell)

    groups: list[list[str]] = [[] for _ in photos]
    weights, matched = [1.0] * len(photos), False
    for line, cells in rows:
        key = cells[key_column] if key_column < len(cells) else ""
        members = index.get(_key(key), [])
        if not members:
            tell(f"{path}: line {line}: there is no photo {key!r}")
        elif len(members) > 1 and _is_file(key):
            raise InputError(
                f"{path}: line {line}: several photos are called {key}; add the folder"
            )
        for member in members:
            matched = True
            groups[member] += [
                names[n, c.casefold()] for n, c in enumerate(cells) if (n, c.casefold()) in names
            ]
            if weight_column is not None:
                try:
                    weights[member] = number(cells[weight_column])
                except (ValueError, IndexError) as error:
                    raise InputError(f"{path}: line {line}: the weight must be a number") from error
    if not matched:
        raise InputError(
            f"{path}: no row names one of the photos; expected rows like 'a.jpg,smiling'"
        )
    return groups, None if weight_column is None else weights


def _group_names(
    rows: list[Row],
    headings: list[str],
    other_columns: set[int | None],
    tell: Callable[[str], None],
) -> dict[tuple[int, str], str]:
    """The group for each column and value. A value that two columns share gets its heading."""
    columns: dict[int, dict[str, str]] = defaultdict(dict)
    for _, cells in rows:
        for column, cell in enumerate(cells):
            if cell and column not in other_columns:
                columns[column].setdefault(cell.casefold(), cell)
    titles = dict(enumerate(headings))
    for column, values in list(columns.items()):
        if sum(bool(re.fullmatch(r"[\d.,-]+", value)) for value in values) > MOST_NUMERIC_GROUPS:
            tell(f"column {titles.get(column, column + 1)} holds measures, so it makes no groups")
            del columns[column]
    uses = Counter(value for values in columns.values() for value in values)
    return {
        (column, value): f"{titles[column]}={name}"
        if uses[value] > 1 and column in titles
        else name
        for column, values in columns.items()
        for value, name in values.items()
    }


def _index(photos: list[Path]) -> dict[str, list[int]]:
    exact, people = defaultdict(list), defaultdict(list)
    for place, photo in enumerate(photos):
        for path in (photo.absolute(), photo.absolute().with_suffix("")):
            for start in range(len(path.parts)):
                exact[_key("/".join(path.parts[start:]))].append(place)
        people[_key(re.split(r"[_-]", photo.stem)[0])].append(place)
    return people | exact


def _key(name: str) -> str:
    # A spreadsheet turns 001 into 1.
    return str(int(name)) if name.isdecimal() else PureWindowsPath(name).as_posix().casefold()


def _is_file(name: str) -> bool:
    return Path(name).suffix.lower() in READABLE_SUFFIXES
