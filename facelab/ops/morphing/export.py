"""What a morph can be saved as."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from facelab.core import options
from facelab.core.arrays import Image
from facelab.core.errors import InputError
from facelab.core.geometry import resize, scaled_size
from facelab.io import video
from facelab.io.images import read_image, write_image
from facelab.ops.frames import Frames
from facelab.ops.morphing.sequence import Morph

# Each kind's suffix. Numbered PNGs go into a folder.
KINDS = {"mp4": ".mp4", "gif": ".gif", "webp": ".webp", "frames": ""}
KINDS |= dict.fromkeys(("midway", "strip", "mesh"), ".png")
STRIP_HEIGHT = 400


def contact_strip(morph: Morph, steps: int = 7) -> Image:
    """A morph's steps side by side, with a row a transition.

    Parameters
    ----------
    morph : Morph
    steps : int
        In each row, with both ends.

    Returns
    -------
    (H, W, 3) uint8 array

    Examples
    --------
    >>> strip = facelab.contact_strip(facelab.Morph(["a.jpg", "b.jpg"]), steps=3)
    """
    if not isinstance(morph, Morph):
        raise InputError(f"a contact strip shows a facelab.Morph, not a {type(morph).__name__}")
    amounts = np.linspace(0, 1, options.whole_number("steps", steps, 2, 50))
    size = scaled_size(morph.size, min(1, STRIP_HEIGHT / morph.size[1]))
    return np.vstack(
        [
            cv2.hconcat(
                [resize(morph.mixed(amount, amount, first).image, size) for amount in amounts]
            )
            for first in range(len(morph.points) - 1)
        ]
    )


def save(
    morph: Morph,
    path: Path,
    kind: str,
    *,
    fps: float = video.DEFAULT_FPS,
    sound: Path | None = None,
    amounts: tuple[float, float, int] = (0.5, 0.5, 0),
    progress: Callable[[Frames], Iterable[Image]] = iter,
    **timing: Any,
) -> None:
    """`amounts` are the arguments of `Morph.midway`, and `timing` those of `Morph.frames`."""
    options.choice("format", kind, KINDS)
    if kind == "midway":
        write_image(path, morph.midway(*amounts))
    elif kind == "strip":
        write_image(path, contact_strip(morph))
    elif kind == "mesh":
        write_image(
            path, np.hstack([read_image(morph.mesh(photo)) for photo in range(len(morph.points))])
        )
    elif kind == "frames":
        video.write_frames(path, progress(morph.frames(**timing)))
    else:
        frames = morph.frames(**timing)
        if kind == "gif":
            video.check_gif_size(frames.count, morph.size)
        video.write_video(path, progress(frames), fps, sound)
