"""Reading text, and writing a file whole or not at all."""

import io
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from facelab.core import limits
from facelab.core.errors import InputError, OutputError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block succeeds."""
    target = as_path(path)
    try:
        folder = Path(os.path.realpath(target)).parent
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".facelab-") as own:
            scratch = Path(own, target.name)
            yield scratch
            move_over(scratch, target)
    except BrokenPipeError:
        raise  # The reader of what the block prints has left. The file is not to blame.
    except OSError as error:
        raise OutputError(f"{target}: can't be written: {error.strerror or error}") from error


def move_over(new: Path, target: Path) -> None:
    """An old file's permissions stay, and a link still leads to the file."""
    real = Path(os.path.realpath(target))
    if real.is_file():
        shutil.copymode(real, new)
    new.replace(real)


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected a file's path, not {type(path).__name__}")
    return Path(path)


def read_bytes(path: PathLike) -> bytes:
    """A text file's bytes."""
    try:
        limits.check(path, as_path(path).stat().st_size, limits.TEXT_BYTES, "bytes")
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_text(path: PathLike) -> str:
    data = read_bytes(path)
    try:
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeError as error:
        raise InputError(f"{path}: not UTF-8 or UTF-16 text; save it as UTF-8") from error


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="surrogateescape")
