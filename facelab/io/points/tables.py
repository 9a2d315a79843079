"""Points as JSON and CSV: one face's own file, or the results of `facelab landmarks`."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from facelab.core.arrays import Floats, as_points
from facelab.core.errors import InputError
from facelab.core.template import Template
from facelab.io.points.entry import Entry
from facelab.io.tables import Row, Table

FORMAT_VERSION = 1


def parse_json(text: str) -> list[Entry]:
    try:
        # `--json` prints a line for each photo.
        one_a_line = len(re.findall(r'(?m)^\{"format_version"', text)) > 1
        content = (
            [json.loads(s) for s in text.splitlines() if s] if one_a_line else json.loads(text)
        )
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from error
    several = isinstance(content, list) and content and isinstance(content[0], dict)
    parts = content if several else [content]
    _check_one_frame(str(part.get("frame")) for part in parts if isinstance(part, dict))
    try:
        return [entry for part in parts for entry in _entries(part)]
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError("expected [[x, y], ...], alone or under the name 'points'") from error


def format_json(entry: Entry) -> str:
    content: dict[str, Any] = {"format_version": FORMAT_VERSION}
    content |= {"image": entry.image} if entry.image else {}
    content |= {"width": entry.size[0], "height": entry.size[1]} if entry.size else {}
    content |= {"template": entry.template.to_entry()} if entry.template else {}
    return json.dumps(content | {"points": entry.points.round(3).tolist()}) + "\n"


def parse_csv(table: Table) -> list[Entry]:
    """Columns x and y with a row a point, or x_0, y_0 and so on with a row a face."""
    rows = table.rows
    for at, (_, cells) in enumerate(rows):
        headings = [cell.lower() for cell in cells]
        columns = {heading: column for column, heading in enumerate(headings)}
        body = rows[at + 1 :]
        if "frame" in columns and "image" not in columns:
            _check_one_frame(_cell(row, columns, "frame") for row in body)
        if {"x", "y"} <= columns.keys():
            faces = defaultdict(list)
            for row in body:
                faces[_cell(row, columns, "image"), _cell(row, columns, "face")].append(row)
            wanted = [columns["x"], columns["y"]]
            return [Entry(_numbers(table, own, wanted), name) for (name, _), own in faces.items()]
        if "x_0" in columns:
            count = sum(heading.startswith("x_") for heading in headings)
            wanted = [columns.get(f"{axis}_{n}", len(cells)) for n in range(count) for axis in "xy"]
            return [
                Entry(_numbers(table, [row], wanted).reshape(-1, 2), _cell(row, columns, "image"))
                for row in body
            ]
    spaced = [(line, cells[0].split() if len(cells) == 1 else cells) for line, cells in rows]
    if spaced and re.match(r"[^\W\d]", spaced[0][1][0]):
        spaced = spaced[1:]  # A title.
    if wide := [(line, cells) for line, cells in spaced if len(cells) != 2]:
        line, cells = wide[0]
        raise InputError(
            f"line {line} has {len(cells)} cells; with no heading 'x,y' it must have 2"
        )
    return [Entry(_numbers(table, spaced, [0, 1]))]


def format_csv(points: Floats) -> str:
    return "x,y\n" + "".join(f"{x:.3f},{y:.3f}\n" for x, y in points)


def _check_one_frame(frames: Iterable[str]) -> None:
    if (count := len(set(frames))) > 1:
        raise InputError(f"it holds the points of {count:,} frames of a video; keep one frame")


def _entries(content: Any) -> list[Entry]:
    if isinstance(content, list):
        return [Entry(as_points(content))]
    if "format_version" in content and content["format_version"] > FORMAT_VERSION:
        raise InputError(f"format version {content['format_version']} needs a newer facelab")
    faces = content.get("faces", [content])
    size = (content["width"], content["height"]) if {"width", "height"} <= content.keys() else None
    template = Template.from_entry(content["template"]) if "template" in content else None
    image = str(content.get("image", ""))
    return [Entry(as_points(face["points"]), image, size, template) for face in faces]


def _cell(row: Row, columns: dict[str, int], heading: str) -> str:
    return dict(enumerate(row[1])).get(columns.get(heading, -1), "").removeprefix("'")


def _numbers(table: Table, rows: list[Row], columns: list[int]) -> Floats:
    values = []
    for line, cells in rows:
        try:
            values.append([table.number(cells[column]) for column in columns])
        except InputError as error:
            raise InputError(f"line {line}: {error}") from error
        except (ValueError, IndexError) as error:
            raise InputError(f"line {line} lacks a number: {' '.join(cells)[:60]!r}") from error
    return np.reshape(values, (-1, len(columns)))
