"""Moving a face towards a mean, away from it, or along the difference of two groups."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import cv2
import numpy as np

from facelab.core import options
from facelab.core.arrays import Image
from facelab.core.errors import InputError
from facelab.core.geometry import apply
from facelab.core.portrait import Picture, Portrait
from facelab.io.files import PathLike
from facelab.io.images import ImageLike
from facelab.ops.finding import FaceLike, PointsLike
from facelab.ops.frames import Frames
from facelab.ops.reshaping import Edit, in_shape
from facelab.ops.texture import face_detail, with_face_detail
from facelab.population.contrast import Contrast, End
from facelab.population.layout import Sample
from facelab.population.pose import posed_like
from facelab.population.shifting import moved
from facelab.population.statistics import Statistics
from facelab.warps.piecewise import MeshWarp

MOST_AMOUNT = 5
_AMOUNTS = (-MOST_AMOUNT, MOST_AMOUNT)

STRENGTH = options.Number(
    "strength", 0.5, "0 is the photo, and -1 has the mean's shape.", *_AMOUNTS, slider=(-1, 2)
)
SOURCE = options.Option("source", "neutral", "The group, photo or folder to leave.", flag="--from")
TARGET = options.Option("target", "smiling", "The one to approach.", flag="--to")
SHAPE = options.Number(
    "shape", 1.0, "How much of the difference in shape.", *_AMOUNTS, slider=(-2, 2)
)
TEXTURE = replace(SHAPE, name="texture", help="How much of the difference in fine detail.")
COLOUR = options.Number[float | None](
    "colour",
    None,
    "How much of the difference in colour; by default as texture.",
    *_AMOUNTS,
    slider=(-2, 2),
)
REGION = options.Option(
    "region", "face", "What changes: face, head, or a region such as eyes or mouth.", many=True
)
STEPS = options.Whole("steps", 11, "A continuum's pictures.", 2, 1000, hosted=(2, 51))
START = options.Number("start", 0.0, "Where a continuum starts: 0 is the photo.", -MOST_AMOUNT, 1)

Amount = float | Sequence[float]
Regions = str | Sequence[str]


def mean(population: Statistics, group: str | None = None, texture: bool = True) -> Image:
    """The mean face of everyone, or of a `group`. Without `texture`, it is the plain mean."""
    return mean_portrait(population, group, texture).image


def mean_portrait(
    population: Statistics, group: str | None = None, texture: bool = True
) -> Portrait:
    """As `mean`, with its points."""
    chosen, warp = (
        population.group(group),
        MeshWarp(population.whole.shape, population.group(group).shape, population.size),
    )
    picture = warp.moved(chosen.picture(texture), cv2.INTER_CUBIC)
    if texture and chosen.detailed is not None:  # The warp has softened it a little.
        wanted = face_detail(chosen.detailed, population.whole.shape, population.template)
        picture = with_face_detail(picture, chosen.shape, population.template, wanted)
    mean = Portrait(picture, chosen.shape, population.template, group or "mean")
    return mean.after("mean", population=population.name, group=group, texture=texture)


def to_mean_shape(
    population: Statistics,
    image: ImageLike,
    group: str | None = None,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    *,
    model: PathLike | None = None,
) -> Picture:
    """A face warped into the mean's geometry, on the mean's canvas.

    Parameters
    ----------
    image, points, face, model
        As in `facelab.align`.
    group : str, optional
        Its mean, in place of everyone's.

    Returns
    -------
    (512, 512, 3) uint8 array, or Portrait for a Portrait
    """
    shape, template = population.group(group).shape, population.template
    subject = population.subject(image, points, face, model)
    return subject.changed(
        lambda s: in_shape(s.image, s.points, template, shape, population.size),
        "to_mean_shape",
        population=population.name,
        group=group,
    )


def mean_in_shape_of(
    population: Statistics,
    image: ImageLike,
    group: str | None = None,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    *,
    model: PathLike | None = None,
) -> Picture:
    """The mean warped into a face's geometry. The arguments are those of `to_mean_shape`."""
    texture = population.group(group).picture()

    def warped(sample: Sample) -> Edit:
        matrix = sample.layout.onto_canvas(sample.points)
        shape = apply(matrix, sample.points)
        picture = MeshWarp(population.whole.shape, shape, population.size).moved(texture)
        return Edit(picture, shape, partial(apply, matrix))

    return population.subject(image, points, face, model).changed(
        warped, "mean_in_shape_of", population=population.name, group=group
    )


