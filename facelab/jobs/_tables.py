"""Writing a job's rows as CSV."""

from pathlib import Path
from typing import Any

from facelab.core.errors import InputError
from facelab.io.files import write_text
from facelab.io.tables import format_rows
from facelab.jobs._job import Request
from facelab.population.tables import Rows

TABLE = "The .csv file to write."


def table_path(request: Request, name: str) -> Path:
    if (path := request.output.file(f"{name}.csv")).suffix.lower() != ".csv":
        raise InputError(f"{path}: the name must end in .csv")
    request.protect([], [path])
    return path


def write_table(request: Request, name: str, rows: Rows) -> None:
    if not rows:
        raise InputError("there are no rows to write")
    cells = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
    write_text(path := table_path(request, name), format_rows(cells))
    request.written(path)


def _cell(value: Any) -> str:
    """R reads NA as a missing value."""
    return "NA" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
