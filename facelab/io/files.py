"""Reading text, and writing a file whole or not at all."""

import os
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
    target = Path(path)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".facelab-") as folder:
            scratch = Path(folder, target.name)
            yield scratch
            scratch.replace(target)
    except BrokenPipeError:
        raise  # The reader of what the block prints has left. The file is not to blame.
    except OSError as error:
        raise OutputError(f"{target}: can't be written: {error.strerror or error}") from error


def check_text_size(path: PathLike) -> None:
    if os.path.isfile(path):  # noqa: PTH113 (Path's own raises on a name that is too long)
        limits.check(path, Path(path).stat().st_size, limits.TEXT_BYTES, "bytes")


def read_text(path: PathLike) -> str:
    check_text_size(path)
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="surrogateescape")
