"""A photo's faces as a file: JSON, CSV, `.pts` or an annotated picture."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facelab.arrays import Image, Size, size_of
from facelab.drawing import draw_faces
from facelab.errors import InputError
from facelab.face import Face
from facelab.io.files import write_text
from facelab.io.images import WRITABLE_SUFFIXES, write_image
from facelab.io.points import write_points

FORMAT_VERSION = 1


def as_json(name: str, size: Size, faces: Sequence[Face]) -> str:
    """One line of JSON."""
    entries = [
        {"box": np.round(face.box, 2).tolist(), "score": round(face.score, 4)}
        | ({} if face.points is None else {"points": face.points.round(2).tolist()})
        for face in faces
    ]
    header = {"format_version": FORMAT_VERSION, "image": name, "width": size[0], "height": size[1]}
    return json.dumps(header | {"faces": entries})


def as_csv(name: str, faces: Sequence[Face], header: bool = True) -> str:
    """A row a face."""
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    if header:
        count = 0 if not faces or faces[0].points is None else len(faces[0].points)
        point_columns = [f"{axis}_{index}" for index in range(count) for axis in "xy"]
        table.writerow(["image", "face", "score", "left", "top", "right", "bottom", *point_columns])
    if name.lstrip().startswith(("=", "+", "-", "@")):
        name = f"'{name}"  # A spreadsheet would run it as a formula.
    for number, face in enumerate(faces, 1):
        values = [*face.box, *([] if face.points is None else face.points.ravel())]
        table.writerow([name, number, f"{face.score:.4f}", *(f"{value:.2f}" for value in values)])
    return text.getvalue()


def write_result(path: Path, name: str, image: Image, faces: Sequence[Face]) -> None:
    """Write the format of the suffix. A `.pts` file holds one face: the first."""
    suffix = path.suffix.lower()
    if suffix == ".json":
        write_text(path, as_json(name, size_of(image), faces) + "\n")
    elif suffix == ".csv":
        write_text(path, as_csv(name, faces))
    elif suffix == ".pts":
        if not faces or faces[0].points is None:
            raise InputError(f"{path}: there are no points to write")
        write_points(path, faces[0].points)
    elif suffix in WRITABLE_SUFFIXES:
        write_image(path, draw_faces(image, faces))
    else:
        raise InputError(f"{path}: the name must end in .json, .csv, .pts, .png or .jpg")
