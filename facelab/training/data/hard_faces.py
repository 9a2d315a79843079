"""What real photos have and 300-W's training faces lack: turns, covers, bad light and shake."""

import cv2
import numpy as np
from numpy.random import Generator

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.geometry import mixed, spread
from facelab.core.template import IBUG68
from facelab.training.data.augment import log_uniform

NOSE_BRIDGE = 29
BULGE = 1.05  # How far a turn reaches from the nose, in units of the points' spread.


def turn(image: Image, points: Floats, rng: Generator) -> tuple[Image, Floats]:
    """Push the middle of a face aside, up or down, as turning the head does. Mostly further."""
    reach, nose = BULGE * spread(points) * np.array([0.8, 1.25]), points[NOSE_BRIDGE]
    lean = np.sign(nose[0] - points[[2, 14], 0].mean())
    push = reach * np.clip(rng.normal((0.3 * lean, 0), (0.25, 0.15)), -0.8, 0.8)
    centre = nose + push

    def bell(places: Floats) -> Floats:
        return np.exp(-(((places - centre) / reach) ** 2) / 2)

    steps = np.arange(len(image), dtype=np.float32)
    across, down = bell(steps[:, None]).astype(np.float32).T
    share = down[:, None] * across
    x, y = steps - float(push[0]) * share, steps[:, None] - float(push[1]) * share
    moved = points
    for _ in range(12):  # The pixels' map runs backwards, and this inverts it.
        moved = points + push * bell(moved).prod(axis=1, keepdims=True)
    warped = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return warped, moved.astype(np.float32)


def fingers(image: Image, points: Floats, rng: Generator) -> Image:
    """Bars in the face's own colour or in any other: fingers, a microphone, a strap."""
    image, side = image.copy(), len(image)
    x, y = np.clip(points[rng.integers(len(points))], 0, side - 1).astype(int)
    colour = image[y, x] * rng.uniform(0.8, 1.2) if rng.random() < 0.6 else rng.uniform(0, 255, 3)
    angle, width = rng.uniform(0, 2 * np.pi), int(side * rng.uniform(0.04, 0.11))
    along, beside = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    start = rng.uniform(0.2, 0.8, 2) * side
    for finger in range(rng.integers(1, 5)):
        tip = start + beside * finger * width + along * rng.normal(0, 0.06 * side)
        near, far = (end.astype(int).tolist() for end in (tip, tip + along * side))
        for shade, share in ((0.65, 1.0), (0.9, 0.75), (1.0, 0.4)):
            cv2.line(image, near, far, (colour * shade).tolist(), max(1, int(width * share)))
    return image


def dark_glasses(image: Image, points: Floats, rng: Generator) -> Image:
    left, right = IBUG68.eyes(points)
    gap = right - left
    lenses = image.copy()
    colour = (rng.uniform(0, 60) + rng.uniform(0, 30, 3)).tolist()
    axes = rng.uniform((0.7, 0.45), (0.95, 0.8)) * np.linalg.norm(gap)
    offset, angle = rng.normal((0, 0.06), 0.05) * axes, np.degrees(np.arctan2(gap[1], gap[0]))
    for eye in (left, right):
        cv2.ellipse(lenses, (tuple(eye + offset), tuple(axes), float(angle)), colour, -1)
    start, end = (place.astype(int).tolist() for place in (left - 0.6 * gap, right + 0.6 * gap))
    cv2.line(lenses, start, end, colour, int(rng.integers(1, 5)))
    opacity = min(1.0, rng.uniform(0.6, 1.4))
    return cv2.addWeighted(lenses, opacity, image, 1 - opacity, 0)


def shade(image: Image, rng: Generator) -> Image:
    """Uneven, coloured light."""
    cells = int(rng.integers(2, 6))
    light = np.exp(rng.normal(-0.15, 0.4, (cells, cells, 1)) + rng.normal(0, 0.06, (cells, 1, 3)))
    gain = cv2.resize(np.clip(light * 100, 0, 255).astype(np.uint8), size_of(image))
    return cv2.multiply(image, gain, scale=0.01)


def shake(image: Image, rng: Generator) -> Image:
    """Motion blur."""
    length = 2 * int(rng.integers(1, 6)) + 1
    return cv2.blur(image, (length, 1) if rng.random() < 0.6 else (1, length))


def backlight(image: Image, centre: Floats, side: float, rng: Generator) -> Image:
    """A dark, hazy head before a bright background. `side` is the face's."""
    axes = side * rng.uniform(0.6, 1.3, 2)
    x, y = _grid(image, centre + rng.normal(0, 0.08 * side, 2))
    reach = np.hypot(x / axes[0], y / axes[1])
    inside = np.clip((1 - reach) / rng.uniform(0.08, 0.5) + 0.6, 0, 1)
    dark = cv2.convertScaleAbs(image, alpha=log_uniform(rng, 0.08, 0.45), beta=rng.uniform(0, 30))
    bright = cv2.convertScaleAbs(image, alpha=rng.uniform(1, 2.2), beta=rng.uniform(0, 60))
    return _blended(bright, dark, inside)


def shadow(image: Image, centre: Floats, side: float, rng: Generator) -> Image:
    """A shadow whose edge crosses the face, mostly from top to bottom."""
    angle = rng.integers(2) * np.pi + rng.normal(0, rng.choice([0.15, 1.2]))
    x, y = _grid(image, centre + rng.normal(0, 0.12 * side, 2))
    beyond = (x * np.cos(angle) + y * np.sin(angle)) / (side * log_uniform(rng, 0.02, 0.3))
    dark = cv2.convertScaleAbs(image, alpha=log_uniform(rng, 0.08, 0.5))
    return _blended(image, dark, np.clip(beyond + 0.5, 0, 1))


def face_mask(image: Image, points: Floats, rng: Generator) -> Image:
    """A mask or a scarf over the mouth, and often over the nose."""
    top = int(rng.choice([28, 29, 30, 33]))
    start = 1 if top < 30 else 3
    outline = points[[*range(start, 17 - start), top]]
    outline = outline.mean(0) + (outline - outline.mean(0)) * rng.uniform(0.95, 1.2)
    colour = rng.uniform(20, 240) + rng.normal(0, 25, 3)
    folds = colour * rng.uniform(0.75, 1.1, (rng.integers(2, 14), rng.integers(2, 5), 1))
    cloth = cv2.resize(folds.clip(0, 255).astype(np.uint8), size_of(image))
    area = cv2.fillPoly(np.zeros(image.shape[:2], np.uint8), [outline.astype(np.int32)], (1,))
    return cv2.copyTo(cloth, area, image.copy())


def _grid(image: Image, centre: Floats) -> tuple[Floats, Floats]:
    """Each column's and each row's offset from `centre`, at half the resolution."""
    width, height = size_of(image)
    return np.arange(0.5, width, 2) - centre[0], np.arange(0.5, height, 2)[:, None] - centre[1]


def _blended(first: Image, second: Image, share: Floats) -> Image:
    return mixed(first, second, cv2.resize((255 * share).astype(np.uint8), size_of(first)))
