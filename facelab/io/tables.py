"""Reading CSV as spreadsheets save it."""

import csv
import io

from facelab.core.errors import InputError
from facelab.io.files import PathLike, read_text

Row = tuple[int, list[str]]  # With its line number.


def read_rows(path: PathLike) -> list[Row]:
    """The rows that aren't blank, without spaces around cells or empty cells at their ends."""
    text = read_text(path)
    # Where decimals have commas, cells have semicolons; so commas come last.
    readings = [_rows(path, text, delimiter) for delimiter in "\t;,"]
    return max(readings, key=lambda rows: sum(len(cells) > 1 for _, cells in rows))


def number(cell: str) -> float:
    """A cell's number, with a decimal point or comma. Raises ValueError."""
    return float(cell.replace(",", "."))


def _rows(path: PathLike, text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append((reader.line_num, cells))
    except csv.Error as error:
        raise InputError(f"{path}: line {reader.line_num} isn't CSV: {error}") from error
    return rows
