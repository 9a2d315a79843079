"""Shifts between groups."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from facelab.core import options
from facelab.core.errors import InputError
from facelab.core.portrait import Portrait
from facelab.jobs._job import Job, Request
from facelab.jobs._pictures import OWN_POINTS, PHOTO_OPTIONS, each_picture
from facelab.ops.finding import MODEL
from facelab.ops.frames import Frames
from facelab.ops.members import Points
from facelab.population import POPULATION, Population, transforms
from facelab.population.contrast import Contrast
from facelab.population.statistics import portrait_for
from facelab.population.transforms import COLOUR, REGION, SHAPE, SOURCE, START, TARGET, TEXTURE

_STEPS: options.Whole[Any] = transforms.STEPS
STEPS = replace(
    _STEPS, default=None, help=f"A continuum's pictures; for one photo, {_STEPS.default}."
)
AMOUNT = options.Number[list[float] | None](
    "amount", None, "Make a picture with this many times the amounts.", -5, 5, many=True
)
SOURCE_PHOTO = options.File[Path | None](
    "source_photo", None, "A photo to leave.", flag="--from-photo"
)
TARGET_PHOTO = options.File[Path | None](
    "target_photo", None, "A photo to approach.", flag="--to-photo"
)
SHIFT = (SOURCE, TARGET, SHAPE, TEXTURE)


def run(request: Request) -> None:
    """Shift a face along the difference of two groups or faces."""
    inputs, output, shares = request.inputs(), request.output, request[AMOUNT]
    population = Population.load(request[POPULATION])
    ends = [
        request[photo] or request[name]
        for photo, name in ((SOURCE_PHOTO, SOURCE), (TARGET_PHOTO, TARGET))
    ]
    for end in ends if request.bounds else ():  # A visitor's text is never a path.
        population.group(end if isinstance(end, str) else None)
    points: Points = "files" if request[OWN_POINTS] else None
    contrast = Contrast.between(population, ends[0], ends[1], request[MODEL], points, request.tell)
    steps, is_one_photo = request[STEPS], list(inputs.photos) == request.given[:1]
    if not shares and output.is_folder and (steps or (output.kind == "folder" and is_one_photo)):
        shares = np.linspace(request[START], 1, steps or _STEPS.default).tolist()
    is_sequence = bool(shares) and len(shares) > 1
    if is_sequence and not output.is_folder:
        raise InputError(f"{output.path}: several amounts need a folder")
    rows = transforms.amounts(request[SHAPE], request[TEXTURE], request[COLOUR], shares or 1.0)
    request.within("frames in a morph", len(rows) * len(inputs.photos))

    def make(portrait: Portrait) -> Portrait | Frames:
        frames = contrast.applied(
            contrast.subject(portrait, model=request[MODEL]), rows, request[REGION]
        )
        return frames if is_sequence else frames[0]

    each_picture(
        request, make, partial(portrait_for, contrast.layout.template), inputs, is_sequence
    )


JOB = Job(
    "transform",
    run,
    "each",
    [
        *SHIFT,
        POPULATION,
        COLOUR,
        REGION,
        AMOUNT,
        SOURCE_PHOTO,
        TARGET_PHOTO,
        STEPS,
        START,
        *PHOTO_OPTIONS,
    ],
    "A picture, or a folder for a continuum or for several photos.",
)
