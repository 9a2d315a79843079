"""Shifts between groups."""

from dataclasses import replace
from functools import partial
from typing import Any

from facelab.core import options
from facelab.jobs._job import Job, Request
from facelab.jobs._pictures import PHOTO_OPTIONS, each_picture
from facelab.ops.finding import MODEL
from facelab.population import POPULATION, Population, transforms
from facelab.population.transforms import SHAPE, SOURCE, START, TARGET, TEXTURE

_STEPS: options.Whole[Any] = transforms.STEPS
STEPS = replace(
    _STEPS, default=None, help=f"A continuum's pictures; for one photo, {_STEPS.default}."
)
SHIFT = (SOURCE, TARGET, SHAPE, TEXTURE)


def run(request: Request) -> None:
    """Shift a face along the difference of two groups."""
    population, inputs = Population.load(request[POPULATION]), request.inputs()
    for group in (SOURCE, TARGET):  # An unknown one is then named once.
        population.group(request[group])
    arguments, steps = request.arguments(*SHIFT, MODEL), request[STEPS]
    if request.output.kind == "folder" and list(inputs.photos) == request.given[:1]:
        steps = steps or transforms.STEPS.default
    make = partial(population.transform, **arguments)
    if is_continuum := bool(steps and request.output.is_folder):
        make = partial(population.continuum, steps=steps, start=request[START], **arguments)
    each_picture(request, make, population.portrait_of, inputs, is_continuum)


JOB = Job(
    "transform",
    run,
    "each",
    [*SHIFT, POPULATION, STEPS, START, *PHOTO_OPTIONS],
    "A picture, or a folder for a continuum or for several photos.",
)
