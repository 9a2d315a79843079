"""Moving a face towards a mean, away from it, or along the difference of two groups."""

from collections.abc import Iterator

import cv2
import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, Image, size_of
from facelab.core.geometry import apply
from facelab.core.schemes import POINT_COUNT
from facelab.io.images import ImageLike
from facelab.models.keypoints.head import starts_with_face
from facelab.ops import face_region
from facelab.ops.subjects import PointsLike
from facelab.population.pose import posed_like
from facelab.population.statistics import Statistics, fit_core, in_shape
from facelab.warps.piecewise import warp

MOST_AMOUNT = 5
STILL_ABOVE = 0.4  # Of the way from the brows to the hairline, the forehead doesn't move.


def mean(population: Statistics, group: str | None = None) -> Image:
    """The mean face of everyone, or of a group."""
    chosen = population.group(group)
    return warp(chosen.texture, population.whole.shape, chosen.shape)


def to_mean_shape(
    population: Statistics,
    image: ImageLike,
    group: str | None = None,
    points: PointsLike | None = None,
    face: int | None = None,
) -> Image:
    """A face warped into the mean's geometry, on the mean's canvas."""
    shape = population.group(group).shape
    return in_shape(*population.subject(image, points, face), shape, population.size)


def mean_in_shape_of(
    population: Statistics,
    image: ImageLike,
    group: str | None = None,
    points: PointsLike | None = None,
    face: int | None = None,
) -> Image:
    """The mean warped into a face's geometry, on the mean's canvas."""
    texture, (_, own) = population.group(group).texture, population.subject(image, points, face)
    return warp(texture, population.whole.shape, apply(population.onto_canvas(own), own))


def caricature(
    population: Statistics,
    image: ImageLike,
    strength: float = 0.5,
    group: str | None = None,
    points: PointsLike | None = None,
    face: int | None = None,
) -> Image:
    """The photo, with its shape's difference from the mean grown by `strength`; -1 removes it."""
    strength = options.number("strength", strength, -MOST_AMOUNT, MOST_AMOUNT)
    norm, (pixels, own) = population.group(group).shape, population.subject(image, points, face)
    if starts_with_face(own):
        difference = own[:POINT_COUNT] - posed_like(norm[:POINT_COUNT], own[:POINT_COUNT])
    else:
        difference = own - apply(fit_core(norm, own), norm)
    return _moved(pixels, own, strength * difference)[0]


def transform(
    population: Statistics,
    image: ImageLike,
    source: str = "neutral",
    target: str = "smiling",
    shape: float = 1.0,
    texture: float = 1.0,
    points: PointsLike | None = None,
    face: int | None = None,
) -> Image:
    """The photo plus `shape` and `texture` times the difference of two groups' means."""
    shape, texture = _checked(shape, texture)
    start, end = population.group(source), population.group(target)
    pixels, own = population.subject(image, points, face)
    travel = (end.shape - start.shape) @ np.linalg.inv(population.onto_canvas(own))[:2, :2].T
    if starts_with_face(own):
        travel = travel[:POINT_COUNT]
    result, moved = _moved(pixels, own, shape * travel)
    if texture:
        change: Floats = cv2.subtract(end.texture, start.texture, dtype=cv2.CV_32F)
        outline = face_region.outline(population.whole.shape, STILL_ABOVE)
        change *= texture * face_region.mask(outline, population.size, 0.2)[..., None]
        window, change = population.spread_over(change, moved, size_of(result))
        result[window] = cv2.add(result[window], change, dtype=cv2.CV_8U)
    return result


def continuum(
    population: Statistics,
    image: ImageLike,
    source: str = "neutral",
    target: str = "smiling",
    shape: float = 1.0,
    texture: float = 1.0,
    points: PointsLike | None = None,
    face: int | None = None,
    steps: int = 11,
    start: float = 0.0,
) -> Iterator[Image]:
    """`transform` in even steps, from `start` times both amounts up to the amounts themselves."""
    shape, texture = _checked(shape, texture)
    start = options.number("start", start, -MOST_AMOUNT / max(abs(shape), abs(texture), 1), 1)
    for group in (source, target):  # An unknown one is named at the call, before any file is made.
        population.group(group)
    shares = np.linspace(start, 1, options.whole_number("steps", steps, 2, 1000))
    pixels, own = population.subject(image, points, face)
    return (
        transform(population, pixels, source, target, k * shape, k * texture, own) for k in shares
    )


def _checked(shape: float, texture: float) -> tuple[float, float]:
    limits = (-MOST_AMOUNT, MOST_AMOUNT)
    return options.number("shape", shape, *limits), options.number("texture", texture, *limits)


def _moved(image: Image, points: Floats, travel: Floats) -> tuple[Image, Floats]:
    """Move the first points by `travel`, with the forehead held still. Gives all the points too."""
    count, moved = len(travel), points.copy()
    moved[:count] += travel
    if not travel.any():
        return image.copy(), moved
    still = np.empty((0, 2))
    if starts_with_face(points):
        # The row clears the brows wherever they go.
        higher = np.where((moved[:, 1:] < points[:, 1:]), moved, points)
        still = face_region.forehead(higher, STILL_ABOVE)[1:-1]
    source, target = (np.vstack([shape[:count], still]) for shape in (points, moved))
    return face_region.reshaped(image, source, target), moved
