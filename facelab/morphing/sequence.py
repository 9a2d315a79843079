"""A morph from photos to frames."""

import os
from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np
import PIL.Image
from numpy.typing import ArrayLike

from facelab import options
from facelab.arrays import Floats, Image, Size, as_points, size_of
from facelab.errors import InputError, NoFaceError
from facelab.geometry import apply, crop
from facelab.io.images import ImageLike, name_of, read_image
from facelab.keypoints import landmarks
from facelab.morphing import canvas
from facelab.morphing.mesh import Mesh, build_mesh
from facelab.morphing.warp import Transition

DEFAULT_FRAMES = 45
MAX_FRAMES = 10_000
MAX_SIDE = 16_384


def morph(
    images: Sequence[ImageLike],
    frames: int = DEFAULT_FRAMES,
    size: Size | None = None,
    points: Sequence[ArrayLike | None] | None = None,
    align: bool = True,
    *,
    max_side: int = MAX_SIDE,
) -> Iterator[Image]:
    """The frames of a morph through two or more photos, each made when it is asked for.

    `frames` counts a transition with both its ends; a photo between two transitions shows once.
    `size` is `(width, height)`; without it the size follows the photos, up to `max_side`.
    `points` has an `(N, 2)` array for each photo, or None for the 68 points of its largest face.
    With `align`, the faces share one place, size and tilt; without, photos keep their framing.
    """
    frames = options.whole_number("frames", frames, 2, MAX_FRAMES)
    max_side = options.whole_number("max_side", max_side, 1, MAX_SIDE)
    size = None if size is None else _checked_size(size)
    is_one_image = isinstance(images, str | os.PathLike | PIL.Image.Image) or (
        isinstance(images, np.ndarray) and images.ndim < 4
    )
    if is_one_image or len(sources := list(images)) < 2:
        raise InputError("a morph needs a list of at least two photos")
    given = [None] * len(sources) if points is None else list(points)
    if len(given) != len(sources):
        raise InputError(f"there are {len(sources)} photos, but points for {len(given)}")

    names = [name_of(source, f"photo {number}") for number, source in enumerate(sources, 1)]
    photos = [read_image(source) for source in sources]
    shapes = [_shape(*entry) for entry in zip(names, photos, given, strict=True)]
    for name, shape in zip(names, shapes, strict=True):
        if len(shape) != len(shapes[0]):
            raise InputError(f"{name} has {len(shape)} points, but {names[0]} has {len(shapes[0])}")

    place = canvas.aligned if align else canvas.unaligned
    matrices, size = place([size_of(photo) for photo in photos], shapes, size, max_side)
    placed = [crop(p, m, size, cv2.BORDER_REPLICATE) for p, m in zip(photos, matrices, strict=True)]
    mesh = build_mesh([apply(m, s) for m, s in zip(matrices, shapes, strict=True)], size)
    return _frames(placed, mesh, frames)


def frame_count(photos: int, frames: int) -> int:
    return (photos - 1) * (frames - 1) + 1


def _frames(photos: list[Image], mesh: Mesh, frames: int) -> Iterator[Image]:
    yield photos[0].copy()
    for pair, vertices in zip(pairwise(photos), pairwise(mesh.vertices), strict=True):
        transition = Transition(*pair, *vertices, mesh.triangles)
        for step in range(1, frames):
            yield transition.frame(step / (frames - 1))


def _shape(name: str, photo: Image, given: ArrayLike | None) -> Floats:
    if given is None:
        faces = landmarks(photo, max_faces=1)
        if not faces or faces[0].points is None:
            raise NoFaceError(f"{name}: no face found")
        return faces[0].points
    shape = as_points(given)
    if len(shape) == 0:
        raise InputError(f"{name}: its list of points is empty")
    return shape


def _checked_size(size: Size) -> Size:
    if np.shape(size) != (2,):
        raise InputError(f"size must be (width, height), not {size!r}")
    width, height = (options.whole_number("each side of size", s, 1, MAX_SIDE) for s in size)
    return width, height
