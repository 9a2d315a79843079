"""Reading a video, a frame at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from facelab.core import limits
from facelab.core.arrays import Image
from facelab.core.errors import InputError
from facelab.io import hdr
from facelab.io.containers import SLACK_SECONDS, opened
from facelab.io.files import PathLike
from facelab.io.images import read_image
from facelab.io.sound import sound_stream
from facelab.io.video import DEFAULT_FPS, MAX_FPS

if TYPE_CHECKING:
    import av
    from av.container import InputContainer

SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".3gp", ".webm", ".mkv", ".avi"),
    *(".mpg", ".mpeg", ".ts", ".mts", ".m2ts", ".wmv", ".ogv"),
)
_UNTAGGED = 2  # As ITU-T H.273 numbers a colour matrix.


def is_video(path: PathLike) -> bool:
    return Path(path).suffix.lower() in SUFFIXES


class Clip:
    """A video or an animation. Iterating gives each upright frame's seconds, and its pixels."""

    def __init__(
        self, path: PathLike, most_frames: int = limits.FRAMES, most_pixels: int = limits.PIXELS
    ) -> None:
        self.path, self._most_pixels = path, most_pixels
        with self._stream() as (container, stream):
            codec, wider = stream.codec_context, float(stream.sample_aspect_ratio or 1)
            self._pixel_width = round(codec.width * min(max(wider, 0.25), 4)) / max(codec.width, 1)
            # Before any rotation. A recorded call may change its size midway, and is fitted to it.
            self.size = round(codec.width * self._pixel_width), codec.height
            limits.check(path, self.size[0] * self.size[1], most_pixels, "pixels")
            limits.check(path, stream.frames, most_frames, "frames")
            self.has_sound = sound_stream(container) is not None
            self.has_unreadable_sound = bool(container.streams.audio) and not self.has_sound
            self.count, seconds = self._survey(container, stream, most_frames)
            rate = (self.count - 1) / seconds if seconds else stream.guessed_rate or DEFAULT_FPS
        self.fps = round(min(max(float(rate), 0.1), MAX_FPS), 3)

    def __iter__(self) -> Iterator[tuple[float, Image]]:
        start, time = None, 0.0
        with self._stream() as (container, stream):
            stream.codec_context.thread_type = "AUTO"
            stream.codec_context.options = {"max_pixels": str(self._most_pixels)}
            # Theora repeats a frame with an empty packet, which its decoder refuses.
            packets = (packet for packet in container.demux(stream) if packet.size)
            for frame in chain.from_iterable(map(stream.decode, chain(packets, [None]))):
                # AVI stores no showing times, and FFmpeg's guesses at them are out of order.
                ticks = frame.dts if container.format.name == "avi" else frame.pts
                stamp = (start or 0) + time + 1 / self.fps
                if ticks is not None and stream.time_base:
                    stamp = float(ticks * stream.time_base)
                if start is None:
                    start = stamp
                elif stamp - start < time - SLACK_SECONDS:  # Joined recordings each have a clock.
                    start = stamp - time - 1 / self.fps
                time = stamp - start
                yield time, _upright(self._fitted(frame), frame)
        if start is None:
            raise InputError(f"{self.path}: none of its frames can be read")

    def _fitted(self, frame: "av.VideoFrame") -> Image:
        """At the video's size. A frame of another shape gets bars, since a stretch bends faces."""
        own = np.array([frame.width * self._pixel_width, frame.height])
        width, height = (own * (self.size / own).min()).round().clip(1).astype(int).tolist()
        pixels = _srgb(frame, width, height)
        across, down = self.size[0] - width, self.size[1] - height
        if not (across or down):
            return pixels
        return np.pad(pixels, [(n // 2, n - n // 2) for n in (down, across, 0)])

    def _survey(
        self, container: "InputContainer", stream: "av.VideoStream", most_frames: int
    ) -> tuple[int, float]:
        """Count the frames, and the seconds from first to last, without decoding.

        A header's rate is wrong for many recordings, and a cut file still has its whole header.
        """
        count, first, last, end, damaged = 0, np.inf, -np.inf, 0.0, False
        clock, joined = -np.inf, False
        for packet in container.demux():
            stamp, unit = packet.dts if packet.pts is None else packet.pts, packet.time_base or 0
            if stamp is not None:
                end = max(end, float((stamp + (packet.duration or 0)) * unit))
            if packet.stream_index != stream.index or not packet.size or packet.is_discard:
                continue
            # A cut spoils the last packet. Others are also flagged where files were joined.
            count, damaged = count + 1, packet.is_corrupt
            if packet.dts is not None:
                clock, joined = packet.dts, joined or packet.dts < clock
            limits.check(self.path, count, most_frames, "frames")
            if stamp is not None:
                first, last = min(first, float(stamp * unit)), max(last, float(stamp * unit))
        seconds = max(0.0, last - first)
        slack = max(SLACK_SECONDS, 2 * seconds / max(count - 1, 1))
        if damaged or not count or end < (container.duration or 0) / 1e6 - slack:
            raise InputError(f"{self.path}: the video is truncated or damaged")
        return count, 0.0 if joined else seconds

    @contextmanager
    def _stream(self) -> Iterator[tuple["InputContainer", "av.VideoStream"]]:
        with opened(self.path, "video") as source:
            if not source.streams.video or source.streams.video[0].codec_context is None:
                raise InputError(f"{self.path}: it holds no video that facelab reads")
            yield source, source.streams.video[0]


def _srgb(frame: "av.VideoFrame", width: int, height: int) -> Image:
    from av.video.reformatter import Colorspace

    is_hdr, matrix = frame.color_trc in (hdr.HLG, hdr.PQ), None
    if frame.colorspace == _UNTAGGED:  # Players go by the size, where FFmpeg assumes BT.601.
        shorter, longer = sorted((frame.width, frame.height))
        if longer >= 1280 or shorter > 576 or is_hdr:
            matrix = Colorspace.BT2020 if is_hdr else Colorspace.ITU709
    has_alpha = frame.format.has_palette or any(part.is_alpha for part in frame.format.components)
    layout = "rgb48le" if is_hdr else "rgba" if has_alpha else "rgb24"
    pixels = frame.reformat(width, height, layout, src_colorspace=matrix).to_ndarray()
    if is_hdr:
        return hdr.tone_mapped(pixels, frame.color_trc, frame.color_primaries)
    return read_image(pixels) if has_alpha else pixels


def _upright(pixels: Image, frame: "av.VideoFrame") -> Image:
    """As the frame's display matrix has it, which turns and may mirror."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
        # A stored pixel (x, y) is shown at (a x + c y, b x + d y).
        (a, b), (c, d) = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2].tolist()
        if abs(b) > abs(a):
            pixels, a, d = pixels.transpose(1, 0, 2), c, b
        pixels = pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(pixels)
