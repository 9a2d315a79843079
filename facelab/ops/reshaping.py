"""Giving a face another shape, in its own photo or on a canvas."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, Size, size_of
from facelab.core.geometry import apply
from facelab.core.template import Template
from facelab.ops.face_region import window_around
from facelab.ops.filling import Colour, on_canvas
from facelab.warps.piecewise import MeshWarp

RING_POINTS, RING_GROWTH = 20, 1.35


@dataclass(frozen=True)
class Edit:
    """A changed picture, where its points went, and where any other points would have gone."""

    image: Image
    points: Floats
    move: Callable[[Floats], Floats] = np.copy


def reshaped(image: Image, source: Floats, target: Floats) -> Edit:
    """A copy in which the points `source` have moved to `target`. Beyond a ring, nothing moves."""
    both = np.vstack([source, target])
    centre = (both.min(axis=0) + both.max(axis=0)) / 2
    angles = np.linspace(0, 2 * np.pi, RING_POINTS, endpoint=False)
    directions = np.c_[np.cos(angles), np.sin(angles)]
    ring = centre + directions * RING_GROWTH * ((both - centre) @ directions.T).max(axis=0)[:, None]
    window, corner = window_around(ring, size_of(image))
    start, end = (np.vstack([points, ring]) - corner for points in (source, target))
    warp, result = MeshWarp(start, end, size_of(image[window])), image.copy()
    result[window] = warp.moved(image[window], cv2.INTER_CUBIC)  # Linear sampling would soften it.
    return Edit(result, target, lambda points: warp.moved_points(points - corner) + corner)


def in_shape(
    image: Image,
    points: Floats,
    template: Template,
    shape: Floats,
    size: Size,
    fill: Colour | None = None,
) -> Edit:
    """A photo on a canvas, warped so that its points lie on `shape`."""
    matrix = template.fit_onto(points, shape)
    warp = MeshWarp(apply(matrix, points), shape, size)
    picture = warp.moved(on_canvas(image, matrix, size, fill))
    return Edit(picture, shape, lambda others: warp.moved_points(apply(matrix, others)))
