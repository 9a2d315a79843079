"""Showing the principal components, and applying them to a face."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import cv2
import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, Image, size_of
from facelab.core.errors import InputError
from facelab.core.geometry import apply, crop, similarity
from facelab.core.schemes import OUTLINES, outlines_of
from facelab.io.images import ImageLike, read_image
from facelab.ops import face_region
from facelab.ops.subjects import PointsLike
from facelab.population.building import face_values, raw_shape
from facelab.population.statistics import (
    SHAPE_KINDS,
    Statistics,
    covering,
    fit_core,
    in_shape,
    unaligned,
    value_channel,
)
from facelab.viz.drawing import draw_dots, draw_line

MOST_DEVIATIONS = 10
RANDOM_COMPONENTS = 30

# For each kind, standard deviations: for its first components, or by a component's index.
Amounts = Mapping[str, Sequence[float] | Mapping[int, float]]


def eigenfaces(
    population: Statistics, kind: str = "colour", count: int | None = None
) -> list[Image]:
    """The first components as pictures in which mid-grey is no change; by default up to 20.

    A shape mode is drawn as the shape at -3 standard deviations in blue, and at +3 in red.
    """
    needed = 1 if count is None else options.whole_number("count", count, 1, 1_000_000)
    pca, pictures = population.pca(kind, needed), []
    for component, deviation in zip(pca.components[: count or 20], pca.deviations, strict=False):
        if kind in SHAPE_KINDS:
            pictures.append(
                _both_ends(pca.mean.reshape(-1, 2), 3 * deviation * component.reshape(-1, 2))
            )
            continue
        levels = component * 127 / max(np.quantile(np.abs(component), 0.998), 1e-12)
        pictures.append(
            read_image((_picture(population, kind, levels) + 128).clip(0, 255).astype(np.uint8))
        )
    return pictures


def vary(
    population: Statistics,
    amounts: Amounts,
    image: ImageLike | None = None,
    points: PointsLike | None = None,
    face: int | None = None,
) -> Image:
    """The mean face, or a photo, with components added: `{"colour": {0: 2.0}, "raw": [0, -1]}`."""
    if not isinstance(amounts, Mapping) or not all(
        isinstance(a, Iterable) for a in amounts.values()
    ):
        raise InputError(f"amounts must look like {{'colour': [2.0, 0, -1]}}, not {amounts!r}")
    scores = {kind: _scores(population, kind, own) for kind, own in amounts.items()}
    offsets = {kind: population.pcas[kind].offset(own) for kind, own in scores.items()}
    if image is not None:
        pixels, own = population.subject(image, points, face)
    elif "classic" in offsets:  # These components know where the faces were in the photos.
        pixels, own = _plain_mean(population)
    else:
        pixels, own = population.whole.texture, population.whole.shape
    result = pixels.copy()
    if "colour" in offsets and offsets["colour"].any():
        change = _colour_change(population, scores["colour"], whole_canvas=image is None)
        window, change = population.spread_over(change, own, size_of(result))
        result[window] = cv2.add(result[window], change, dtype=cv2.CV_8U)
    if "classic" in offsets:
        change = _over_photo(population, offsets["classic"], result)
        result = _with_value(result, value_channel(result) + change)
    travel = np.zeros_like(own)
    for kind in offsets.keys() & SHAPE_KINDS:
        mean, step = (
            v.reshape(-1, 2)[: len(own)] for v in (population.pcas[kind].mean, offsets[kind])
        )
        travel += step @ fit_core(mean, own)[:2, :2].T
    if not travel.any():
        return result
    # What a real face has past its own jaw stays so.
    travel = face_region.within_jaw(own + travel) - face_region.within_jaw(own)
    return face_region.reshaped(result, own, own + travel)


def animate(
    population: Statistics,
    kind: str,
    component: int,
    image: ImageLike | None = None,
    points: PointsLike | None = None,
    face: int | None = None,
    reach: float = 2.5,
    frames: int = 48,
) -> Iterator[Image]:
    """One swing of a component, from 0 to `reach` standard deviations, to minus that and back."""
    frames = options.whole_number("frames", frames, 2, 10_000)
    _scores(population, kind, {component: reach})
    if image is not None:
        image, points = population.subject(image, points, face)
    swing = reach * np.sin(2 * np.pi * np.arange(frames) / frames)
    return (vary(population, {kind: {component: amount}}, image, points) for amount in swing)


def random_amounts(population: Statistics, seed: int | None = None) -> dict[str, list[float]]:
    if seed is not None:
        seed = options.whole_number("seed", seed, 0, 2**63)
    rng = np.random.default_rng(seed)
    counts = {kind: len(population.pca(kind).deviations) for kind in ("colour", "procrustes")}
    return {
        kind: (0.8 * rng.normal(size=min(count, RANDOM_COMPONENTS)).clip(-2.5, 2.5))
        .round(1)
        .tolist()
        for kind, count in counts.items()
    }


def random_face(population: Statistics, seed: int | None = None) -> Image:
    return vary(population, random_amounts(population, seed))


def project(
    population: Statistics,
    image: ImageLike,
    kind: str = "colour",
    points: PointsLike | None = None,
    face: int | None = None,
) -> Floats:
    """A photo's score on each component, in standard deviations."""
    pca = population.pca(kind)
    if kind == "classic":
        return pca.project(
            value_channel(unaligned(read_image(image), size_of(population.unaligned)))
        )
    pixels, own = population.subject(image, points, face)
    if kind == "colour":
        texture = in_shape(pixels, own, population.whole.shape, population.size)
        return pca.project(face_values(texture, population.face_frame, population.face_mask))
    if kind == "procrustes":
        return pca.project(apply(population.onto_canvas(own), own))
    width, height = pca.mean[-4:-2].round().astype(int) + 1  # The far corner.
    return pca.project(raw_shape(own, size_of(pixels), (width, height)))


