"""Opening a video or sound file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from facelab.core.errors import InputError
from facelab.io.files import PathLike

if TYPE_CHECKING:
    from av.container import InputContainer

# Plain containers only: a playlist would make FFmpeg open other files and addresses.
_VIDEO = "mov,matroska,avi,mpeg,mpegts,asf,ogg,gif,webp_anim"
_FORMATS = {"video": _VIDEO, "sound file": f"{_VIDEO},mp3,wav,w64,flac,aac,ac3,aiff,caf,amr,au"}
SLACK_SECONDS = 0.5  # Clocks that differ by more than this show a cut or a join.


@contextmanager
def opened(path: PathLike, kind: str) -> Iterator["InputContainer"]:
    """`kind` is "video" or "sound file". FFmpeg's errors in the block are blamed on the file."""
    import av  # Slow to import, and only video needs it.

    unreadable = f"not a {kind}, or a damaged one"
    try:
        with (
            Path(path).open("rb") as file,
            av.open(file, "r", container_options={"format_whitelist": _FORMATS[kind]}) as source,
        ):
            yield source
    except av.FFmpegError as error:
        raise InputError(f"{path}: {unreadable}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror if error.filename else unreadable}") from error
