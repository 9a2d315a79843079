"""Filling in what a photo doesn't show: beyond its edge, or behind a person."""

from typing import Any

import cv2
import numpy as np
from PIL import ImageColor

from facelab.core import options
from facelab.core.arrays import Floats, Image, Size, size_of
from facelab.core.errors import InputError
from facelab.core.geometry import apply, corners, crop, resize, scaled_size

FILL = options.Option[str | None](
    "fill", None, "The colour where a photo runs out. By default its edge fades softly."
)
WORKING_SIDE = 192  # A fill is smooth, so it is made small.

Colour = str | tuple[int, int, int]


def as_colour(name: str, colour: Any, others: str = "") -> tuple[int, ...]:
    """`others` names what else the option may be."""
    if isinstance(colour, tuple | list | np.ndarray) and len(colour) == 3:
        return tuple(options.whole_number("a colour's level", level, 0, 255) for level in colour)
    try:
        return ImageColor.getrgb(colour)[:3]
    except (ValueError, TypeError, AttributeError) as error:
        rule = f"{name} must be a colour like 'white' or '#80a0ff'{others}"
        raise InputError(f"{rule}, not {colour!r}") from error


def push_pull(values: Floats, known: Floats) -> Floats:
    """Spread the known values smoothly over the rest (Gortler et al., 1996). All are float32."""
    weights = known if values.ndim == 2 else cv2.merge([known] * values.shape[2])
    levels = [(values * weights, weights)]
    while max(levels[-1][1].shape[:2]) > 1:
        levels.append((cv2.pyrDown(levels[-1][0]), cv2.pyrDown(levels[-1][1])))
    sums, weights = levels.pop()
    result = sums / np.maximum(weights, 1e-20)
    for depth, (sums, weights) in reversed(list(enumerate(levels))):
        trust = np.minimum(weights * (1 + min(depth, 2)), 1)
        coarser = cv2.pyrUp(result, dstsize=size_of(sums))
        result = sums * (trust / np.maximum(weights, 1e-20)) + (1 - trust) * coarser
    return result


def filled(image: Image, known: Floats) -> Image:
    """A smooth picture of the same size, made from the known part. `known` may be smaller."""
    small = scaled_size(size_of(image), min(1, WORKING_SIDE / max(size_of(image))))
    surely = (cv2.resize(known, small, interpolation=cv2.INTER_AREA) > 0.99).astype(np.float32)
    smooth = push_pull(
        resize(image, small).astype(np.float32), surely if surely.any() else surely + 1
    )
    return cv2.resize(cv2.convertScaleAbs(smooth), size_of(image))


def coverage(photo: Size, matrix: Floats, size: Size) -> Floats | None:
    """How much of each of a canvas's pixels the photo covers, or None if it covers all."""
    seen = apply(np.linalg.inv(matrix), corners(size))
    if (seen >= -1).all() and (seen <= photo).all():
        return None
    inside = np.zeros(size[::-1], np.uint8)
    edge = apply(matrix, corners((photo[0] + 1, photo[1] + 1)) - 0.5)
    cv2.fillConvexPoly(
        inside, (16 * edge).round().clip(-(2**30), 2**30).astype(np.int32), (255,), cv2.LINE_AA, 4
    )
    return inside.astype(np.float32) / 255


def on_canvas(image: Image, matrix: Floats, size: Size, fill: Colour | None = None) -> Image:
    """As `crop`. Where the photo runs out comes a colour, or its own colours out of focus."""
    colour = None if fill is None else as_colour("fill", fill)
    picture = crop(image, matrix, size, cv2.BORDER_REFLECT)
    if (covered := coverage(size_of(image), matrix, size)) is None:
        return picture
    if colour is not None:
        return cv2.blendLinear(picture, np.full_like(picture, colour), covered, 1 - covered)
    # The photo's mirror image carries its texture a little way, so that no edge shows.
    small = scaled_size(size, min(1, WORKING_SIDE / max(size)))
    near = cv2.GaussianBlur(resize(covered, small), (0, 0), max(small) / 150)
    kept = np.maximum(covered, cv2.resize(np.minimum(2.2 * near, 1), size))
    return cv2.blendLinear(picture, filled(picture, covered), kept, 1 - kept)
