"""dlib's image lists: `images/image[file]/box[top,left,width,height]/part[name,x,y]`."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from facelab.core.arrays import Floats, as_boxes, as_points
from facelab.core.errors import InputError
from facelab.io.files import PathLike, check_text_size


@dataclass(frozen=True)
class ListedFace:
    box: Floats  # (4,)
    points: Floats  # (N, 2), where N may be 0
    part_names: tuple[str, ...]


@dataclass(frozen=True)
class ListedImage:
    path: Path
    faces: list[ListedFace]


def read_list(path: PathLike) -> list[ListedImage]:
    """The images in their order. Boxes that are marked `ignore` are left out."""
    check_text_size(path)
    try:
        root = ElementTree.parse(path).getroot()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path}: not valid XML: {error}") from error
    images = []
    for number, image in enumerate(root.iter("image"), 1):
        if not (file := image.get("file")):
            raise InputError(f"{path}: image {number} names no file")
        try:
            faces = [_face(box) for box in image.iter("box") if box.get("ignore") != "1"]
        except InputError as error:
            raise InputError(f"{path}: {file}: {error}") from error
        # Lists that were made on Windows have backslashes.
        images.append(ListedImage(Path(path).parent / file.replace("\\", "/"), faces))
    if not images:
        raise InputError(f"{path}: not a dlib image list: it has no <image>")
    return images


def format_list(images: dict[str, list[tuple[Floats, Floats]]]) -> str:
    """Each image with its boxes and points, rounded to the integers that dlib needs."""
    root = ElementTree.Element("dataset")
    listing = ElementTree.SubElement(root, "images")
    for image, faces in images.items():
        _add_faces(ElementTree.SubElement(listing, "image", file=image), faces)
    ElementTree.indent(root)
    return f"<?xml version='1.0' encoding='UTF-8'?>\n{ElementTree.tostring(root, 'unicode')}\n"


def _add_faces(entry: ElementTree.Element, faces: list[tuple[Floats, Floats]]) -> None:
    for box, points in faces:
        left, top, right, bottom = (round(edge) for edge in box)
        place = {"top": top, "left": left, "width": right - left, "height": bottom - top}
        place |= {side: max(1, place[side]) for side in ("width", "height")}
        element = ElementTree.SubElement(entry, "box", {k: str(v) for k, v in place.items()})
        digits = max(2, len(str(len(points) - 1)))  # dlib sorts the names as strings.
        for index, (x, y) in enumerate(points):
            name = str(index).zfill(digits)
            ElementTree.SubElement(element, "part", name=name, x=str(round(x)), y=str(round(y)))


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
