"""Encoding an MP4: H.264, with AAC for its sound."""

import errno
from collections.abc import Iterator
from contextlib import ExitStack, closing
from fractions import Fraction
from itertools import chain
from typing import TYPE_CHECKING

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, Size, size_of
from facelab.core.errors import InputError, OutputError
from facelab.io.files import PathLike, replacing
from facelab.io.sound import RATE, Sound

if TYPE_CHECKING:
    import av
    from av.container import OutputContainer

FINE_TICK = Fraction(1, 90_000)  # MPEG's clock, in seconds.


def write_mp4(
    path: PathLike,
    frames: Iterator[tuple[float, Image]],
    fps: float,
    sound: PathLike | None,
    variable_rate: bool = False,
) -> None:
    """Show each frame at its time in seconds, and the last for 1 / `fps`. The sound ends there.

    Unless `variable_rate` is set, the times are rounded to steps of 1 / `fps`.
    """
    import av  # Slow to import, and only video needs it.

    source = None if sound is None else Sound(sound)
    first = next(frames)
    width, height = size_of(first[1])
    with replacing(path) as scratch:
        try:
            with (
                av.open(str(scratch.absolute()), "w", "mp4", {"movflags": "+faststart"}) as file,
                ExitStack() as stack,
            ):
                video = _Pictures(file, (width, height), fps, variable_rate)
                audio = source and _Audio(
                    file, source.layout, stack.enter_context(closing(source.blocks()))
                )
                for seconds, image in chain([first], frames):
                    if image.shape[2] == 4 and image[..., 3].min() < 255:
                        raise InputError(
                            f"{path}: MP4 has no transparency; use WebP, GIF or numbered PNGs"
                        )
                    video.add(image, seconds)
                    if audio:
                        audio.add_until(seconds)
                video.finish()
                if audio:
                    audio.add_until(video.end)
                    audio.finish()
        except av.FFmpegError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise OSError(error.errno, error.strerror) from error
            raise OutputError(
                f"{path}: can't encode a {width}×{height} video: {error.strerror}"
            ) from error


class _Pictures:
    def __init__(
        self, file: "OutputContainer", size: Size, fps: float, variable_rate: bool
    ) -> None:
        from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

        rate = Fraction(fps).limit_denominator(1001)
        self._tick = FINE_TICK if variable_rate else 1 / rate
        self._file, self._pts, self._duration = file, -1, round(1 / rate / self._tick)
        # At a variable rate, B-frames make the muxer state too short a length.
        options = {"crf": "18", "preset": "veryfast"} | ({"bf": "0"} if variable_rate else {})
        self._stream = file.add_stream("libx264", rate, options)
        codec = self._stream.codec_context
        # Browsers need even sides, so an odd one grows by a copy of its last pixels.
        codec.width, codec.height = (side + side % 2 for side in size)
        codec.pix_fmt, codec.thread_type, codec.time_base = "yuv420p", "FRAME", self._tick
        # Untagged, players guess the colours from the frame's size.
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.IEC61966_2_1

    @property
    def end(self) -> float:
        return float((self._pts + self._duration) * self._tick)

    def add(self, image: Image, seconds: float) -> None:
        import av
        from av.video.reformatter import ColorRange, Colorspace

        width, height = size_of(image)
        grown: Image = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        layout = "rgba" if image.shape[2] == 4 else "rgb24"
        frame = av.VideoFrame.from_numpy_buffer(grown, format=layout).reformat(
            format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
        )
        self._pts = max(round(seconds / self._tick), self._pts + 1)  # No two may share a time.
        frame.pts, frame.time_base = self._pts, self._tick
        self._encode(frame)

    def finish(self) -> None:
        self._encode(None)

    def _encode(self, frame: "av.VideoFrame | None") -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._duration  # Only the last is kept: the times give the others.
            self._file.mux(packet)


class _Audio:
    def __init__(self, file: "OutputContainer", layout: str, blocks: Iterator[Floats]) -> None:
        self._file, self._layout, self._blocks, self._written = file, layout, blocks, 0
        self._stream = file.add_stream("aac", RATE, layout=layout)
        self._stream.codec_context.bit_rate = 96_000 * self._stream.codec_context.channels
        self._rest = next(blocks, None)

    def add_until(self, seconds: float) -> None:
        import av

        while self._rest is not None and (wanted := round(seconds * RATE) - self._written) > 0:
            samples, rest = np.ascontiguousarray(self._rest[:, :wanted]), self._rest[:, wanted:]
            frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout=self._layout)
            frame.sample_rate, frame.pts, frame.time_base = RATE, self._written, Fraction(1, RATE)
            self._file.mux(self._stream.encode(frame))
            self._written += frame.samples
            self._rest = rest if rest.size else next(self._blocks, None)

    def finish(self) -> None:
        self._file.mux(self._stream.encode())