def reconstruct(
    population: Statistics,
    image: ImageLike,
    components: int | None = None,
    kind: str = "colour",
    points: PointsLike | None = None,
    face: int | None = None,
) -> Image:
    """The photo, with what `kind` describes rebuilt from its first components; by default all."""
    if components is not None:
        components = options.whole_number("components", components, 0, 1_000_000)
    pca, pixels = population.pca(kind, components or 1), read_image(image)
    if kind == "classic":
        values = pca.mean + pca.offset(project(population, pixels, kind)[:components])
        return _with_value(pixels, _over_photo(population, values, pixels))
    _, own = population.subject(image, points, face)
    scores = project(population, pixels, kind, own)
    values = pca.mean + pca.offset(scores[:components])
    if kind in SHAPE_KINDS:
        shape, all_of_it = (
            v.reshape(-1, 2)[: len(own)] for v in (values, pca.mean + pca.offset(scores))
        )
        return face_region.reshaped(pixels, own, apply(fit_core(all_of_it, own), shape))
    layer = _on_canvas(population, _picture(population, kind, values), 0.06)
    window, layer = population.spread_over(layer, own, size_of(pixels))
    result = pixels.copy()
    change = (layer[..., :3] - result[window]) * layer[..., 3:]
    result[window] = cv2.add(result[window], change, dtype=cv2.CV_8U)
    return result


def drivers(
    population: Statistics, kind: str = "colour", component: int = 0, count: int = 5
) -> list[tuple[str, float, float]]:
    """The members that weigh most in a component: name, score, and share of its variance."""
    component = options.whole_number("component", component, 0, 1_000_000)
    if not population.names:
        raise InputError("this population holds statistics only; build one from your own photos")
    scores = population.pca(kind, component + 1).scores[:, component]
    order = np.argsort(-np.abs(scores), kind="stable")[
        : options.whole_number("count", count, 1, 1_000_000)
    ]
    return [
        (population.names[n], float(scores[n]), float(scores[n] ** 2 / (scores @ scores)))
        for n in order
    ]


def describe_drivers(population: Statistics, kind: str, component: int) -> str:
    photos = drivers(population, kind, component, 3)
    listed = ", ".join(f"{name} ({score:+.1f} SD, {share:.0%})" for name, score, share in photos)
    return f"Component {component + 1}: {listed}"


