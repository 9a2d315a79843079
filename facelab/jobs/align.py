"""Alignment."""

from collections import Counter
from functools import partial
from pathlib import Path

from facelab.core.arrays import Floats
from facelab.core.portrait import Portrait
from facelab.io.inputs import Inputs
from facelab.jobs._job import Job, Request
from facelab.jobs._pictures import OWN_POINTS, PHOTO_OPTIONS, PICTURES, each_picture, portrait_of
from facelab.ops.alignment import BY, SIZE, align, procrustes
from facelab.ops.batches import attempts
from facelab.ops.filling import FILL
from facelab.ops.finding import find_portrait

_find = partial(find_portrait, head=False)


def run(request: Request) -> None:
    """Give each photo's face one place, size and tilt."""
    inputs, arguments = request.inputs(), request.arguments(SIZE, BY, FILL)
    if request[OWN_POINTS] and request[BY] == "procrustes":
        arguments["reference"] = _mean_shape(request, inputs)
    each_picture(request, lambda portrait: align(portrait, **arguments), _find, inputs)


def _mean_shape(request: Request, inputs: Inputs) -> Floats | None:
    def shape_of(photo: Path) -> Portrait:
        portrait = portrait_of(request, photo, _find)
        return portrait.without_pixels()

    found = [own for _, own in attempts(shape_of, inputs.photos) if isinstance(own, Portrait)]
    if not found:
        return None
    [(usual, _)] = Counter(own.template for own in found).most_common(1)
    shapes = [own.points for own in found if len(own.template) == len(usual)]
    return procrustes(shapes, usual, request[SIZE])[0]


JOB = Job("align", run, "each", [SIZE, BY, FILL, *PHOTO_OPTIONS], PICTURES)
