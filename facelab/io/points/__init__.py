"""Point files."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from facelab.core import options
from facelab.core.arrays import Floats, Size, as_points
from facelab.core.boxes import bounding
from facelab.core.errors import InputError
from facelab.core.face import Face
from facelab.core.template import Template, shipped, template_for
from facelab.io.files import PathLike, as_path, read_text, write_text
from facelab.io.images import to_stored_pixels
from facelab.io.names import shared_ending
from facelab.io.points import dlib_xml, painted, tables, text, tps
from facelab.io.points.entry import Entry
from facelab.io.tables import read_table

ONE_FACE_SUFFIXES = (".pts", ".asf", ".tem")
SUFFIXES = (*ONE_FACE_SUFFIXES, ".xml", ".json", ".csv", ".tps")
TEMPLATE_SUFFIX = ".template.json"


def read_points(
    path: PathLike, size: Size | None = None, face: int | None = None, image: PathLike | None = None
) -> Floats:
    """Read a point file, or dots painted on a black picture.

    Parameters
    ----------
    path : path
        Ends in .pts, .asf, .tem, .xml, .json, .csv or .tps, or is a picture.
    size : (width, height), optional
        The image's. `.asf` needs it, and so does another program's `.tps`.
    face : int, optional
        Which of several faces, from 0 in the file's order. By default the largest.
    image : path, optional
        Which of several images, by the end of its path.

    Returns
    -------
    (N, 2) array
        0-based `(x, y)` in the upright photo. `Portrait.open` also gives their template.

    Examples
    --------
    >>> facelab.write_points("a.pts", [(1, 2), (3, 4)])
    >>> facelab.read_points("a.pts").tolist()
    [[1.0, 2.0], [3.0, 4.0]]
    """
    return read_entry(path, size, face, image).points


def read_entry(
    path: PathLike, size: Size | None = None, face: int | None = None, image: PathLike | None = None
) -> Entry:
    """As `read_points`, with all else that is recorded about them."""
    suffix = _suffix(path, size, (*SUFFIXES, *painted.SUFFIXES))
    listed = _listed(path, suffix, size)
    if len(listed) > 1 and (image is not None or face is None):
        chosen = _matching(path, list(listed), image)
        listed = {chosen: listed[chosen]}
    entries = [entry for read in listed.values() for entry in read(image)]
    if face is not None and options.whole_number("face", face, 0, 1_000_000) >= len(entries):
        raise InputError(f"{path}: that face isn't there; the file has {len(entries)}")
    if not (
        entries := [e for e in (entries if face is None else [entries[face]]) if len(e.points)]
    ):
        raise InputError(f"{path}: there are no points in it")
    entry = max(entries, key=lambda entry: np.ptp(entry.points, axis=0).prod())
    if (beside := _template_file(path)).is_file():
        entry = replace(entry, template=read_template(beside))
    if entry.template is not None and len(entry.template) != len(entry.points):
        counts = f"{len(entry.points)} points, but its template has {len(entry.template)}"
        raise InputError(f"{path}: it has {counts}")
    return entry


def read_template(path: PathLike) -> Template:
    if (suffix := as_path(path).suffix.lower()) == ".tem":
        entry = read_entry(path)
        return template_for(entry.points, entry.template)
    if suffix != ".json":
        names = ", ".join(map(repr, shipped()))
        raise InputError(f"a template is one of {names}, or a .json or .tem file, not {path!r}")
    content = read_text(path)
    try:
        return Template.from_entry(json.loads(content))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error


def write_points(
    path: PathLike,
    points: ArrayLike | Face,
    size: Size | None = None,
    image: PathLike | None = None,
    template: Template | PathLike | None = None,
) -> None:
    """Write points in the format of the suffix.

    Where that format can't tell their template, `NAME.template.json` is written beside it.

    Parameters
    ----------
    path : path
        Ends in .pts, .asf, .tem, .xml, .json, .csv or .tps.
    points : (N, 2) array, Face or Portrait
        0-based `(x, y)` in the upright photo.
    size : (width, height), optional
        The image's. `.asf` needs it, and `.json` records it.
    image : str, optional
        The image's name, for `.asf`, `.xml` and `.json`. The first two default to NAME.jpg.
    template : Template or str, optional
        By default that of the face or portrait, or else a guess.

    Examples
    --------
    >>> facelab.write_points("a.tem", facelab.landmarks("a.jpg")[0])
    """
    size = getattr(points, "size", None) if size is None and hasattr(points, "template") else size
    suffix, shape = _suffix(path, size, SUFFIXES), as_points(points)
    if len(shape) == 0:
        raise InputError(f"{path}: there are no points to write")
    scheme = template_for(
        shape, getattr(points, "template", None) if template is None else template
    )
    name = os.fspath(image or default_image_name(path))
    told = scheme if suffix == ".json" and scheme != Template.numbered(len(shape)) else None
    formats: dict[str, Callable[[], str]] = {
        ".pts": lambda: text.format_pts(shape),
        ".asf": lambda: text.format_asf(shape, scheme, size or (1, 1), name),
        ".tem": lambda: text.format_tem(shape, scheme),
        ".xml": lambda: _format_xml(Path(path), name, shape),
        ".json": lambda: tables.format_json(Entry(shape, name if image else "", size, told)),
        ".tps": lambda: tps.format_tps([Entry(shape, name, size)]),
        ".csv": lambda: tables.format_csv(shape),
    }
    write_text(path, content := formats[suffix]())
    told = text.parse_tem(content).template if suffix == ".tem" else told
    if template_for(shape, told) != scheme:
        scheme.save(_template_file(path))
    else:
        with suppress(OSError):
            _template_file(path).unlink()


def default_image_name(path: PathLike) -> str:
    return Path(path).with_suffix(".jpg").name


def images_listed(path: PathLike) -> set[str]:
    return set(_listed(path, _suffix(path, (1, 1), SUFFIXES), (1, 1)))


def point_file_of(photo: PathLike) -> Path | None:
    """The point file that lies beside a photo, under the same name."""
    photo = Path(photo)
    spellings = [s for suffix in SUFFIXES for s in (suffix, suffix.upper())]
    paths = (photo.parent / (name + s) for name in (photo.name, photo.stem) for s in spellings)
    return next((path for path in paths if os.path.isfile(path)), None)  # noqa: PTH113


def _template_file(path: PathLike) -> Path:
    return Path(f"{os.fspath(path)}{TEMPLATE_SUFFIX}")


def _format_xml(path: Path, name: str, points: Floats) -> str:
    photo = next((p for p in (path.parent / name, Path(name)) if os.path.isfile(p)), None)  # noqa: PTH113
    to_stored = None if photo is None else to_stored_pixels(photo)
    return dlib_xml.format_list(
        [dlib_xml.WrittenImage(name, [(bounding(points), points)], to_stored)]
    )


Reader = Callable[[PathLike | None], list[Entry]]  # Given the photo, which dlib's lists need.


def _listed(path: PathLike, suffix: str, size: Size | None) -> dict[str, Reader]:
    """The images in a file, by their names."""
    if suffix == ".xml":
        images: dict[str, list[dlib_xml.ListedImage]] = {}
        for image in dlib_xml.read_list(path):
            images.setdefault(str(image.path), []).append(image)
        return {
            name: lambda photo, own=own: [  # type: ignore[misc]
                Entry(face.points, str(image.path)) for image in own for face in image.faces(photo)
            ]
            for name, own in images.items()
        }
    entries: dict[str, list[Entry]] = {}
    for entry in _entries(path, suffix, size):
        entries.setdefault(entry.image, []).append(entry)
    return {name: lambda _, own=own: own for name, own in entries.items()}  # type: ignore[misc]


def _entries(path: PathLike, suffix: str, size: Size | None) -> list[Entry]:
    if suffix in painted.SUFFIXES:
        return [Entry(as_points(painted.read_painted(path, size)))]
    parsers: dict[str, Callable[..., list[Entry]]] = {
        ".pts": lambda content: [Entry(text.parse_pts(content))],
        ".asf": lambda content: [text.parse_asf(content, size or (1, 1))],
        ".tem": lambda content: [text.parse_tem(content)],
        ".json": tables.parse_json,
        ".csv": tables.parse_csv,
        ".tps": lambda content: tps.parse_tps(content, size),
    }
    content = read_table(path) if suffix == ".csv" else read_text(path)
    try:
        return [replace(e, points=as_points(e.points)) for e in parsers[suffix](content)]
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _matching(path: PathLike, names: list[str], image: PathLike | None) -> str:
    """The listed name that shares the longest ending with the image's path."""
    if image is None:
        raise InputError(f"{path}: it lists {len(names)} images; say which with image=")
    # A TPS file's IDs have no suffix.
    paths = (whole := Path(image).absolute(), whole.with_suffix(""))
    shared = {name: max(shared_ending(name, path) for path in paths) for name in names}
    best, runner_up = sorted(names, key=shared.__getitem__, reverse=True)[:2]
    if shared[best] == shared[runner_up]:
        problem = "more than once" if shared[best] else "nowhere"
        raise InputError(f"{path}: {Path(image).name} is listed {problem} in it")
    return best


def _suffix(path: PathLike, size: Size | None, known: tuple[str, ...]) -> str:
    suffix = as_path(path).suffix.lower()
    if suffix not in known:
        raise InputError(f"{path}: point files must end in {', '.join(known)}")
    if suffix == ".asf" and size is None:
        raise InputError(f"{path}: .asf holds fractions of the image; give size=(width, height)")
    if size is not None:
        options.size(size, 1_000_000)
    return suffix
