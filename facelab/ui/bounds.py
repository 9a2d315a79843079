"""What one visitor may ask of a shared server, through the page or an endpoint.

The limits on single options are declared with them, as `hosted`.
"""

from typing import Any

from facelab.core import limits, options
from facelab.core.arrays import Size
from facelab.core.errors import InputError
from facelab.jobs._job import Bound

HOSTED: dict[Bound, int] = {
    "photos in a morph": 24,
    "frames in a morph": 3000,
    "pixels in a morph": 3000 * 1920 * 1080,
    "pairs": 200,
    "photos in a set": 1000,
    "frames in a video": 36_000,
    "pixels in a frame": 36_000_000,
    "pixels in a video": 36_000 * 1920 * 1080,
}
SIDE = 4096
LEAST_MIN_FACE = 12
MORPH_PHOTOS, TRANSITION_FRAMES, MORPH_FRAMES = 24, 240, 3000
MORPH_PIXELS = MORPH_FRAMES * 1920 * 1080  # Over all frames.
POPULATION_PHOTOS = 1000
BATCH_PAIRS = 200
VIDEO_FRAMES, VIDEO_FRAME_PIXELS = 36_000, 36_000_000
VIDEO_PIXELS = VIDEO_FRAMES * 1920 * 1080  # Over all frames.


def size(text: Any) -> Size | None:
    """None stands for the job's own default."""
    return options.size(options.parse_size(str(text)), SIDE) if str(text or "").strip() else None


def min_face(height: Any) -> float | None:
    """0 is automatic. An enlarged search is slow, so the app stops short of the API's limit."""
    if not height:
        return None
    return max(LEAST_MIN_FACE, options.number("smallest face", height, 0, 100_000))


def check_frames(count: int, canvas: Size = (1, 1)) -> None:
    if count > MORPH_FRAMES:
        raise InputError(f"the app makes up to {MORPH_FRAMES:,} frames; the command makes more")
    limits.check("all frames together", count * canvas[0] * canvas[1], MORPH_PIXELS, "pixels")


def check_population(photos: int) -> None:
    if photos > POPULATION_PHOTOS:
        most = POPULATION_PHOTOS
        raise InputError(f"the app takes up to {most:,} photos; the command takes more")
