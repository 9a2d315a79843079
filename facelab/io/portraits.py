"""A portrait as a picture with its point file beside it."""

from pathlib import Path

from facelab.core.errors import InputError
from facelab.core.portrait import Portrait
from facelab.io import points
from facelab.io.files import PathLike, as_path
from facelab.io.images import write_image


def point_path(picture: Path, suffix: str) -> Path:
    return picture.with_suffix(f".{suffix.lstrip('.').lower()}")


def write_portrait(path: PathLike, portrait: Portrait, point_format: str | None = None) -> None:
    picture = as_path(path)
    beside = point_path(picture, point_format or portrait.point_format)
    if beside.suffix not in points.SUFFIXES:
        raise InputError(f"{beside}: point files must end in {', '.join(points.SUFFIXES)}")
    write_image(picture, portrait)
    points.write_points(beside, portrait, image=picture.name)