def caricature(
    population: Statistics,
    image: ImageLike,
    strength: float = STRENGTH.default,
    group: str | None = None,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    *,
    model: PathLike | None = None,
) -> Picture:
    """As `facelab.caricature`, against this population."""
    strength, norm = STRENGTH.check(strength), population.group(group).shape

    def exaggerated(sample: Sample) -> Edit:
        own = sample.points
        return moved(sample, strength * (own - posed_like(norm, own, population.template)))

    return population.subject(image, points, face, model).changed(
        exaggerated, "caricature", strength=strength, population=population.name, group=group
    )


def transform(
    population: Statistics,
    image: ImageLike,
    source: End = SOURCE.default,
    target: End = TARGET.default,
    shape: Amount = SHAPE.default,
    texture: Amount = TEXTURE.default,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    *,
    colour: Amount | None = COLOUR.default,
    region: Regions = REGION.default,
    model: PathLike | None = None,
) -> Picture:
    """As `facelab.transform`, with this population's groups."""
    steps = amounts(shape, texture, colour)
    contrast = Contrast.between(population, source, target, model)
    frames = contrast.applied(contrast.subject(image, points, face, model), steps, region)
    is_list = any(isinstance(amount, Sequence | np.ndarray) for amount in (shape, texture, colour))
    return frames if is_list else frames[0]


def continuum(
    population: Statistics,
    image: ImageLike,
    source: End = SOURCE.default,
    target: End = TARGET.default,
    shape: float = SHAPE.default,
    texture: float = TEXTURE.default,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    steps: int = STEPS.default,
    start: float = START.default,
    *,
    colour: float | None = COLOUR.default,
    region: Regions = REGION.default,
    model: PathLike | None = None,
) -> Frames:
    """`transform` in even steps.

    Parameters
    ----------
    image, source, target, shape, texture, points, face, colour, region, model
        As in `facelab.transform`. The last step has these amounts.
    steps : int
    start : float
        The first step has this many times the amounts. 0 is the photo.

    Returns
    -------
    Frames
    """
    shares = np.linspace(START.check(start), 1, STEPS.check(steps)).tolist()
    contrast = Contrast.between(population, source, target, model)
    subject = contrast.subject(image, points, face, model)
    return contrast.applied(subject, amounts(shape, texture, colour, shares), region)


def amounts(
    shape: Amount, texture: Amount, colour: Amount | None, shares: Amount = 1.0
) -> list[tuple[float, float, float]]:
    """Each picture's shape, texture and colour. One number stands for as many as the lists have."""
    given: tuple[Any, ...] = shape, texture, texture if colour is None else colour
    checks = SHAPE.check, TEXTURE.check, COLOUR.check
    lists = [
        [check(one) for one in (own if isinstance(own, list | tuple | np.ndarray) else [own])]
        for check, own in zip(checks, given, strict=True)
    ]
    if len({len(own) for own in lists} - {1}) > 1 or not all(lists):
        raise InputError("lists of amounts must have one length, and can't be empty")
    rows = np.transpose(np.broadcast_arrays(*map(np.array, lists))) * np.reshape(shares, (-1, 1))
    return [(SHAPE.check(s), TEXTURE.check(t), SHAPE.check(c)) for s, t, c in rows.tolist()]
