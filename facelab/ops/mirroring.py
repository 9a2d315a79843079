"""Mirror images, and faces made symmetric."""

import cv2
import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, size_of
from facelab.core.errors import InputError
from facelab.core.geometry import apply, fit_similarity
from facelab.core.portrait import Picture, Portrait, picture_like
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, read_image, with_alpha_kept
from facelab.ops import face_region, texture
from facelab.ops.finding import FaceLike, PointsLike, find_portrait
from facelab.ops.reshaping import reshaped

SHAPE = options.Number(
    "shape", 1.0, "How much of the shape's asymmetry to remove.", -2, 2, slider=(0, 1)
)
COLOUR = options.Number(
    "colour", 1.0, "How much of the colours' asymmetry to remove.", 0, 2, slider=(0, 1)
)


def mirror(image: ImageLike) -> Picture:
    """The mirror image.

    Parameters
    ----------
    image : path, array, Portrait or anything that `read_image` takes

    Returns
    -------
    (H, W, 3) uint8 array, or Portrait for a Portrait
        Left and right points swap their labels, so that they are again a face of their template.

    Examples
    --------
    >>> portrait = facelab.mirror(facelab.Portrait.open("a.jpg"))
    >>> bool(portrait["left_eye"][0, 0] < portrait["right_eye"][0, 0])
    True
    """
    picture = np.ascontiguousarray(with_alpha_kept(image)[:, ::-1])
    if not isinstance(image, Portrait):
        return picture
    flip = np.array([[-1.0, 0, image.size[0] - 1], [0, 1, 0], [0, 0, 1]])
    return image.changed(picture, apply(flip, image.points)[_twins(image)]).after("mirror")


def symmetrise(
    image: ImageLike,
    shape: float = SHAPE.default,
    colour: float = COLOUR.default,
    *,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    model: PathLike | None = None,
) -> Picture:
    """Average a face with its mirror image, about its own midline. It keeps its fine detail.

    Parameters
    ----------
    image, points, face, model
        As in `align`.
    shape, colour : float
        How much of each asymmetry to remove: 0 or False is none, 1 or True is all.

    Returns
    -------
    (H, W, 3) uint8 array, or Portrait for a Portrait
        In the photo's own frame.

    Examples
    --------
    >>> symmetric = facelab.symmetrise("a.jpg", shape=1, colour=0)
    """
    shape, colour = SHAPE.check(shape), COLOUR.check(colour)
    portrait = find_portrait(image, points, face, model)
    own, template, pixels = portrait.points, portrait.template, read_image(portrait)
    reflection = reflection_of(portrait)
    other = apply(reflection, own)[template.twins]
    target = own + shape * (other - own) / 2
    result = reshaped(pixels, own, target).image if shape else pixels.copy()
    if colour:
        flipped = cv2.warpAffine(
            pixels,
            reflection[:2],
            portrait.size,
            flags=cv2.INTER_CUBIC,
            borderMode=cv2.BORDER_REFLECT,
        )
        # Hair is never symmetric, and its mirror image would be a ghost.
        head = face_region.outline(target, template)
        head += 0.06 * (head - head.mean(axis=0))
        window, corner = face_region.window_around(head, portrait.size)
        pair = result[window], reshaped(flipped, other, target).image[window]
        span = texture.eye_span(own, template)
        first, second = (texture.Spectrum.of(half, span).amplitudes() for half in pair)
        mix = cv2.addWeighted(pair[0], 1 - colour / 2, pair[1], colour / 2, 0)
        mix = texture.with_amplitudes(mix, first + colour * (second - first) / 2, span)
        opacity = face_region.mask(head - corner, size_of(mix), 0.08)
        result[window] = cv2.blendLinear(mix, pair[0], opacity, 1 - opacity)
    return picture_like(
        image, portrait.changed(result, target).after("symmetrise", shape=shape, colour=colour)
    )


def reflection_of(portrait: Portrait) -> Floats:
    """The reflection in a face's midline, which best takes each point to its twin."""
    template, flip = portrait.template, np.diag([-1.0, 1, 1])
    flipped = apply(flip, portrait.points)[_twins(portrait)]
    return fit_similarity(flipped[template.face], portrait.points[template.face]) @ flip


def _twins(portrait: Portrait) -> Floats:
    if not portrait.template.mirror_pairs and len(portrait.template) > 1:
        count = len(portrait.template)
        raise InputError(
            f"{portrait.name}: which of its {count} points mirror each other is unknown"
        )
    return portrait.template.twins
