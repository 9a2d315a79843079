"""Placing points on faces."""

from dataclasses import replace
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from facelab import checkpoint, options
from facelab.arrays import as_boxes
from facelab.detection import detect
from facelab.face import Face, largest_first
from facelab.io.images import ImageLike, read_image
from facelab.keypoints import heatmap

MODELS = {"fast": heatmap.CHECKPOINT}


def landmarks(
    image: ImageLike,
    model: str = "fast",
    boxes: ArrayLike | list[Face] | None = None,
    max_faces: int | None = None,
) -> list[Face]:
    """The faces in a photo with their 68 points, largest first.

    Given `boxes`, as rows of `(x1, y1, x2, y2)` or as the faces from `detect`, nothing is
    detected. `max_faces` keeps only that many of the largest.
    """
    network = checkpoint.named(options.choice("model", model, MODELS))
    if max_faces is not None:
        max_faces = options.whole_number("max_faces", max_faces, 1, 1_000_000)
    pixels = read_image(image)
    faces = (detect(pixels) if boxes is None else _as_faces(boxes))[:max_faces]
    placed = heatmap.place_points(network, pixels, np.array([face.box for face in faces]))
    return [replace(face, points=points) for face, points in zip(faces, placed, strict=True)]


def _as_faces(boxes: ArrayLike | list[Face]) -> list[Face]:
    if isinstance(boxes, list | tuple) and all(isinstance(box, Face) for box in boxes):
        return largest_first(list(boxes))
    return largest_first([Face(box) for box in as_boxes(cast(ArrayLike, boxes))])
