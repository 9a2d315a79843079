"""What one visitor may ask of a shared server, through the page or an endpoint.

The limits on single options are declared with them, as `hosted`.
"""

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
