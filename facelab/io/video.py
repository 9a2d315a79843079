"""Writing frames: MP4, GIF, animated WebP or numbered PNGs."""

import errno
import re
import tempfile
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from facelab.core import limits, options
from facelab.core.arrays import Image, Size, size_of
from facelab.core.errors import InputError, OutputError
from facelab.core.parallel import in_order
from facelab.io.files import PathLike, replacing
from facelab.io.images import ImageLike, encode_image, with_alpha_kept

SUFFIXES = (".mp4", ".gif", ".webp")
DEFAULT_FPS = 30
MAX_FPS = 240
MAX_GIF_FPS = 50  # Browsers slow a faster GIF down to 10.
# Browsers decode larger frames slowly or not at all, so it is the default limit for a video.
DEFAULT_MAX_SIDE = 1920
_FRAME_NAME = re.compile(r"frame_\d{4,}\.png")


def write_video(path: PathLike, frames: Iterable[ImageLike], fps: float = DEFAULT_FPS) -> None:
    """Encode frames as they come, in the format of the suffix. GIF and WebP play in a loop."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: a video's name must end in {', '.join(SUFFIXES)}")
    fps = check_fps(fps, suffix)
    images = _of_one_size(frames)
    first = next(images)
    if suffix == ".mp4" and first.shape[2] == 4 and first[..., 3].min() < 255:
        raise InputError(f"{path}: MP4 has no transparency; use WebP, GIF or numbered PNGs")
    with replacing(path) as scratch:
        if suffix == ".gif":
            _write_gif(scratch, chain([first], images), fps)
        else:
            _encode(path, scratch, first, images, fps)


def check_gif_size(frames: int, size: Size) -> None:
    limits.check("a GIF's frames", frames * size[0] * size[1], limits.GIF_PIXELS, "pixels")


def check_fps(fps: float, suffix: str) -> float:
    return options.number("fps", fps, 0.1, MAX_GIF_FPS if suffix == ".gif" else MAX_FPS)


def write_frames(folder: PathLike, frames: Iterable[ImageLike]) -> None:
    """Write `frame_0001.png` and so on. They replace all such frames that the folder had."""
    folder = Path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".facelab-") as scratch:

            def write(numbered: tuple[int, Image]) -> None:
                path = Path(scratch, f"frame_{numbered[0]:04}.png")
                path.write_bytes(encode_image(path, numbered[1]))

            list(in_order(write, enumerate(_of_one_size(frames), 1)))
            for stale in frames_in(folder):
                stale.unlink()
            for new in frames_in(Path(scratch)):
                new.replace(folder / new.name)
    except OSError as error:
        raise OutputError(f"{folder}: can't be written: {error.strerror or error}") from error


def frames_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.png") if _FRAME_NAME.fullmatch(path.name))


def _of_one_size(frames: Iterable[ImageLike]) -> Iterator[Image]:
    if not isinstance(frames, Iterable):
        raise InputError(f"frames must be a list or an iterator, not a {type(frames).__name__}")
    shape = None
    for image in map(with_alpha_kept, frames):
        if image.shape != (shape := shape or image.shape):
            raise InputError(f"every frame must be {shape[1]}×{shape[0]}, as the first is")
        yield image
    if shape is None:
        raise InputError("a video needs at least one frame")


def _encode(path: PathLike, scratch: Path, first: Image, rest: Iterator[Image], fps: float) -> None:
    import av  # Slow to import, and only video needs it.
    from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

    is_mp4, (width, height) = scratch.suffix.lower() == ".mp4", size_of(first)
    rate = Fraction(fps).limit_denominator(1001)
    muxing = {"movflags": "+faststart"} if is_mp4 else {"loop": "0"}
    try:
        with av.open(str(scratch.absolute()), "w", options=muxing) as container:
            if is_mp4:
                stream = container.add_stream("libx264", rate, {"crf": "18", "preset": "veryfast"})
                codec = stream.codec_context
                # Browsers need even sides, so an odd one grows by a copy of its last pixels.
                codec.width, codec.height = width + width % 2, height + height % 2
                codec.pix_fmt, codec.thread_type = "yuv420p", "FRAME"
                # Untagged, players guess the colours from the frame's size.
                codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
                codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.IEC61966_2_1
            else:
                stream = container.add_stream(
                    "libwebp_anim", rate, {"quality": "88", "compression_level": "1"}
                )
                codec = stream.codec_context
                codec.width, codec.height, codec.pix_fmt = width, height, "bgra"
            for image in chain([first], rest):
                growth = (0, codec.height - height, 0, codec.width - width)
                grown: Image = cv2.copyMakeBorder(image, *growth, cv2.BORDER_REPLICATE)
                layout = "rgba" if image.shape[2] == 4 else "rgb24"
                frame = av.VideoFrame.from_numpy_buffer(grown, format=layout).reformat(
                    format=codec.pix_fmt,
                    dst_colorspace=Colorspace.ITU709 if is_mp4 else None,
                    dst_color_range=ColorRange.MPEG if is_mp4 else None,
                )
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
    except av.FFmpegError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise OSError(error.errno, error.strerror) from error
        raise OutputError(
            f"{path}: can't encode a {width}×{height} video: {error.strerror}"
        ) from error


def _write_gif(path: Path, images: Iterable[Image], fps: float) -> None:
    def indexed(numbered: tuple[int, Image]) -> PIL.Image.Image:
        number, image = numbered
        check_gif_size(number + 1, size_of(image))
        picture = PIL.Image.fromarray(np.ascontiguousarray(image[..., :3]))
        # A small copy gives as good a palette, many times sooner. Index 255 stays free.
        palette = picture.resize((96, 96), PIL.Image.Resampling.NEAREST).quantize(255)
        picture = picture.quantize(palette=palette)
        if image.shape[2] == 4:
            picture.putpalette([*(palette.getpalette() or []), *[0] * 768][:768])
            picture.paste(255, mask=PIL.Image.fromarray(image[..., 3] < 128))
            picture.info["transparency"] = 255
        # A GIF counts in hundredths of a second, so the rounding is carried over.
        start, end = (round(100 * frame / fps) for frame in (number, number + 1))
        picture.info["duration"] = 10 * (end - start)
        return picture

    pictures = in_order(indexed, enumerate(images))
    first = next(pictures)
    disposal = 2 if "transparency" in first.info else 1
    first.save(
        path, save_all=True, append_images=pictures, loop=0, disposal=disposal, optimize=False
    )
