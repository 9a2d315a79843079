"""Showing the principal components, and applying them to a face."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import cv2
import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, Image, size_of
from facelab.core.errors import InputError
from facelab.core.portrait import Picture, Portrait
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, read_image
from facelab.ops import face_region
from facelab.ops.finding import FaceLike, PointsLike
from facelab.ops.frames import Frames
from facelab.ops.reshaping import Edit, reshaped
from facelab.population.layout import Sample
from facelab.population.spaces import SPACES, ClassicSpace, ShapeSpace, Space, TextureSpace
from facelab.population.statistics import KIND, Statistics

MOST_DEVIATIONS = 10
USUAL_EIGENFACES, RANDOM_COMPONENTS = 20, 30

COUNT = options.Whole("count", None, f"By default up to {USUAL_EIGENFACES}.", 1, 1_000_000)
COMPONENT = options.Index("component", 0, "Counted from 1.", 0, 10_000)
REACH = options.Number("reach", 2.5, "In standard deviations.", -MOST_DEVIATIONS, MOST_DEVIATIONS)
SWING_FRAMES = options.Whole("frames", 48, "Of one swing.", 2, 10_000, hosted=(2, 240))
SEED = options.Whole("seed", None, "The same seed gives the same face.", 0, 2**63)
KEPT_COMPONENTS = options.Whole("components", None, "How many; by default all.", 0, 1_000_000)

# For each kind, standard deviations: for its first components, or by a component's index.
Amounts = Mapping[str, Sequence[float] | Mapping[int, float]]


def eigenfaces(
    population: Statistics, kind: str = KIND.default, count: int | None = COUNT.default
) -> list[Image]:
    """The first components as pictures.

    Parameters
    ----------
    kind : str
        "colour", "classic", "procrustes" or "raw".
    count : int, optional
        By default up to 20.

    Returns
    -------
    list of uint8 arrays
        In a texture, mid-grey is no change. A shape is blue at -3 standard deviations, red at +3.
    """
    space = population.space(kind, COUNT.check(count) or 1)
    return [space.show(n) for n in range(count or min(USUAL_EIGENFACES, len(space.pca.deviations)))]


def vary(
    population: Statistics,
    amounts: Amounts,
    image: ImageLike | None = None,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    *,
    model: PathLike | None = None,
) -> Picture:
    """The mean face or a photo, with components added.

    Parameters
    ----------
    amounts : dict
        For each kind, standard deviations: `{"colour": {0: 2.0}, "raw": [0, -1]}`.
    image, points, face, model
        As in `facelab.align`. Without an image, the mean face is varied.

    Returns
    -------
    (H, W, 3) uint8 array, or Portrait for a Portrait
    """
    scores = _scores(population, amounts)
    if image is None:
        return _varied(scores, True, _mean_face(population, scores)).image
    return population.subject(image, points, face, model).changed(
        partial(_varied, scores, False),
        "vary",
        population=population.name,
        **{space.name: own for space, own in scores},
    )


def animate(
    population: Statistics,
    kind: str,
    component: int,
    image: ImageLike | None = None,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    reach: float = REACH.default,
    frames: int = SWING_FRAMES.default,
    *,
    model: PathLike | None = None,
) -> Frames:
    """One swing of a component: from 0 to `reach` standard deviations, to minus that and back.

    Parameters
    ----------
    kind : str
    component : int
        From 0.
    image, points, face, model
        As in `vary`.
    reach : float
    frames : int

    Returns
    -------
    Frames
    """
    frames, scores = SWING_FRAMES.check(frames), _scores(population, {kind: {component: reach}})
    subject = None if image is None else population.subject(image, points, face, model)

    def frame(share: float) -> Picture:
        scaled = [(space, share * own) for space, own in scores]
        if subject is None:
            return _varied(scaled, True, _mean_face(population, scores)).image
        return subject.changed(
            partial(_varied, scaled, False),
            "vary",
            population=population.name,
            **{space.name: own for space, own in scaled},
        )

    return Frames.of(frame, np.sin(2 * np.pi * np.arange(frames) / frames).tolist())


def random_amounts(population: Statistics, seed: int | None = None) -> dict[str, list[float]]:
    rng = np.random.default_rng(SEED.check(seed))
    counts = {kind: len(population.space(kind).pca.deviations) for kind in ("colour", "procrustes")}
    return {
        kind: (0.8 * rng.normal(size=min(count, RANDOM_COMPONENTS)).clip(-2.5, 2.5))
        .round(1)
        .tolist()
        for kind, count in counts.items()
    }


def random_face(population: Statistics, seed: int | None = SEED.default) -> Image:
    """A face from random scores. The same `seed` gives the same face."""
    return vary(population, random_amounts(population, seed))


def project(
    population: Statistics,
    image: ImageLike,
    kind: str = KIND.default,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    *,
    model: PathLike | None = None,
) -> Floats:
    """A photo's score on each component.

    Parameters
    ----------
    image, points, face, model
        As in `facelab.align`.
    kind : str

    Returns
    -------
    (K,) array
        In standard deviations.
    """
    if not (space := population.space(kind)).needs_face:
        return space.scores(_faceless(population, image))
    return space.scores(population.subject(image, points, face, model).sample)


def reconstruct(
    population: Statistics,
    image: ImageLike,
    components: int | None = KEPT_COMPONENTS.default,
    kind: str = KIND.default,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    *,
    model: PathLike | None = None,
) -> Picture:
    """The photo, with what `kind` describes rebuilt from its first components.

    Parameters
    ----------
    image, points, face, model
        As in `facelab.align`.
    components : int, optional
        By default all.
    kind : str

    Returns
    -------
    (H, W, 3) uint8 array, or Portrait for a Portrait
    """
    space = population.space(kind, KEPT_COMPONENTS.check(components) or 1)
    if not space.needs_face:
        picture = space.rebuilt(_faceless(population, image), components).image
        return image.changed(picture) if isinstance(image, Portrait) else picture
    subject = population.subject(image, points, face, model)
    return subject.changed(
        lambda sample: space.rebuilt(sample, components),
        "reconstruct",
        population=population.name,
        kind=kind,
        components=components,
    )


def drivers(
    population: Statistics, kind: str = KIND.default, component: int = 0, count: int = 5
) -> list[tuple[str, float, float]]:
    """The members that weigh most in a component: name, score, and share of its variance."""
    component = COMPONENT.check(component)
    if not population.names:
        raise InputError("this population doesn't name its members; build one from your own photos")
    scores = population.space(kind, component + 1).pca.scores[:, component]
    order = np.argsort(-np.abs(scores), kind="stable")[: COUNT.check(count)]
    return [
        (population.names[n], float(scores[n]), float(scores[n] ** 2 / (scores @ scores)))
        for n in order
    ]


def describe_drivers(population: Statistics, kind: str, component: int) -> str:
    photos = drivers(population, kind, component, 3)
    listed = ", ".join(f"{name} ({score:+.1f} SD, {share:.0%})" for name, score, share in photos)
    return f"Component {component + 1}: {listed}"


Scores = list[tuple[Space, Floats]]


def _scores(population: Statistics, amounts: Amounts) -> Scores:
    """In the order in which the spaces apply."""
    if not isinstance(amounts, Mapping) or not all(
        isinstance(a, Iterable) for a in amounts.values()
    ):
        raise InputError(f"amounts must look like {{'colour': [2.0, 0, -1]}}, not {amounts!r}")
    result = []
    for kind in sorted(map(KIND.check, amounts), key=list(SPACES).index):
        own = amounts[kind]
        by_index = dict(own if isinstance(own, Mapping) else enumerate(own))
        scores = np.zeros(1 + max(map(COMPONENT.check, by_index), default=-1))
        for index, amount in by_index.items():
            scores[index] = options.number("an amount", amount, -MOST_DEVIATIONS, MOST_DEVIATIONS)
        result.append((population.space(kind, len(scores)), scores))
    return result


def _varied(scores: Scores, is_mean: bool, sample: Sample) -> Edit:
    image, points, template = sample.image.copy(), sample.points, sample.layout.template
    travel = np.zeros_like(points)
    for space, own in scores:
        if isinstance(space, TextureSpace):
            image = space.added(image, points, own, is_mean)
        elif isinstance(space, ShapeSpace):
            travel += space.travel(points, own)
    if not travel.any():
        return Edit(image, points)
    # What a real face has past its own jaw stays so.
    start, end = (face_region.within_jaw(shape, template) for shape in (points, points + travel))
    return reshaped(image, points, points + (end - start))


def _mean_face(population: Statistics, scores: Scores) -> Sample:
    if not any(isinstance(space, ClassicSpace) for space, _ in scores):
        return Sample(population.layout, population.whole.picture(), population.whole.shape)
    # Those components know where the faces were in the photos, so they need the unaligned mean.
    zoom = max(1, max(population.layout.size) / population.layout.unaligned_side)
    picture = cv2.resize(
        population.unaligned, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC
    )
    raw = population.pcas["raw"].mean.reshape(-1, 2)[:-4]
    return Sample(population.layout, picture, raw * size_of(picture) / population.layout.photo_size)


def _faceless(population: Statistics, image: ImageLike) -> Sample:
    return Sample(population.layout, read_image(image), np.empty((0, 2)))
