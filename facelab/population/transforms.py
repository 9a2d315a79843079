"""Moving a face towards a mean, away from it, or along the difference of two groups."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, Image
from facelab.core.geometry import apply
from facelab.core.portrait import Picture, Portrait
from facelab.io.files import PathLike
from facelab.io.images import ImageLike
from facelab.ops import face_region
from facelab.ops.finding import FaceLike, PointsLike
from facelab.ops.frames import Frames
from facelab.ops.reshaping import Edit, in_shape, reshaped
from facelab.population.layout import Sample
from facelab.population.pose import posed_like
from facelab.population.statistics import Mean, Statistics
from facelab.warps.piecewise import MeshWarp, warp

MOST_AMOUNT = 5
_AMOUNTS = (-MOST_AMOUNT, MOST_AMOUNT)
STILL_ABOVE = 0.4  # Of the way from the brows to the hairline, the forehead doesn't move.

STRENGTH = options.Number(
    "strength", 0.5, "0 is the photo, and -1 has the mean's shape.", *_AMOUNTS, slider=(-1, 2)
)
SOURCE = options.Option("source", "neutral", "The group to leave.", flag="--from")
TARGET = options.Option("target", "smiling", "The group to approach.", flag="--to")
SHAPE = options.Number(
    "shape", 1.0, "How much of the difference in shape.", *_AMOUNTS, slider=(-2, 2)
)
TEXTURE = replace(SHAPE, name="texture", help="How much of the difference in texture.")
STEPS = options.Whole("steps", 11, "A continuum's pictures.", 2, 1000, hosted=(2, 51))
START = options.Number("start", 0.0, "Where a continuum starts: 0 is the photo.", -MOST_AMOUNT, 1)


def mean(population: Statistics, group: str | None = None) -> Image:
    """The mean face of everyone, or of a `group`."""
    return mean_portrait(population, group).image


def mean_portrait(population: Statistics, group: str | None = None) -> Portrait:
    """As `mean`, with its points."""
    chosen = population.group(group)
    picture = warp(chosen.texture, population.whole.shape, chosen.shape)
    return Portrait(picture, chosen.shape, population.template, group or "mean")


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
    return subject.changed(lambda s: in_shape(s.image, s.points, template, shape, population.size))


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
    texture = population.group(group).texture

    def warped(sample: Sample) -> Edit:
        matrix = sample.layout.onto_canvas(sample.points)
        shape = apply(matrix, sample.points)
        picture = MeshWarp(population.whole.shape, shape, population.size).moved(texture)
        return Edit(picture, shape, partial(apply, matrix))

    return population.subject(image, points, face, model).changed(warped)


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
        return _moved(sample, strength * (own - posed_like(norm, own, population.template)))

    return population.subject(image, points, face, model).changed(exaggerated)


def transform(
    population: Statistics,
    image: ImageLike,
    source: str = SOURCE.default,
    target: str = TARGET.default,
    shape: float = SHAPE.default,
    texture: float = TEXTURE.default,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    *,
    model: PathLike | None = None,
) -> Picture:
    """As `facelab.transform`, with this population's groups."""
    ends = population.group(source), population.group(target)
    change = partial(_shifted, *ends, SHAPE.check(shape), TEXTURE.check(texture))
    return population.subject(image, points, face, model).changed(change)


def continuum(
    population: Statistics,
    image: ImageLike,
    source: str = SOURCE.default,
    target: str = TARGET.default,
    shape: float = SHAPE.default,
    texture: float = TEXTURE.default,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    steps: int = STEPS.default,
    start: float = START.default,
    *,
    model: PathLike | None = None,
) -> Frames:
    """`transform` in even steps.

    Parameters
    ----------
    image, source, target, shape, texture, points, face, model
        As in `facelab.transform`. The last step has these amounts.
    steps : int
    start : float
        The first step has this many times the amounts. 0 is the photo.

    Returns
    -------
    Frames
    """
    shape, texture = SHAPE.check(shape), TEXTURE.check(texture)
    start = options.number("start", start, -MOST_AMOUNT / max(abs(shape), abs(texture), 1), 1)
    ends = population.group(source), population.group(target)
    shares = np.linspace(start, 1, STEPS.check(steps)).tolist()
    subject = population.subject(image, points, face, model)
    return Frames.of(
        lambda k: subject.changed(partial(_shifted, *ends, k * shape, k * texture)), shares
    )


def _shifted(start: Mean, end: Mean, shape: float, texture: float, sample: Sample) -> Edit:
    layout = sample.layout
    travel = (end.shape - start.shape) @ np.linalg.inv(layout.onto_canvas(sample.points))[:2, :2].T
    edit = _moved(sample, shape * travel)
    if not texture:
        return edit
    change: Floats = cv2.subtract(end.texture, start.texture, dtype=cv2.CV_32F)
    outline = face_region.outline(layout.shape, layout.template, STILL_ABOVE)
    change *= texture * face_region.mask(outline, layout.size, 0.2)[..., None]
    return replace(edit, image=layout.with_added(edit.image, change, edit.points))


def _moved(sample: Sample, travel: Floats) -> Edit:
    """Move the face's points by `travel`, with the forehead held still."""
    points, template = sample.points, sample.layout.template
    moving = template.face
    if not travel[moving].any():
        return Edit(sample.image.copy(), points)
    wanted, still = points.copy(), np.empty((0, 2))
    wanted[moving] += travel[moving]
    if template.ibug68:
        # The row clears the brows wherever they go.
        higher = np.where((wanted[:, 1:] < points[:, 1:]), wanted, points)
        still = face_region.forehead(higher, template, STILL_ABOVE)[1:-1]
    edit = reshaped(
        sample.image, *(np.vstack([shape[moving], still]) for shape in (points, wanted))
    )
    moved = edit.move(points)
    moved[moving] = wanted[moving]
    return replace(edit, points=moved)
