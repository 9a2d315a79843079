"""A list of each photo's groups and weight."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from facelab.core.errors import InputError
from facelab.core.notices import Notice, Tell
from facelab.io.files import PathLike
from facelab.io.names import Match, PhotoIndex, composed, folded, is_photo_name
from facelab.io.tables import Row, cell_at, read_table

PHOTO_HEADING = re.compile(r"(file|image|photo|picture|path|face|person)[ _-]?(name|id|path)?")
MOST_NUMERIC_GROUPS = 10  # A column with more numbers than this is a measure, such as age.


def read_labels(
    path: PathLike, photos: Sequence[Path], tell: Tell
) -> tuple[list[list[str]], list[float] | None]:
    """Each photo's groups, and the weights if there is a column "weight".

    One column names the photos, as `PhotoIndex` finds them. Every value in the others is a group.
    """
    index, table = PhotoIndex(photos), read_table(path)
    key_column, usual = _photo_column(path, table.rows, index)
    headings, rows = _headings_and_body(table.rows, key_column, usual, index)
    weight_column = headings.index("weight") if "weight" in headings else None
    names = _group_names(path, rows, headings, key_column, weight_column, tell)

    groups: list[list[str]] = [[] for _ in photos]
    weights, matched = [1.0] * len(photos), False
    for line, cells in rows:
        members = index.find(key := cell_at(cells, key_column))
        if not members:
            tell(Notice("unused", path, f"{path}: line {line}: there is no photo {key!r}"))
        elif len(members) > 1 and is_photo_name(key):
            raise InputError(
                f"{path}: line {line}: several photos are called {key}; add the folder"
            )
        for member in members:
            matched = True
            keys = ((column, folded(cell)) for column, cell in enumerate(cells))
            groups[member] += [names[key] for key in keys if key in names]
            if weight_column is not None:
                try:
                    weights[member] = table.number(cell_at(cells, weight_column))
                except ValueError as error:
                    raise InputError(f"{path}: line {line}: the weight {error}") from error
    if not matched:
        raise _names_no_photo(path)
    return groups, None if weight_column is None else weights


def names_photos(path: PathLike, photos: Sequence[Path]) -> bool:
    """Whether a CSV could be these photos' labels. A log's numbers alone don't count."""
    index = PhotoIndex(photos)
    try:
        rows = read_table(path).rows
    except InputError:
        return False
    headed = any(PHOTO_HEADING.fullmatch(cell.lower()) for _, cells in rows[:5] for cell in cells)
    cells = (cell for _, row in rows for cell in row)
    return any(index.find(c) and (headed or not c.isdecimal() or c[0] == "0") for c in cells)


def _names_no_photo(path: PathLike) -> InputError:
    return InputError(f"{path}: no row names one of the photos; expected rows like 'a.jpg,smiling'")


def _photo_column(path: PathLike, rows: list[Row], index: PhotoIndex) -> tuple[int, Match]:
    """The column whose cells name photos most surely, and how they name them."""
    columns: dict[int, list[str]] = defaultdict(list)
    for _, cells in rows:
        for column, cell in enumerate(cells):
            columns[column].append(cell)
    best = max((index.match(c) for cells in columns.values() for c in cells), default=Match.NONE)
    if best == Match.NONE:
        raise _names_no_photo(path)
    # A file's name that finds no photo still shows what its column is for.
    counts = {
        column: sum(1 if index.find(c) else 0.01 for c in set(cells) if index.match(c) == best)
        for column, cells in columns.items()
    }
    rivals = [column for column, count in counts.items() if count >= max(counts.values()) / 2]
    headed = [n for n in rivals if any(PHOTO_HEADING.fullmatch(c.lower()) for c in columns[n][:5])]
    readings = {str([index.find(cell_at(cells, n)) for _, cells in rows]) for n in rivals}
    if len(headed) != 1 and len(readings) > 1:
        numbers = " and ".join(str(column + 1) for column in rivals)
        raise InputError(f"{path}: columns {numbers} could name the photos; head just one 'file'")
    return (headed or rivals)[0], best


def _headings_and_body(
    rows: list[Row], key_column: int, usual: Match, index: PhotoIndex
) -> tuple[list[str], list[Row]]:
    """Titles and headings are the rows above the first that names a photo."""

    def names_photo(key: str) -> bool:
        # The heading "image" would pass for the person of image_1.jpg.
        is_word = index.match(key) == Match.PERSON and PHOTO_HEADING.fullmatch(key.lower())
        return key.isdecimal() or (index.match(key) >= min(usual, Match.STEM) and not is_word)

    first = next(
        (n for n, (_, cells) in enumerate(rows) if names_photo(cell_at(cells, key_column))), 0
    )
    values = {(n, folded(c)) for _, cells in rows[first:] for n, c in enumerate(cells) if c}
    above = [[cell.lower() for cell in cells] for _, cells in rows[:first]]
    for at, cells in reversed([*enumerate(above)]):
        is_headed = "weight" in cells or PHOTO_HEADING.fullmatch(cell_at(cells, key_column))
        if not is_headed and any("weight" in higher for higher in above[:at]):
            continue  # Units or remarks, under the headings.
        # A row with its neighbours' values is one of them, even if its photo isn't here.
        if is_headed or values.isdisjoint((n, folded(c)) for n, c in enumerate(cells)):
            return cells, rows[at + 1 :]
    return [], rows


def _group_names(
    path: PathLike,
    rows: list[Row],
    headings: list[str],
    key_column: int,
    weight_column: int | None,
    tell: Tell,
) -> dict[tuple[int, str], str]:
    """The group for each column and value. A value that two columns share gets its heading."""
    columns: dict[int, dict[str, str]] = defaultdict(dict)
    for _, cells in rows:
        for column, cell in enumerate(cells):
            if cell and column not in (key_column, weight_column):
                columns[column].setdefault(folded(cell), composed(cell))
    titles = dict(enumerate(headings))
    for column, values in list(columns.items()):
        numbers = sum(bool(re.fullmatch(r"[\d.,-]+", value)) for value in values)
        numbers_rows = numbers == len(rows) and (column < key_column or titles.get(column) == "id")
        if numbers_rows or numbers > MOST_NUMERIC_GROUPS or any(map(is_photo_name, values)):
            title = titles.get(column) or column + 1
            tell(Notice("unused", path, f"column {title} holds measures or names, not groups"))
            del columns[column]
    uses = Counter(value for values in columns.values() for value in values)
    return {
        (column, value): f"{titles[column]}={name}"
        if uses[value] > 1 and column in titles
        else name
        for column, values in columns.items()
        for value, name in values.items()
    }
