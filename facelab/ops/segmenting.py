"""The person whom a face belongs to."""

import numpy as np

from facelab.core.boxes import bounding, iou
from facelab.core.face import Face
from facelab.core.portrait import Portrait
from facelab.io.images import ImageLike, name_of, read_image
from facelab.models import checkpoint
from facelab.models.detection import detect
from facelab.models.segmentation import CHECKPOINT
from facelab.models.segmentation.masks import Segmentation, segmented
from facelab.ops.finding import FaceLike, chosen_face

LEAST_SCORE = 0.3  # Points on it vouch for a face that the detector doubts.


def segment(image: ImageLike, face: FaceLike | None = None) -> Segmentation:
    """Find one person's outline and parts.

    Parameters
    ----------
    image : path, array, Portrait or anything that `read_image` takes
    face : int or Face, optional
        Whose; 0 is the largest face. For a Portrait, the default is its own.

    Returns
    -------
    Segmentation
        Its `mask(name)` is a float array (H, W) from 0 to 1, for "person", "hair", "skin", "face"
        and more.

    Examples
    --------
    >>> facelab.segment("a.jpg").mask("person").shape
    (600, 512)
    """
    name, pixels = name_of(image, "the photo"), read_image(image)
    own = face_of(image) if isinstance(image, Portrait) and face is None else None
    network = checkpoint.load(checkpoint.locate(f"{CHECKPOINT}.onnx"))
    return segmented(network, pixels, own or chosen_face(pixels, name, face)[0])


def face_of(portrait: Portrait) -> Face | None:
    """The face that the points lie on, if the picture shows one there."""
    template = portrait.template
    if not template.has_tilt:
        return None
    box = bounding(portrait.points[template.face])
    turn = round(template.tilt(portrait.points) / (np.pi / 2)) % 4
    least = max(16, min(box[2:] - box[:2]) / 2)
    faces = detect(portrait, threshold=LEAST_SCORE, min_face=min(least, 50_000), turned=turn > 0)
    overlaps = iou(box[None], np.reshape([face.box for face in faces], (-1, 4)))[0]
    return faces[int(overlaps.argmax())] if overlaps.max(initial=0) > 0.3 else None


def person_of(portrait: Portrait) -> Segmentation | None:
    return (face := face_of(portrait)) and segment(portrait, face)
