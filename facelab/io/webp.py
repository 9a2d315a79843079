"""Encoding an animated WebP.

libwebp's animation encoder leaves out what changed little since the frame before, so a slow fade
never arrives. Here each frame is a whole still, in the chunks of the WebP container.
"""

import io
from collections.abc import Iterator
from itertools import chain, groupby

import PIL.Image

from facelab.core.arrays import Image, size_of
from facelab.core.errors import OutputError
from facelab.core.parallel import in_order
from facelab.io.files import PathLike, replacing

MAX_SIDE = 16_383
MAX_BYTES = 2**32 - 2
MAX_MILLISECONDS = 2**24 - 1
_ANIMATED, _HAS_ALPHA, _NOT_BLENDED = 0x02, 0x10, 0x02


def write_webp(path: PathLike, images: Iterator[Image], fps: float) -> None:
    first = next(images)
    width, height = size_of(first)
    if max(width, height) > MAX_SIDE:
        raise OutputError(f"{path}: can't encode a {width}×{height} video: too large for WebP")
    size = _uint24(width - 1) + _uint24(height - 1)
    flags = _ANIMATED | (_HAS_ALPHA if first.shape[2] == 4 else 0)
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(b"RIFF\0\0\0\0WEBP" + _chunk(b"VP8X", bytes([flags, 0, 0, 0]) + size))
        file.write(_chunk(b"ANIM", bytes(6)))  # A clear background, and an endless loop.
        for still, milliseconds in _held(in_order(_still, chain([first], images)), fps):
            header = bytes(6) + size + _uint24(milliseconds) + bytes([_NOT_BLENDED])
            file.write(_chunk(b"ANMF", header + still))
            if (length := file.tell()) > MAX_BYTES:
                raise OutputError(f"{path}: a WebP holds at most 4 GB")
        file.seek(4)
        file.write((length - 8).to_bytes(4, "little"))


def _still(image: Image) -> bytes:
    """The chunks of one picture, without the file's header."""
    PIL.Image.fromarray(image).save(file := io.BytesIO(), "WEBP", quality=88, method=1)
    chunks = file.getvalue()[12:]
    return chunks[18:] if chunks.startswith(b"VP8X") else chunks


def _held(stills: Iterator[bytes], fps: float) -> Iterator[tuple[bytes, int]]:
    """Each run of equal frames once, with its milliseconds. The rounding is carried over."""
    count = shown = 0
    for still, run in groupby(stills):
        count += sum(1 for _ in run)
        while milliseconds := min(round(1000 * count / fps) - shown, MAX_MILLISECONDS):
            yield still, milliseconds
            shown += milliseconds


def _chunk(name: bytes, payload: bytes) -> bytes:
    return name + len(payload).to_bytes(4, "little") + payload


def _uint24(value: int) -> bytes:
    return value.to_bytes(3, "little")