def _scores(
    population: Statistics, kind: str, amounts: Sequence[float] | Mapping[int, float]
) -> Floats:
    by_index = dict(amounts if isinstance(amounts, Mapping) else enumerate(amounts))
    scores = np.zeros(
        1 + max((options.whole_number("component", n, 0, 10_000) for n in by_index), default=-1)
    )
    for index, amount in by_index.items():
        scores[index] = options.number("an amount", amount, -MOST_DEVIATIONS, MOST_DEVIATIONS)
    population.pca(kind, len(scores))
    return scores


def _colour_change(population: Statistics, scores: Floats, whole_canvas: bool) -> Floats:
    """The components cover the face. Hair, ears and neck follow, or it would look like a mask."""
    face = _picture(population, "colour", population.pcas["colour"].offset(scores))
    face, opacity = np.split(_on_canvas(population, face, 0.15), [3], axis=2)
    used = np.flatnonzero(scores)
    around: Floats = np.tensordot(scores[used], population.surrounds[used], 1).astype(np.float32)
    around = cv2.resize(around, population.size)
    if not whole_canvas:  # A photo's background is its own.
        head = cv2.convexHull(population.whole.shape.astype(np.float32))[:, 0]
        head += 0.1 * (head - head.mean(axis=0))
        around *= face_region.mask(head, population.size, 0.2)[..., None]
    return cv2.blendLinear(face, around, opacity.copy(), 1 - opacity)


def _picture(population: Statistics, kind: str, values: Floats) -> Floats:
    if kind == "classic":
        return values.reshape(population.unaligned.shape[:2])
    picture = np.zeros((*population.face_mask.shape, 3), np.float32)
    picture[population.face_mask] = values.reshape(-1, 3)
    return picture


def _both_ends(mean: Floats, step: Floats) -> Image:
    low, high = mean.min(axis=0), mean.max(axis=0)
    matrix = similarity((low + high) / 2, (128, 128), 215 / max((high - low).max(), 1))
    picture = np.full((256, 256, 3), 255, np.uint8)
    for sign, colour in ((-1, (40, 90, 220)), (1, (220, 40, 40))):
        points = apply(matrix, mean + sign * step)
        for line in outlines_of(len(mean) if len(mean) in OUTLINES else len(mean) - 4):
            draw_line(picture, points[line], colour, 1, edged=False)
        draw_dots(picture, points, colour, 0.8)
    return picture


def _on_canvas(population: Statistics, picture: Floats, feather: float) -> Floats:
    """A "colour" picture on the canvas, with an opacity that fades towards the face's edge."""
    placed = crop(
        picture, np.linalg.inv(population.face_frame), population.size, cv2.BORDER_REPLICATE
    )
    outline = face_region.outline(population.whole.shape)
    inner = outline + 0.02 * (outline.mean(axis=0) - outline)
    return np.dstack([placed, face_region.mask(inner, population.size, feather)])


def _over_photo(population: Statistics, values: Floats, image: Image) -> Floats:
    back = np.linalg.inv(covering(size_of(image), size_of(population.unaligned)))
    return crop(_picture(population, "classic", values), back, size_of(image), cv2.BORDER_REPLICATE)


def _with_value(image: Image, value: Floats) -> Image:
    """Hue and saturation are the ratios of the channels, so scaling keeps them."""
    own = value_channel(image)
    black = (own == 0).view(np.uint8)  # It has no ratios, and turns grey.
    gain = value.clip(0, 255) / (own + black)
    return cv2.merge([cv2.multiply(c + black, gain, dtype=cv2.CV_8U) for c in cv2.split(image)])


def _plain_mean(population: Statistics) -> tuple[Image, Floats]:
    """The mean of the unaligned photos at twice its size, and the raw mean shape on it."""
    picture = cv2.resize(population.unaligned, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    raw = population.pcas["raw"].mean.reshape(-1, 2)
    return picture, raw[:-4] * size_of(picture) / (raw[-2] + 1)
