"""Eigenfaces and shape modes. These jobs number components from 1."""

import re
from collections import defaultdict
from dataclasses import replace

from facelab.core import options
from facelab.core.errors import InputError
from facelab.core.notices import printable
from facelab.core.portrait import Portrait
from facelab.io.video import write_video
from facelab.jobs._job import Job, Request
from facelab.jobs._pictures import (
    FORMAT,
    OWN_POINTS,
    PHOTO_OPTIONS,
    PICTURE,
    PICTURES,
    POINTS,
    each_picture,
    one_picture,
    portrait_of,
    write_sequence,
)
from facelab.jobs._tables import TABLE, write_table
from facelab.ops.finding import FACE, MODEL
from facelab.population import POPULATION, Population
from facelab.population.modes import COMPONENT, COUNT, KEPT_COMPONENTS, REACH, SEED, SWING_FRAMES
from facelab.population.statistics import KIND
from facelab.viz.drawing import tiled

ADD = options.Option[list[str] | None](
    "add", None, "KIND:COMPONENT=SD, like colour:1=2.5.", many=True
)
SHAPE_KIND = replace(KIND, default="procrustes")
LISTED = options.Whole("components", 30, "How many to list, at most.", 1, 1_000_000)


def eigenfaces(request: Request) -> None:
    """Write a sheet of the first eigenfaces or shape modes."""
    pictures = _population(request).eigenfaces(request[KIND], request[COUNT])
    one_picture(request, "eigenfaces", lambda: tiled(pictures, 5))


def variance(request: Request) -> None:
    """Plot each component's share of the variance."""
    one_picture(request, "variance", lambda: _population(request).variance_plot(request[KIND]))


def vary(request: Request) -> None:
    """Add components to a face, or to the mean face, in standard deviations."""
    amounts: dict[str, dict[int, float]] = defaultdict(dict)
    for text in request[ADD] or [""]:
        if not (match := re.fullmatch(r"(\w+):([1-9]\d{0,3})=([-+]?\d*\.?\d+)", text)):
            raise InputError(f"--add must look like colour:1=2.5, not {text!r}")
        amounts[match[1]][int(match[2]) - 1] = float(match[3])
    loaded = _population(request)
    portrait = _portrait(request, loaded)
    one_picture(
        request, "face", lambda: loaded.vary(amounts, portrait, model=request[MODEL]), request.given
    )


def animate(request: Request) -> None:
    """Swing one component back and forth."""
    loaded, output = _population(request), request.output
    target = output.path if output.kind == "folder" else output.file("swing.gif")
    request.protect([], [target])
    arguments = request.arguments(KIND, COMPONENT, REACH, SWING_FRAMES, MODEL)
    swing = loaded.animate(image=(portrait := _portrait(request, loaded)), **arguments)
    frames = request.progress(swing, "Animating", len(swing))
    if output.kind == "folder":
        write_sequence(request, target, frames)
    else:
        write_video(target, frames)
    request.written(target, portrait.notices if portrait else ())


def random(request: Request) -> None:
    """Draw a random face."""
    one_picture(request, "face", lambda: _population(request).random_face(request[SEED]))


def reconstruct(request: Request) -> None:
    """Rebuild a photo from its first components."""
    loaded, arguments = _population(request), request.arguments(KEPT_COMPONENTS, KIND, MODEL)
    each_picture(request, lambda p: loaded.reconstruct(p, **arguments), loaded.portrait_of)


def scatter(request: Request) -> None:
    """Plot the population on its first two components, with a photo's place."""
    loaded, kind, scores = _population(request), request[KIND], None
    if portrait := _portrait(request, loaded):
        scores = loaded.project(portrait, kind, model=request[MODEL])
        for notice in portrait.notices:
            request.tell(notice)
    one_picture(request, "scatter", lambda: loaded.scatter_plot(kind, scores))


def drivers(request: Request) -> None:
    """Print the photos that weigh most in each component of your own population."""
    loaded, kind = _population(request), request[KIND]
    for component in range(min(request[LISTED], len(loaded.space(kind).pca.deviations))):
        request.emit(printable(loaded.describe_drivers(kind, component)) + "\n")


def scores(request: Request) -> None:
    """Write each member's scores as CSV, in standard deviations."""
    write_table(request, "scores", _population(request).score_table(request[KIND]))


def loadings(request: Request) -> None:
    """Write the shape components as CSV, with a row a point and component."""
    write_table(request, "loadings", _population(request).loading_table(request[SHAPE_KIND]))


def _population(request: Request) -> Population:
    return Population.load(request[POPULATION])


def _portrait(request: Request, population: Population) -> Portrait | None:
    if not request.given and (request[POINTS] or request[OWN_POINTS] or request[FACE] is not None):
        raise InputError("--points, --own-points and --face need a photo")
    return portrait_of(request, request.given[0], population.portrait_of) if request.given else None


EIGENFACES = Job(
    "pca eigenfaces", eigenfaces, "nothing", [KIND, COUNT, POPULATION, FORMAT], PICTURE
)
VARIANCE = Job("pca variance", variance, "nothing", [KIND, POPULATION, FORMAT], PICTURE)
VARY = Job("pca vary", vary, "optional", [ADD, POPULATION, *PHOTO_OPTIONS], PICTURE)
ANIMATE = Job(
    "pca animate",
    animate,
    "optional",
    [KIND, COMPONENT, REACH, SWING_FRAMES, POPULATION, *PHOTO_OPTIONS[:-1]],
    "An .mp4, .gif, .webp or a folder.",
)
RANDOM = Job("pca random", random, "nothing", [SEED, POPULATION, FORMAT], PICTURE)
RECONSTRUCT = Job(
    "pca reconstruct",
    reconstruct,
    "each",
    [KEPT_COMPONENTS, KIND, POPULATION, *PHOTO_OPTIONS],
    PICTURES,
)
SCATTER = Job("pca scatter", scatter, "optional", [KIND, POPULATION, *PHOTO_OPTIONS], PICTURE)
SCORES = Job("pca scores", scores, "nothing", [KIND, POPULATION], TABLE)
LOADINGS = Job("pca loadings", loadings, "nothing", [SHAPE_KIND, POPULATION], TABLE)
DRIVERS = Job("pca drivers", drivers, "nothing", [KIND, LISTED, POPULATION], "", hosted=False)
