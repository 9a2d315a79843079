"""CSV as spreadsheets save it, and as they open it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from facelab.core.errors import InputError
from facelab.core.notices import printable
from facelab.io.files import PathLike, read_text

Row = tuple[int, list[str]]  # With its line number.

_GROUPED = r"[-+]?[1-9]\d{{0,2}}(?:{0}\d{{3}})+(?:{1}\d*)?"  # Given the two marks, as in 1,150.5
_MARKS = {".": ",", ",": "."}  # Each decimal mark, and the mark that groups thousands beside it.


@dataclass(frozen=True)
class Table:
    """The rows that aren't blank, without spaces around cells or empty cells at their ends."""

    rows: list[Row]
    delimiter: str

    def number(self, cell: str) -> float:
        """Raises ValueError, which is an InputError where the cell could be either of two."""
        readings = _readings(cell)
        if len(set(readings.values())) > 1:
            marks = self._decimal_marks
            if len(marks) != 1 and "," in cell and (marks or self.delimiter == ","):
                both = " or ".join(f"{value:g}" for value in readings.values())
                raise InputError(f"{cell!r} could be {both}; write it without the comma")
            return readings[marks[0] if len(marks) == 1 else "," if "," in cell else "."]
        if not readings:
            raise ValueError(f"{cell!r} isn't a number")
        return next(iter(readings.values()))

    @cached_property
    def _decimal_marks(self) -> list[str]:
        """Those of the cells that can be read in only one way."""
        readings = (_readings(cell) for _, cells in self.rows for cell in cells)
        return list({mark for own in readings if len(own) == 1 for mark in own})


def read_table(path: PathLike) -> Table:
    text = read_text(path)
    # Where decimals have commas, cells have semicolons; so commas come last.
    readings = [Table(_rows(path, text, delimiter), delimiter) for delimiter in "\t;,"]
    return max(readings, key=lambda table: sum(len(cells) > 1 for _, cells in table.rows))


def format_rows(rows: Iterable[Sequence[str]]) -> str:
    """CSV in which no cell becomes a formula, whichever delimiter a spreadsheet expects."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def _as_text(cell: str) -> str:
    if re.fullmatch(r"-?[\d.]+(e[-+]\d+)?", cell):
        return cell
    return re.sub(r"(^|;)(?=[\s\"]*[-+=@])", r"\1'", printable(cell))


def _readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that makes sense of it."""
    readings = {}
    for mark, grouping in _MARKS.items():
        grouped = re.fullmatch(_GROUPED.format(re.escape(grouping), re.escape(mark)), cell)
        plain = cell.replace(grouping, "") if grouped else cell
        if grouping not in plain and re.fullmatch(
            r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", plain
        ):
            readings[mark] = float(plain.replace(",", "."))
    return readings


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


def cell_at(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""
