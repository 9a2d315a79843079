"""Caricatures."""

from facelab.jobs._job import Job, Request
from facelab.jobs._pictures import PHOTO_OPTIONS, PICTURES, each_picture
from facelab.ops.averaging import GROUP
from facelab.ops.finding import MODEL
from facelab.population import POPULATION, Population
from facelab.population.transforms import STRENGTH


def run(request: Request) -> None:
    """Exaggerate how a face's shape differs from the mean."""
    population, arguments = (
        Population.load(request[POPULATION]),
        request.arguments(STRENGTH, GROUP, MODEL),
    )
    population.group(request[GROUP])  # An unknown one is then named once.
    each_picture(request, lambda p: population.caricature(p, **arguments), population.portrait_of)


JOB = Job("caricature", run, "each", [STRENGTH, POPULATION, GROUP, *PHOTO_OPTIONS], PICTURES)
