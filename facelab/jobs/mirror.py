"""Mirror images, and symmetric faces."""

from facelab.jobs._job import Job, Request
from facelab.jobs._pictures import (
    FORMAT,
    OWN_POINTS,
    PHOTO_OPTIONS,
    PICTURES,
    POINTS,
    any_picture,
    each_picture,
)
from facelab.ops.mirroring import COLOUR, SHAPE, mirror, symmetrise


def mirror_each(request: Request) -> None:
    """Mirror photos. Their left and right points swap labels."""
    each_picture(request, mirror, any_picture)


def symmetrise_each(request: Request) -> None:
    """Make each face symmetric in shape, in colour, or in both."""
    each_picture(request, lambda portrait: symmetrise(portrait, **request.arguments(SHAPE, COLOUR)))


MIRROR = Job("mirror", mirror_each, "each", [POINTS, OWN_POINTS, FORMAT], PICTURES)
SYMMETRISE = Job("symmetrise", symmetrise_each, "each", [SHAPE, COLOUR, *PHOTO_OPTIONS], PICTURES)
