"""Building a population, and using its means."""

from facelab.core import options
from facelab.core.errors import InputError
from facelab.jobs._job import Job, Request
from facelab.jobs._pictures import (
    FORMAT,
    PHOTO_OPTIONS,
    PICTURE,
    PICTURES,
    each_picture,
    one_picture,
)
from facelab.jobs._sets import SET_OPTIONS, members
from facelab.ops.averaging import GROUP, TEXTURE
from facelab.ops.finding import MODEL
from facelab.population import POPULATION, Population
from facelab.population.building import COMPONENTS, FULL_SIZE, WITHOUT, statistics_of
from facelab.population.storage import COMPACT

LEAVE_OUT = options.Option[list[str] | None]("leave_out", None, "A photo's name.", many=True)
REVERSE = options.Flag("reverse", False, "Warp the mean into the face's geometry.")


def build(request: Request) -> None:
    """Build a population from photos, folders and zips. Subfolders are groups."""
    output = request.output.path
    if output.suffix.lower() != ".npz":
        raise InputError(f"{output}: a population's name must end in .npz")
    request.protect([], [output])
    with members(request, request.inputs(), request[LEAVE_OUT] or ()) as found:
        built = Population(
            **statistics_of(
                found,
                request[COMPONENTS],
                request.progress,
                request[WITHOUT] or (),
                request[FULL_SIZE],
            )
        )
    built.save(output, compact=request[COMPACT])
    request.say("done", output, f"{output}: {built.summary()}")


def info(request: Request) -> None:
    """Print a population's size, groups and credit."""
    loaded = Population.load(request[POPULATION])
    request.emit(f"{loaded.summary()} {loaded.credit}".strip() + "\n")


def mean(request: Request) -> None:
    """Write the mean face."""
    one_picture(
        request,
        "mean",
        lambda: Population.load(request[POPULATION]).mean_portrait(
            **request.arguments(GROUP, TEXTURE)
        ),
    )


def warp(request: Request) -> None:
    """Warp a face into the mean's geometry."""
    loaded, arguments = Population.load(request[POPULATION]), request.arguments(GROUP, MODEL)
    warped = loaded.mean_in_shape_of if request[REVERSE] else loaded.to_mean_shape
    each_picture(request, lambda portrait: warped(portrait, **arguments), loaded.portrait_of)


BUILD = Job(
    "population build",
    build,
    "set",
    [*SET_OPTIONS, COMPONENTS, LEAVE_OUT, WITHOUT, FULL_SIZE, COMPACT],
    "The .npz file to write.",
    hosted=False,
)
INFO = Job("population info", info, "nothing", [POPULATION], "", hosted=False)
MEAN = Job("population mean", mean, "nothing", [POPULATION, GROUP, TEXTURE, FORMAT], PICTURE)
WARP = Job("population warp", warp, "each", [REVERSE, POPULATION, GROUP, *PHOTO_OPTIONS], PICTURES)
