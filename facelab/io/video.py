"""Writing frames: MP4, GIF, animated WebP or numbered PNGs."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import PIL.Image

from facelab.core import limits, options
from facelab.core.arrays import Image, Size, size_of
from facelab.core.errors import InputError, OutputError
from facelab.core.parallel import in_order
from facelab.core.portrait import Picture, Portrait
from facelab.io.files import PathLike, as_path, move_over, replacing
from facelab.io.images import ImageLike, encode_image, with_alpha_kept
from facelab.io.mp4 import write_mp4
from facelab.io.webp import write_webp

SUFFIXES = (".mp4", ".gif", ".webp")
DEFAULT_FPS = 30
MAX_FPS = 240
FPS = options.Number("fps", DEFAULT_FPS, "Frames a second.", 0.1, MAX_FPS, hosted=(1, 60))
MAX_GIF_FPS = 50  # Browsers slow a faster GIF down to 10.
# Browsers decode larger frames slowly or not at all, so it is the default limit for a video.
DEFAULT_MAX_SIDE = 1920
_FRAME_NAME = re.compile(r"frame_\d{4,}\.png")


def write_video(
    path: PathLike,
    frames: Iterable[ImageLike],
    fps: float = DEFAULT_FPS,
    sound: PathLike | None = None,
) -> None:
    """Encode frames as they come, in the format of the suffix. GIF and WebP play in a loop.

    Parameters
    ----------
    path : path
        Ends in .mp4, .gif or .webp.
    frames : iterable of images
        All of one size.
    fps : float
        Frames a second, from 0.1 to 240; at most 50 for a GIF.
    sound : path, optional
        An audio or video file, whose sound an MP4 gets, cut to the length of the frames.

    Examples
    --------
    >>> facelab.write_video("morph.mp4", facelab.morph(["a.jpg", "b.jpg"], 5))
    """
    suffix = as_path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: a video's name must end in {', '.join(SUFFIXES)}")
    if not isinstance(sound, str | os.PathLike | None):
        raise InputError(f"sound must be a file's path, not a {type(sound).__name__}")
    if sound is not None and suffix != ".mp4":
        raise InputError(f"{path}: only an MP4 holds sound")
    fps = check_fps(fps, suffix)
    images = _of_one_size(frames)
    if suffix == ".mp4":
        write_mp4(path, ((n / fps, image) for n, image in enumerate(images)), fps, sound)
    elif suffix == ".webp":
        write_webp(path, images, fps)
    else:
        _write_gif(path, images, fps)


def check_gif_size(frames: int, size: Size) -> None:
    limits.check("a GIF's frames", frames * size[0] * size[1], limits.GIF_PIXELS, "pixels")


def check_fps(fps: float, suffix: str) -> float:
    return options.number("fps", fps, 0.1, MAX_GIF_FPS if suffix == ".gif" else MAX_FPS)


def write_frames(folder: PathLike, frames: Iterable[ImageLike]) -> None:
    """Write `frame_0001.png` and so on. They replace all such frames that the folder had.

    Parameters
    ----------
    folder : path
    frames : iterable of images
        All of one size.

    Examples
    --------
    >>> facelab.write_frames("frames", facelab.morph(["a.jpg", "b.jpg"], 5))
    """
    folder = as_path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".facelab-") as scratch:

            def write(numbered: tuple[int, Picture]) -> None:
                path = Path(scratch, f"frame_{numbered[0]:04}.png")
                path.write_bytes(encode_image(path, numbered[1]))

            list(in_order(write, enumerate(_checked_frames(frames), 1)))
            for old in frames_in(folder):
                if not Path(scratch, old.name).exists():
                    old.unlink()
            for new in frames_in(Path(scratch)):
                move_over(new, folder / new.name)
    except OSError as error:
        raise OutputError(f"{folder}: can't be written: {error.strerror or error}") from error


def frames_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.png") if _FRAME_NAME.fullmatch(path.name))


def _of_one_size(frames: Iterable[ImageLike]) -> Iterator[Image]:
    return map(with_alpha_kept, _checked_frames(frames))


def _checked_frames(frames: Iterable[ImageLike]) -> Iterator[Picture]:
    """A Portrait stays one, so that its history can be written."""
    if not isinstance(frames, Iterable) or isinstance(frames, str | bytes):
        raise InputError(f"frames must be a list or an iterator, not a {type(frames).__name__}")
    shape = None
    for frame in frames:
        image = with_alpha_kept(frame)
        if image.shape != (shape := shape or image.shape):
            raise InputError(f"every frame must be {shape[1]}×{shape[0]}, as the first is")
        yield frame if isinstance(frame, Portrait) else image
    if shape is None:
        raise InputError("a video needs at least one frame")


def _write_gif(path: PathLike, images: Iterable[Image], fps: float) -> None:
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
    with replacing(path) as scratch:
        first.save(
            scratch,
            save_all=True,
            append_images=pictures,
            loop=0,
            disposal=disposal,
            optimize=False,
        )
