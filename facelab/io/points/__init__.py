"""Point files."""

from pathlib import Path

from numpy.typing import ArrayLike

from facelab.arrays import Floats, Size, as_points
from facelab.errors import InputError
from facelab.io.files import PathLike, read_text, write_text
from facelab.io.points import text

ONE_FACE_SUFFIXES = (".pts", ".asf", ".tem")


def read_points(path: PathLike, size: Size | None = None) -> Floats:
    """The 0-based points `(N, 2)` of a point file. `.asf` needs the image's `(width, height)`."""
    suffix = _suffix(path, size)
    content = read_text(path)
    try:
        if suffix == ".asf" and size:
            return text.parse_asf(content, size)
        return text.parse_pts(content) if suffix == ".pts" else text.parse_tem(content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def write_points(path: PathLike, points: ArrayLike, size: Size | None = None) -> None:
    """Write 0-based points `(N, 2)` in the format of the suffix."""
    suffix, shape = _suffix(path, size), as_points(points)
    if suffix == ".asf" and size:
        write_text(path, text.format_asf(shape, size, Path(path).with_suffix(".jpg").name))
    else:
        write_text(path, text.format_pts(shape) if suffix == ".pts" else text.format_tem(shape))


def _suffix(path: PathLike, size: Size | None) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in ONE_FACE_SUFFIXES:
        raise InputError(f"{path}: point files must end in {', '.join(ONE_FACE_SUFFIXES)}")
    if suffix == ".asf" and size is None:
        raise InputError(
            f"{path}: .asf holds fractions of the image; give its size=(width, height)"
        )
    return suffix
