"""Photos' faces as a file: JSON, CSV, a point file or an annotated picture."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from facelab.core.arrays import Floats, Image, Size, as_points
from facelab.core.errors import InputError
from facelab.core.face import Face, Openness, Pose
from facelab.io.files import write_text
from facelab.io.images import WRITABLE_SUFFIXES, write_image
from facelab.io.points import ONE_FACE_SUFFIXES, dlib_xml, tps, write_points
from facelab.io.points.entry import Entry
from facelab.io.points.tables import FORMAT_VERSION
from facelab.io.tables import format_rows
from facelab.viz.drawing import draw_faces

LIST_SUFFIXES = (".json", ".csv", ".xml", ".tps")  # These can hold many photos.
SUFFIXES = (*LIST_SUFFIXES, *ONE_FACE_SUFFIXES, *WRITABLE_SUFFIXES)


@dataclass(frozen=True)
class Result:
    name: str
    size: Size
    faces: Sequence[Face]
    path: Path | None = None  # Where the photo lies, if that is known to the reader of the result.
    to_stored: Floats | None = None  # As `to_stored_pixels` gives it.


def as_dict(result: Result) -> dict[str, Any]:
    header = {"format_version": FORMAT_VERSION, "image": result.name}
    faces = [face.to_dict() for face in result.faces]
    header |= {"width": result.size[0], "height": result.size[1]}
    return header | template_entry(result.faces) | {"faces": faces}


def template_entry(faces: Sequence[Face]) -> dict[str, Any]:
    templates = (face.template for face in faces if face.template and face.template.lines)
    return next(({"template": template.to_entry()} for template in templates), {})


def as_json(result: Result) -> str:
    """One line of JSON."""
    return json.dumps(as_dict(result))


def face_columns(point_count: int) -> list[str]:
    points = [f"{axis}_{n}" for n in range(point_count) for axis in "xy"]
    more = ["confidence", *Pose._fields, *(f"{name}_open" for name in Openness._fields)]
    more += [f"{name}_{n}" for name in ("error", "visibility") for n in range(point_count)]
    return ["face", "score", "left", "top", "right", "bottom", *points, *more * bool(points)]


def face_cells(face: Face, number: int) -> list[str]:
    cells = [str(number), f"{face.score:.4f}", *(f"{edge:.2f}" for edge in face.box)]
    if face.points is None:
        return cells
    cells += [f"{value:.2f}" for value in face.points.ravel().tolist()]
    cells.append("" if face.confidence is None else f"{face.confidence:.4f}")
    for values, digits in ((face.pose, 1), (face.openness, 3)):
        cells += [f"{value:.{digits}f}" for value in values] if values else [""] * 3
    for each in (face.errors, face.visibility):
        cells += [""] * len(face.points) if each is None else [f"{v:.2f}" for v in each.tolist()]
    return cells


def as_csv(results: Sequence[Result], header: bool = True) -> str:
    """A row a face."""
    rows = []
    if header:
        shapes = (f.points for result in results for f in result.faces if f.points is not None)
        rows.append(["image", *face_columns(len(next(shapes, ())))])
    for result in results:
        rows += [[result.name, *face_cells(f, n)] for n, f in enumerate(result.faces, 1)]
    return format_rows(rows)


def check_suffix(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        known = ", ".join((*LIST_SUFFIXES, *ONE_FACE_SUFFIXES))
        raise InputError(f"{path}: the name must end in {known}, .png or .jpg")
    return suffix


def write_result(path: Path, result: Result, image: Image) -> None:
    """Write the format of the suffix. One that holds a single face gets the first."""
    suffix, faces = check_suffix(path), result.faces
    if suffix == ".json":
        write_text(path, as_json(result) + "\n")
    elif suffix in LIST_SUFFIXES:
        write_results(path, [result])
    elif suffix in WRITABLE_SUFFIXES:
        write_image(path, draw_faces(image, faces))
    elif not faces:
        raise InputError(f"{result.name}: no face found, so there are no points to write")
    elif faces[0].points is None:
        raise InputError(f"{path}: there are no points to write")
    else:
        write_points(path, faces[0], result.size, Path(result.name).name)


def write_results(path: Path, results: Sequence[Result]) -> None:
    """Write many photos' faces as a JSON array, a table, a TPS file or a dlib list."""
    if path.suffix.lower() == ".json":
        write_text(path, "[\n" + ",\n".join(f"  {as_json(r)}" for r in results) + "\n]\n")
    elif path.suffix.lower() == ".csv":
        write_text(path, as_csv(results))
    elif path.suffix.lower() == ".tps":
        faces = ((result, face) for result in results for face in result.faces)
        write_text(
            path, tps.format_tps([Entry(as_points(f), Path(r.name).name, r.size) for r, f in faces])
        )
    else:
        write_text(path, dlib_xml.format_list([listed_image(path, result) for result in results]))


def listed_image(image_list: Path, result: Result) -> dlib_xml.WrittenImage:
    """dlib looks for an image from the list's folder. An upload has a name, but no place."""
    name = result.name
    if result.path:
        name = Path(os.path.relpath(result.path, image_list.parent)).as_posix()
    faces = [
        (np.array(face.box), np.empty((0, 2)) if face.points is None else face.points)
        for face in result.faces
    ]
    return dlib_xml.WrittenImage(name, faces, result.to_stored)
