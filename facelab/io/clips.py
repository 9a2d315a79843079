"""Reading a video, a frame at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from facelab import limits
from facelab.arrays import Image
from facelab.errors import InputError
from facelab.io.files import PathLike
from facelab.io.video import DEFAULT_FPS, MAX_FPS

if TYPE_CHECKING:
    import av
    from av.container import InputContainer

SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".3gp", ".webm", ".mkv", ".avi"),
    *(".mpg", ".mpeg", ".mts", ".m2ts", ".wmv", ".ogv"),
)
# Plain containers only: a playlist would make FFmpeg open other files and addresses.
_CONTAINERS = "mov,matroska,avi,mpeg,mpegts,asf,ogg,gif"
SLACK_SECONDS = 0.5  # A video that ends this much before its header says was cut short.


def is_video(path: PathLike) -> bool:
    return Path(path).suffix.lower() in SUFFIXES


class Clip:
    """A video file. Iterating gives each upright frame's time in seconds, and its pixels."""

    def __init__(
        self, path: PathLike, most_frames: int = limits.FRAMES, most_pixels: int = limits.PIXELS
    ) -> None:
        self.path, self._most_pixels = path, most_pixels
        with self._stream() as (container, stream):
            codec, wider = stream.codec_context, float(stream.sample_aspect_ratio or 1)
            # Before any rotation. A recorded call may change its size midway, and is fitted to it.
            self.size = round(codec.width * min(max(wider, 0.25), 4)), codec.height
            limits.check(path, self.size[0] * self.size[1], most_pixels, "pixels")
            limits.check(path, stream.frames, most_frames, "frames")
            self.count, seconds = self._survey(container, stream, most_frames)
            rate = (self.count - 1) / seconds if seconds else stream.guessed_rate or DEFAULT_FPS
        self.fps = round(min(max(float(rate), 0.1), MAX_FPS), 3)

    def __iter__(self) -> Iterator[tuple[float, Image]]:
        start = None
        with self._stream() as (container, stream):
            stream.codec_context.thread_type = "AUTO"
            stream.codec_context.options = {"max_pixels": str(self._most_pixels)}
            for number, frame in enumerate(container.decode(stream)):
                time = number / self.fps if frame.time is None else frame.time
                start = time if start is None else start
                pixels = frame.to_ndarray(width=self.size[0], height=self.size[1], format="rgb24")
                turns = round(frame.rotation / 90)  # Anticlockwise, as numpy's are.
                yield time - start, np.ascontiguousarray(np.rot90(pixels, turns))
        if start is None:
            raise InputError(f"{self.path}: none of its frames can be read")

    def _survey(
        self, container: "InputContainer", stream: "av.VideoStream", most_frames: int
    ) -> tuple[int, float]:
        """Count the frames, and the seconds from first to last, without decoding.

        A header's rate is wrong for many recordings, and a cut file still has its whole header.
        """
        count, first, last, end, damaged = 0, np.inf, -np.inf, 0.0, False
        for packet in container.demux():
            stamp, unit = packet.dts if packet.pts is None else packet.pts, packet.time_base or 0
            if stamp is not None:
                end = max(end, float((stamp + (packet.duration or 0)) * unit))
            if packet.stream_index != stream.index or not packet.size or packet.is_discard:
                continue
            count, damaged = count + 1, damaged or packet.is_corrupt
            limits.check(self.path, count, most_frames, "frames")
            if stamp is not None:
                first, last = min(first, float(stamp * unit)), max(last, float(stamp * unit))
        if damaged or not count or end < (container.duration or 0) / 1e6 - SLACK_SECONDS:
            raise InputError(f"{self.path}: the video is truncated or damaged")
        return count, max(0.0, last - first)

    @contextmanager
    def _stream(self) -> Iterator[tuple["InputContainer", "av.VideoStream"]]:
        import av  # Slow to import, and only video needs it.

        try:
            with (
                Path(self.path).open("rb") as file,
                av.open(file, "r", container_options={"format_whitelist": _CONTAINERS}) as source,
            ):
                if not source.streams.video or source.streams.video[0].codec_context is None:
                    raise InputError(f"{self.path}: it holds no video that facelab reads")
                yield source, source.streams.video[0]
        except av.FFmpegError as error:
            raise InputError(f"{self.path}: not a video, or a damaged one") from error
        except OSError as error:
            cause = error.strerror if error.filename else "not a video, or a damaged one"
            raise InputError(f"{self.path}: {cause}") from error
