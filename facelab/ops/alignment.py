"""Giving faces one place, size and tilt."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from facelab.core import options
from facelab.core.arrays import Floats, Image, Size, as_points
from facelab.core.errors import InputError
from facelab.core.geometry import apply, crop, fit_similarity, similarity, spread
from facelab.core.schemes import EYES, POINT_COUNT, eye_centres
from facelab.io.images import ImageLike
from facelab.models.keypoints.head import core_of, mean_head
from facelab.ops.subjects import PointsLike, Subject, find_subject

DEFAULT_SIZE = (512, 512)
METHODS = ("eyes", "procrustes")
# The eyes of a square canvas, which then shows the whole head. Another canvas holds that square.
EYE_DISTANCE, EYE_HEIGHT = 0.21, 0.46


def align(
    image: ImageLike,
    size: Size = DEFAULT_SIZE,
    by: str = "eyes",
    points: PointsLike | None = None,
    face: int | None = None,
    reference: ArrayLike | None = None,
) -> Image:
    """The head, upright and centred on a canvas of `size`.

    By "eyes", every face's eyes land on the same two pixels. By "procrustes", all its points fit
    `reference` as well as they can; for the 68 points, that is the mean face by default.
    """
    pixels, subject = find_subject(image, points=points, face=face, head=False)
    return aligned(pixels, subject, options.size(size), by, reference)


def aligned(
    image: Image, subject: Subject, size: Size, by: str, reference: ArrayLike | None
) -> Image:
    options.choice("by", by, dict.fromkeys(METHODS))
    try:
        matrix = _onto_canvas(core_of(subject.points), size, by, reference)
    except InputError as error:
        raise InputError(f"{subject.name}: {error}") from error
    return crop(image, matrix, size, cv2.BORDER_REPLICATE)


def _onto_canvas(core: Floats, size: Size, by: str, reference: ArrayLike | None) -> Floats:
    if spread(core) < 0.5:
        raise InputError("the points all lie in one place, so they can't be aligned")
    if by == "eyes":
        if len(core) not in EYES:
            raise InputError(f"which of {len(core)} points are the eyes is unknown; use procrustes")
        return fit_similarity(eye_centres(core), _eye_places(size))
    target = mean_head()[:POINT_COUNT] if reference is None else core_of(as_points(reference))
    if len(target) != len(core):
        raise InputError(f"there are {len(core)} points, but the reference has {len(target)}")
    return fit_similarity(core, placed(target, size))


def placed(shape: Floats, size: Size) -> Floats:
    """A shape on the canvas: by its eyes if its scheme is known, or else filling the middle."""
    if len(core := core_of(shape)) in EYES:
        return apply(fit_similarity(eye_centres(core), _eye_places(size)), shape)
    low, high = shape.min(axis=0), shape.max(axis=0)
    scale = 0.6 * min(size) / max((high - low).max(), 1)
    return apply(similarity((low + high) / 2, np.subtract(size, 1) / 2, scale), shape)


def procrustes(
    shapes: Sequence[Floats], size: Size, weights: Floats | None = None
) -> tuple[Floats, Floats]:
    """The mean shape on a canvas, and each shape fitted to it (Gower, 1975)."""
    count = len(core_of(shapes[0]))

    def fitted_to(mean: Floats) -> Floats:
        return np.array([apply(fit_similarity(s[:count], mean[:count]), s) for s in shapes])

    mean = shapes[0]
    # An unknown scheme has no upright, so its mean keeps the photos' mean tilt.
    upright = np.mean([(s - s.mean(axis=0)) / max(spread(s), 1e-6) for s in shapes], axis=0)
    for _ in range(3):
        mean = np.average(fitted_to(mean), axis=0, weights=weights)
    mean = placed(apply(fit_similarity(mean, 100 * upright), mean), size)
    mean = np.average(fitted_to(mean), axis=0, weights=weights)
    return mean, fitted_to(mean)


def _eye_places(size: Size) -> Floats:
    offsets = np.array(
        [[-EYE_DISTANCE / 2, EYE_HEIGHT - 0.5], [EYE_DISTANCE / 2, EYE_HEIGHT - 0.5]]
    )
    return np.subtract(size, 1) / 2 + min(size) * offsets
