"""Reading the sound of an audio or video file."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain, groupby
from typing import TYPE_CHECKING

import numpy as np

from facelab.core.arrays import Floats
from facelab.core.errors import InputError
from facelab.io.containers import SLACK_SECONDS, opened
from facelab.io.files import PathLike

if TYPE_CHECKING:
    import av
    from av.container import InputContainer

RATE = 48_000
JITTER_SECONDS = 0.04  # Containers round their times. Within this, samples simply follow on.


def sound_stream(container: "InputContainer") -> "av.AudioStream | None":
    """The first that can be decoded: phones add spatial sound in codecs of their own."""
    readable = (s for s in container.streams.audio if s.codec_context and s.codec_context.channels)
    return next(readable, None)


class Sound:
    """A file's sound, in mono or stereo. A video's sound starts where its first frame shows."""

    def __init__(self, path: PathLike) -> None:
        self.path = path
        with opened(path, "sound file") as container:
            if (stream := sound_stream(container)) is None:
                raise InputError(f"{path}: it holds no sound that facelab reads")
            self._index, self._channels = stream.index, min(stream.codec_context.channels, 2)
            films = [s for s in container.streams.video if not _is_cover(s)]
            leader = films[0] if films else stream
            self._start = float((leader.start_time or 0) * (leader.time_base or 0))
        self.layout = "mono" if self._channels == 1 else "stereo"

    def blocks(self) -> Generator[Floats, None, None]:
        """Samples `(channels, N)` at `RATE`. Gaps are silent, so the sound keeps its time."""
        start, given = self._start, 0
        for seconds, samples in self._resampled():
            late = 0.0 if seconds is None else seconds - start - given / RATE
            if given and late < -SLACK_SECONDS:  # Joined recordings each have a clock.
                start += late
            elif abs(late) > JITTER_SECONDS or not given:
                gap = round(late * RATE)
                for done in range(0, gap, RATE):
                    yield np.zeros((self._channels, min(RATE, gap - done)), np.float32)
                samples, given = samples[:, max(-gap, 0) :], given + max(gap, 0)
            if samples.size:
                yield samples
                given += samples.shape[1]

    def _resampled(self) -> Iterator[tuple[float | None, Floats]]:
        import av

        # A broadcast changes its layout midway, and a resampler takes only one.
        for _, run in groupby(self._decoded(), lambda f: (f.format.name, f.layout.name, f.rate)):
            resampler = av.AudioResampler("fltp", self.layout, RATE)
            for frame in chain.from_iterable(map(resampler.resample, chain(run, [None]))):
                yield frame.time, np.nan_to_num(frame.to_ndarray()).clip(-1, 1)

    def _decoded(self) -> Iterator["av.AudioFrame"]:
        import av

        with opened(self.path, "sound file") as container:
            [stream] = (s for s in container.streams.audio if s.index == self._index)
            for packet in container.demux(stream):
                with suppress(av.FFmpegError):  # As in a player, a damaged packet is a gap.
                    yield from packet.decode()


def _is_cover(stream: "av.VideoStream") -> bool:
    from av.stream import Disposition

    return bool(stream.disposition & Disposition.attached_pic)
