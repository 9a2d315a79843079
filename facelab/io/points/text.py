"""The plain text formats that hold one face: `.pts`, `.asf` and `.tem`."""

import re
from dataclasses import replace

import numpy as np

from facelab.core.arrays import Floats, Size, as_points
from facelab.core.errors import InputError
from facelab.core.notices import printable
from facelab.core.template import Series, Template, shipped
from facelab.io.points.entry import Entry

_PTS_LAYOUT = re.compile(r"[^{}]*n_points\s*:\s*(\d+)\s*\{([^{}]*)\}\s*", re.IGNORECASE)


def parse_pts(text: str) -> Floats:
    """iBUG's format: a header, then 1-based `x y` rows in braces."""
    layout = _PTS_LAYOUT.fullmatch(text)
    if layout is None:
        raise InputError("not a .pts file: expected 'n_points: N', then 'x y' rows in braces")
    return _counted([_pair(row, row) for row in _rows(layout[2])], int(layout[1])) - 1


def format_pts(points: Floats) -> str:
    rows = "".join(f"{x:.3f} {y:.3f}\n" for x, y in points + 1)
    return f"version: 1\nn_points: {len(points)}\n{{\n{rows}}}\n"


def parse_asf(text: str, size: Size) -> Entry:
    """IMM's format: a count, rows `path type x y index from to`, then the image's name.

    x and y are fractions of the image's width and height.
    """
    count, rows = _count_and_rows(text, ".asf")
    named = rows and (len(rows[-1]) < 7 or not rows[-1][0].isdecimal())
    image = " ".join(rows.pop()) if named else ""
    return Entry(_counted([_pair(row[2:4], row) for row in rows], count) * size, image)


def format_asf(points: Floats, template: Template, size: Size, image: str) -> str:
    links = {}
    for path, line in enumerate(template.lines.values()):
        closed = len(line) > 1 and line[0] == line[-1]
        padded = [line[-2], *line] if closed else [line[0], *line, line[-1]]
        for before, index, after in zip(padded, padded[1:], padded[2:], strict=False):
            links[index] = (path, 0 if closed else 4, before, after)
    rows = []
    for index, (x, y) in enumerate(points / size):
        path, kind, before, after = links.get(index, (index, 4, index, index))
        rows.append(f"{path}\t{kind}\t{x:.8f}\t{y:.8f}\t{index}\t{before}\t{after}\n")
    return f"# AAM shape file\n{len(points)}\n\n{''.join(rows)}\n# Image\n{printable(image)}\n"


def parse_tem(text: str) -> Entry:
    """Psychomorph's and WebMorph's format: a count, 0-based `x y` rows, then the lines."""
    count, rows = _count_and_rows(text, ".tem")
    line_count_at = next((at for at, row in enumerate(rows) if len(row) == 1), len(rows))
    points = _counted([_pair(row, row) for row in rows[:line_count_at]], count)
    lines = _lines([word for row in rows[line_count_at:] for word in row], count)
    return Entry(points, template=_template_with(lines, points) if lines else None)


def _lines(words: list[str], point_count: int) -> list[Series]:
    """A count, then for each line: whether it is closed, its length, and its indices."""
    numbers, lines = iter(words), []
    try:
        for _ in range(int(next(numbers, 0))):
            closed, length = int(next(numbers)), int(next(numbers))
            line = [int(next(numbers)) for _ in range(length)]
            lines.append((*line, *line[: bool(closed and line and line[0] != line[-1])]))
    except (StopIteration, ValueError) as error:
        raise InputError("its lines are cut short, or hold more than whole numbers") from error
    if strays := [index for line in lines for index in line if not 0 <= index < point_count]:
        raise InputError(f"a line runs through point {strays[0]}, and there are {point_count}")
    return [line for line in lines if line]


def _template_with(lines: list[Series], points: Floats) -> Template:
    """A shipped template has names for its lines. Otherwise the file's own are numbered."""
    for known in shipped().values():
        if len(known) <= len(points) and list(known.lines.values()) == lines:
            return known.extended(len(points) - len(known))
    guess, own = Template.guess(points), {f"line_{n}": line for n, line in enumerate(lines, 1)}
    return replace(guess, name=f"{guess.name} with own lines", lines=own)


def format_tem(points: Floats, template: Template) -> str:
    lines = template.lines.values()
    rows = [str(len(points)), *(f"{x:.3f}\t{y:.3f}" for x, y in points), str(len(lines))]
    for line in lines:
        rows += ["0", str(len(line)), " ".join(map(str, line))]
    return "\n".join(rows) + "\n"


def _rows(text: str) -> list[list[str]]:
    return [line.split() for line in text.splitlines() if line.strip()]


def _count_and_rows(text: str, suffix: str) -> tuple[int, list[list[str]]]:
    rows = _rows(re.sub(r"(?m)^\s*#.*", "", text))
    if not rows or len(rows[0]) != 1 or not rows[0][0].isdecimal():
        raise InputError(f"not a {suffix} file: expected the number of points first")
    return int(rows[0][0]), rows[1:]


def _pair(fields: list[str], row: list[str]) -> Floats:
    try:
        return np.array(fields, dtype=np.float64).reshape(2)
    except ValueError as error:
        line = " ".join(row)[:80]
        raise InputError(f"expected two numbers like '12.5 30', not {line!r}") from error


def _counted(rows: list[Floats], count: int) -> Floats:
    if len(rows) != count:
        raise InputError(f"the header says {count} points, but the file has {len(rows)}")
    return as_points(rows)
