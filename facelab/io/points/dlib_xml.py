"""dlib's image lists: `images/image[file]/box[top,left,width,height]/part[name,x,y]`.

dlib's XML is its own dialect. It neither writes nor reads `&amp;`, it writes UTF-8 under an
ISO-8859-1 header, and its coordinates are those of the stored pixels, whatever EXIF says.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from facelab.core.arrays import Floats, as_boxes, as_points
from facelab.core.errors import InputError
from facelab.core.geometry import apply
from facelab.core.notices import printable
from facelab.io.files import PathLike, read_bytes
from facelab.io.images import to_stored_pixels

_HEADER = "<?xml version='1.0' encoding='UTF-8'?>\n<dataset>\n"
_COMMENT = "  <comment>facelab list 2: stored pixels, before any EXIF turn</comment>\n"
# Version 1 had no comment, and its coordinates are those of the upright photo.
_VERSION_1 = f"{_HEADER}  <images>".encode()
_BARE_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")


@dataclass(frozen=True)
class WrittenImage:
    name: str
    faces: list[tuple[Floats, Floats]]  # Each one's box and points, in the upright photo.
    to_stored: Floats | None = None

    def __post_init__(self) -> None:
        unreadable = printable(self.name) != self.name or "<" in self.name
        if unreadable or {'"', "'"} <= {*self.name} or re.search("[\ud800-\udfff]", self.name):
            raise InputError(f"{self.name}: dlib's XML can't hold this name; rename the photo")


@dataclass(frozen=True)
class ListedFace:
    box: Floats  # (4,)
    points: Floats  # (N, 2), where N may be 0
    part_names: tuple[str, ...]


@dataclass(frozen=True)
class ListedImage:
    path: Path
    stored_faces: list[ListedFace]
    is_upright: bool

    def faces(self, photo: PathLike | None = None) -> list[ListedFace]:
        """In the upright photo, which is the listed one unless it is given."""
        photo = next((p for p in (photo, self.path) if p and os.path.isfile(p)), None)  # noqa: PTH113
        if self.is_upright or photo is None:
            return self.stored_faces
        matrix = np.linalg.inv(to_stored_pixels(photo))
        return [
            replace(face, box=_moved_box(matrix, face.box), points=apply(matrix, face.points))
            for face in self.stored_faces
        ]


def read_list(path: PathLike) -> list[ListedImage]:
    """The images in their order. Boxes that are marked `ignore` are left out."""
    data = read_bytes(path)
    text: str | bytes = data
    with suppress(UnicodeDecodeError):  # What isn't UTF-8 is what its header says, and not dlib's.
        text = _BARE_AMPERSAND.sub(b"&amp;", data).decode("utf-8-sig")
    try:
        root = ElementTree.fromstring(text)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path}: not valid XML: {error}") from error
    is_upright = data.replace(b"\r", b"").startswith(_VERSION_1)
    images = []
    for number, image in enumerate(root.iter("image"), 1):
        if not (file := image.get("file")):
            raise InputError(f"{path}: image {number} names no file")
        try:
            faces = [_face(box) for box in image.iter("box") if box.get("ignore") != "1"]
        except InputError as error:
            raise InputError(f"{path}: {file}: {error}") from error
        # Lists that were made on Windows have backslashes.
        images.append(ListedImage(Path(path).parent / file.replace("\\", "/"), faces, is_upright))
    if not images:
        raise InputError(f"{path}: not a dlib image list: it has no <image>")
    return images


def format_list(images: Sequence[WrittenImage]) -> str:
    """Each image with its boxes and points, rounded to the integers that dlib needs."""
    rows = []
    for image in images:
        quote = "'" if '"' in image.name else '"'
        matrix = np.eye(3) if image.to_stored is None else image.to_stored
        rows.append(f"    <image file={quote}{image.name}{quote}>")
        for box, points in image.faces:
            rows += _face_rows(_moved_box(matrix, box), apply(matrix, points))
        rows.append("    </image>")
    return _HEADER + _COMMENT + "\n".join(["  <images>", *rows, "  </images>", "</dataset>\n"])


def _face_rows(box: Floats, points: Floats) -> list[str]:
    left, top, right, bottom = (round(edge) for edge in box)
    width, height = max(1, right - left), max(1, bottom - top)
    digits = max(2, len(str(len(points) - 1)))  # dlib sorts the names as strings.
    return [
        f'      <box top="{top}" left="{left}" width="{width}" height="{height}">',
        *(
            f'        <part name="{index:0{digits}}" x="{round(x)}" y="{round(y)}" />'
            for index, (x, y) in enumerate(points)
        ),
        "      </box>",
    ]


def _moved_box(matrix: Floats, box: Floats) -> Floats:
    """A box's edges lie between pixels, and the map is for their centres."""
    corners = apply(matrix, box.reshape(2, 2) - 0.5) + 0.5
    return np.r_[corners.min(axis=0), corners.max(axis=0)]


def _face(box: ElementTree.Element) -> ListedFace:
    left, top, width, height = _numbers(box, "left", "top", "width", "height")
    parts = list(box.iter("part"))
    names = [part.get("name", "") for part in parts]
    if all(map(str.isdecimal, names)):  # So that 2 comes before 10, with or without padding.
        names = [str(int(name)).zfill(6) for name in names]
    if len(set(names)) < len(names):
        raise InputError("a box has two parts of one name")
    points = as_points([_numbers(parts[index], "x", "y") for index in np.argsort(names)])
    bounds = as_boxes([left, top, left + width, top + height])[0]
    return ListedFace(bounds, points, tuple(sorted(names)))


def _numbers(element: ElementTree.Element, *names: str) -> list[float]:
    try:
        return [float(element.attrib[name]) for name in names]
    except (KeyError, ValueError) as error:
        raise InputError(f"a <{element.tag}> needs numbers for {', '.join(names)}") from error
