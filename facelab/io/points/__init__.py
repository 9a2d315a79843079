"""Point files."""

from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from facelab.core import options
from facelab.core.arrays import Floats, Size, as_points
from facelab.core.boxes import bounding
from facelab.core.errors import InputError
from facelab.io.files import PathLike, read_text, write_text
from facelab.io.points import dlib_xml, painted, tables, text
from facelab.io.tables import read_rows

ONE_FACE_SUFFIXES = (".pts", ".asf", ".tem")
SUFFIXES = (*ONE_FACE_SUFFIXES, ".xml", ".json", ".csv")


def read_points(
    path: PathLike, size: Size | None = None, face: int | None = None, image: PathLike | None = None
) -> Floats:
    """The 0-based points `(N, 2)` of a point file, or of dots painted on a black picture.

    `.asf` needs the image's `size`, as `(width, height)`. Of a file with several images, `image`
    picks one by name. Of several faces, `face` picks one in the file's order, from 0; the default
    is the largest.
    """
    entries = _entries(path, _suffix(path, size, (*SUFFIXES, *painted.SUFFIXES)), size)
    names = list(dict.fromkeys(name for name, _ in entries))
    if len(names) > 1 and (image is not None or face is None):
        chosen = _matching(path, names, image)
        entries = [entry for entry in entries if entry[0] == chosen]
    shapes = [points for _, points in entries]
    if face is not None and options.whole_number("face", face, 0, 1_000_000) >= len(shapes):
        raise InputError(f"{path}: that face isn't there; the file has {len(shapes)}")
    if not (shapes := [s for s in (shapes if face is None else [shapes[face]]) if len(s)]):
        raise InputError(f"{path}: there are no points in it")
    return max(shapes, key=lambda shape: np.ptp(shape, axis=0).prod())


def write_points(
    path: PathLike, points: ArrayLike, size: Size | None = None, image: str | None = None
) -> None:
    """Write 0-based points `(N, 2)` in the format of the suffix.

    `.asf` needs the image's `size`. It and `.xml` name the `image`, by default as NAME.jpg.
    """
    suffix, shape = _suffix(path, size, SUFFIXES), as_points(points)
    if len(shape) == 0:
        raise InputError(f"{path}: there are no points to write")
    name = image or Path(path).with_suffix(".jpg").name
    formats: dict[str, Callable[[Floats], str]] = {
        ".pts": text.format_pts,
        ".asf": lambda shape: text.format_asf(shape, size or (1, 1), name),
        ".tem": text.format_tem,
        ".xml": lambda shape: dlib_xml.format_list({name: [(bounding(shape), shape)]}),
        ".json": tables.format_json,
        ".csv": tables.format_csv,
    }
    write_text(path, formats[suffix](shape))


def images_listed(path: PathLike) -> set[str]:
    return {name for name, _ in _entries(path, _suffix(path, None, SUFFIXES), None)}


def point_file_of(photo: Path) -> Path | None:
    """The point file that lies beside a photo, under the same name."""
    spellings = [s for suffix in SUFFIXES for s in (suffix, suffix.upper())]
    paths = (photo.with_name(name + s) for name in (photo.name, photo.stem) for s in spellings)
    return next((path for path in paths if path.is_file()), None)


def _entries(path: PathLike, suffix: str, size: Size | None) -> list[tables.Entry]:
    if suffix in painted.SUFFIXES:
        return [("", painted.read_painted(path, size))]
    if suffix == ".xml":
        return [(str(i.path), face.points) for i in dlib_xml.read_list(path) for face in i.faces]
    parsers: dict[str, Callable[[Any], list[tables.Entry]]] = {
        ".pts": lambda content: [("", text.parse_pts(content))],
        ".asf": lambda content: [("", text.parse_asf(content, size or (1, 1)))],
        ".tem": lambda content: [("", text.parse_tem(content))],
        ".json": tables.parse_json,
        ".csv": tables.parse_csv,
    }
    content = read_rows(path) if suffix == ".csv" else read_text(path)
    try:
        return [(name, as_points(points)) for name, points in parsers[suffix](content)]
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _matching(path: PathLike, names: list[str], image: PathLike | None) -> str:
    """The listed name that shares the longest ending with the image's path."""
    if image is None:
        raise InputError(f"{path}: it lists {len(names)} images; say which with image=")

    def shared(name: str) -> int:
        own, wanted = (PureWindowsPath(p).parts[::-1] for p in (name, Path(image).absolute()))
        return int(np.cumprod([a == b for a, b in zip(own, wanted, strict=False)]).sum())

    best, runner_up = sorted(names, key=shared, reverse=True)[:2]
    if shared(best) == shared(runner_up):
        problem = "more than once" if shared(best) else "nowhere"
        raise InputError(f"{path}: {Path(image).name} is listed {problem} in it")
    return best


def _suffix(path: PathLike, size: Size | None, known: tuple[str, ...]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in known:
        raise InputError(f"{path}: point files must end in {', '.join(known)}")
    if suffix == ".asf" and size is None:
        raise InputError(f"{path}: .asf holds fractions of the image; give size=(width, height)")
    if size is not None:
        options.size(size, 1_000_000)
    return suffix
