"""The steps that made a picture, as its comment. OpenCV's encoders write none themselves."""

import struct
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

_AFTER_PNG_HEADER, _MOST_JPEG_BYTES = 33, 65_000


def with_history(data: bytes, suffix: str, history: Sequence[str]) -> bytes:
    """An encoded PNG or JPEG with a comment added. Other formats stay as they are."""
    text = "\n".join(history).encode("ascii", "backslashreplace")[-_MOST_JPEG_BYTES:]
    if history and suffix == ".png":
        chunk = b"tEXtComment\0" + text
        framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        return data[:_AFTER_PNG_HEADER] + framed + data[_AFTER_PNG_HEADER:]
    if history and suffix in (".jpg", ".jpeg"):
        after_jfif = 4 + int.from_bytes(data[4:6])
        return (
            data[:after_jfif]
            + b"\xff\xfe"
            + struct.pack(">H", len(text) + 2)
            + text
            + data[after_jfif:]
        )
    return data


def recorded_history(info: Mapping[Any, Any]) -> tuple[str, ...]:
    """From what Pillow read. Other programs' comments are not passed on."""
    comment = info.get("Comment") or info.get("comment") or ""
    text = comment.decode("ascii", "replace") if isinstance(comment, bytes) else str(comment)
    return tuple(line for line in text.splitlines() if line.startswith("facelab "))
