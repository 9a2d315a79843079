"""Writing H.264 video that browsers play."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import cv2

from facelab import options
from facelab.arrays import Image, size_of
from facelab.errors import InputError, OutputError
from facelab.io.files import PathLike, replacing
from facelab.io.images import ImageLike, read_image

DEFAULT_FPS = 30
MAX_FPS = 240
# Browsers decode larger frames slowly or not at all, so it is the default limit for a video.
DEFAULT_MAX_SIDE = 1920


def write_video(path: PathLike, frames: Iterable[ImageLike], fps: float = DEFAULT_FPS) -> None:
    """Encode frames into an MP4 as they come.

    Browsers need even sides, so an odd one grows by a copy of its last row or column.
    """
    import av  # Slow to import, and only video needs it.
    from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

    if Path(path).suffix.lower() != ".mp4":
        raise InputError(f"{path}: a video's name must end in .mp4")
    fps = options.number("fps", fps, 0.1, MAX_FPS)
    images = map(read_image, frames)
    if (first := next(images, None)) is None:
        raise InputError("a video needs at least one frame")
    width, height = size_of(first)
    try:
        with (
            replacing(path) as scratch,
            av.open(str(scratch.absolute()), "w", options={"movflags": "+faststart"}) as container,
        ):
            stream = container.add_stream(
                "libx264",
                rate=Fraction(fps).limit_denominator(1001),
                options={"crf": "18", "preset": "veryfast"},
            )
            stream.width, stream.height = width + width % 2, height + height % 2
            stream.pix_fmt = "yuv420p"
            stream.thread_type = "FRAME"
            # Untagged, players guess the colours from the frame's size.
            codec = stream.codec_context
            codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
            codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.IEC61966_2_1
            for image in chain([first], images):
                if image.shape != first.shape:
                    raise InputError(f"every frame must be {width}×{height}, as the first is")
                even: Image = cv2.copyMakeBorder(
                    image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE
                )
                frame = av.VideoFrame.from_numpy_buffer(even, format="rgb24").reformat(
                    format="yuv420p",
                    dst_colorspace=Colorspace.ITU709,
                    dst_color_range=ColorRange.MPEG,
                )
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
    except av.FFmpegError as error:
        raise OutputError(f"{path}: can't encode a {width}×{height} video: {error}") from error
