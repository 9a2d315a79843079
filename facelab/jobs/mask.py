"""Masks."""

from facelab.jobs._job import Job, Request
from facelab.jobs._pictures import PHOTO_OPTIONS, PICTURES, each_picture
from facelab.ops.masking import BACKGROUND, BY, FEATHER, INVERT, REGION, mask

SETTINGS = (REGION, BACKGROUND, INVERT, FEATHER, BY)


def run(request: Request) -> None:
    """Keep some regions of each photo, on a colour or on transparency."""
    each_picture(request, lambda portrait: mask(portrait, **request.arguments(*SETTINGS)))


JOB = Job("mask", run, "each", [*SETTINGS, *PHOTO_OPTIONS], PICTURES)
