"""Point files. `.pts` is iBUG's format: a header, then 1-based `x y` rows in braces."""

import re
from pathlib import Path

from numpy.typing import ArrayLike

from facelab.arrays import Floats, as_points
from facelab.errors import InputError
from facelab.io.files import PathLike, read_text, write_text

_PTS_LAYOUT = re.compile(r"[^{}]*n_points\s*:\s*(\d+)\s*\{([^{}]*)\}\s*", re.IGNORECASE)


def read_points(path: PathLike) -> Floats:
    """The 0-based points `(N, 2)` of a `.pts` file."""
    _check_suffix(path)
    text = read_text(path)
    try:
        return _parse_pts(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def write_points(path: PathLike, points: ArrayLike) -> None:
    """Write 0-based points `(N, 2)` as a `.pts` file, to a thousandth of a pixel."""
    _check_suffix(path)
    rows = [f"{x:.3f} {y:.3f}\n" for x, y in as_points(points) + 1]
    write_text(path, f"version: 1\nn_points: {len(rows)}\n{{\n{''.join(rows)}}}\n")


def _parse_pts(text: str) -> Floats:
    layout = _PTS_LAYOUT.fullmatch(text)
    if layout is None:
        raise InputError("not a .pts file: expected 'n_points: N', then 'x y' rows in braces")
    rows = [_parse_row(line) for line in layout[2].splitlines() if line.strip()]
    if len(rows) != int(layout[1]):
        raise InputError(f"the header says {layout[1]} points, but the file has {len(rows)}")
    return as_points(rows) - 1


def _parse_row(line: str) -> tuple[float, float]:
    try:
        x, y = map(float, line.split())
    except ValueError as error:
        raise InputError(f"expected two numbers like '12.5 30', not {line.strip()!r}") from error
    return x, y


def _check_suffix(path: PathLike) -> None:
    if Path(path).suffix.lower() != ".pts":
        raise InputError(f"{path}: point files must end in .pts")
