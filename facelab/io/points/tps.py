"""Rohlf's TPS format, as tpsDig, geomorph and webmorphR have it. Its y axis points up."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from facelab.core.arrays import Size, as_points
from facelab.core.errors import InputError
from facelab.core.notices import printable
from facelab.io.points.entry import Entry

_OWN_COMMENT = re.compile(r"facelab 1, y up from row (\d+)")


def parse_tps(text: str, size: Size | None) -> list[Entry]:
    """For each specimen: `LM=N`, N rows `x y`, then fields. Curves and `SCALE` are passed over."""
    before, *specimens = re.split(r"(?im)^\s*LM\s*=", text)
    if not specimens or "LM3" in before.upper():
        raise InputError("not a 2-D TPS file: expected 'LM=N', then 'x y' rows")
    return [
        _entry([line.strip() for line in own.splitlines() if line.strip()], size)
        for own in specimens
    ]


def format_tps(entries: Sequence[Entry]) -> str:
    rows = []
    for entry in entries:
        origin, name = entry.size[1] - 1 if entry.size else 0, printable(entry.image)
        rows += [f"LM={len(entry.points)}", *(f"{x:.3f} {origin - y:.3f}" for x, y in entry.points)]
        rows += [
            f"IMAGE={name}",
            f"ID={PurePath(name).stem}",
            f"COMMENT=facelab 1, y up from row {origin}",
        ]
    return "".join(f"{row}\n" for row in rows)


def _entry(lines: list[str], size: Size | None) -> Entry:
    count, *rest = lines or [""]
    end = next((n for n, line in enumerate(rest) if "=" in line), len(rest))
    if not count.isdecimal() or int(count) != end:
        raise InputError(f"a specimen says LM={count[:20]}, but has {end} points")
    if any("NA" in line.split() for line in rest[:end]):
        raise InputError("a specimen has missing points, marked NA")
    points = as_points([line.replace(",", ".").split() for line in rest[:end]])
    fields = {
        key.strip().upper(): value.strip()
        for key, _, value in (s.partition("=") for s in rest[end:])
    }
    if own := _OWN_COMMENT.fullmatch(fields.get("COMMENT", "")):
        origin = int(own[1])
    elif (points[:, 1] <= 0).all():  # webmorphR only turns the sign.
        origin = 0
    elif size is None:
        raise InputError("its y runs up from the image's bottom; give size=(width, height)")
    else:
        origin = size[1] - 1
    # tpsDig numbers its IDs, and those name no photo.
    name = fields.get("IMAGE") or re.sub(r"^\d+$", "", fields.get("ID", ""))
    return Entry(points * (1, -1) + (0, origin), name)
