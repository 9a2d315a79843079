"""Giving faces one place, size and tilt."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, Size, as_points
from facelab.core.errors import InputError
from facelab.core.face import Face
from facelab.core.geometry import apply, fit_similarity, similarity, spread
from facelab.core.portrait import Picture, Portrait, picture_like
from facelab.core.template import Template, template_for
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, read_image
from facelab.ops.filling import FILL, Colour, on_canvas
from facelab.ops.finding import FaceLike, PointsLike, find_portrait

SIZE = options.Dimensions("size", (512, 512), "The canvas.")
BY = options.Choice("by", "eyes", "What is put in place.", ("eyes", "procrustes"))
# The eyes of a square canvas, which then shows the whole head. Another canvas holds that square.
EYE_DISTANCE, EYE_HEIGHT = 0.21, 0.46

Anchors = Sequence[int | str]


def align(
    image: ImageLike,
    size: Size | None = SIZE.default,
    by: str = BY.default,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    reference: PointsLike | None = None,
    *,
    target: PointsLike | None = None,
    anchors: Anchors | None = None,
    fill: Colour | None = FILL.default,
    model: PathLike | None = None,
) -> Picture:
    """Stand a head upright, and centre it on a canvas.

    Parameters
    ----------
    image : path, array, Portrait or anything that `read_image` takes
    size : (width, height) or None
        None keeps the photo's own frame: the face is only turned, unless there is a `target`.
    by : str
        By "eyes", every face's eyes land on the same two pixels. By "procrustes", all its points
        fit `reference` as well as they can.
    points : (N, 2) array, Face or point file, optional
        By default they are predicted.
    face : int or Face, optional
        Which face; 0 is the largest.
    reference : (N, 2) array, Face or Portrait, optional
        A shape, which is first centred on the canvas. By default the template's mean shape.
    target : (K, 2) array, Face or Portrait, optional
        Places on the canvas, in place of `by`: for the two eyes; for the eyes, nose tip and mouth
        corners, as ArcFace has them; or for all the points. The fit is by least squares. Or a
        face, whose place, size and tilt to take; with `size=None`, a Portrait gives its frame too.
    anchors : two names or indices, optional
        Align by these in place of the eyes: points, or regions such as "mouth".
    fill : str or (r, g, b), optional
        The colour where the photo runs out. By default its edge fades softly.
    model : str or path, optional
        As in `landmarks`.

    Returns
    -------
    (H, W, 3) uint8 array, or Portrait for a Portrait

    Examples
    --------
    >>> facelab.align("a.jpg", (112, 112), target=[(38.3, 51.7), (73.5, 51.5)]).shape
    (112, 112, 3)
    """
    size, by = None if size is None else SIZE.check(size), BY.check(by)
    portrait = find_portrait(image, points, face, model, head=False)
    try:
        matrix = _onto_canvas(portrait, size, by, reference, target, anchors)
    except InputError as error:
        raise InputError(f"{portrait.name}: {error}") from error
    size = size or (target if isinstance(target, Portrait) else portrait).size
    picture = on_canvas(read_image(portrait), matrix, size, fill)
    result = portrait.changed(picture, apply(matrix, portrait.points))
    settings = {"anchors": anchors, "target": target, "reference": reference, "fill": fill}
    return picture_like(image, result.after("align", size=size, by=by, **settings))


def _onto_canvas(
    portrait: Portrait,
    size: Size | None,
    by: str,
    reference: PointsLike | None,
    target: PointsLike | None,
    anchors: Anchors | None,
) -> Floats:
    points, template = portrait.points, portrait.template
    if spread(points[template.fit]) < 0.5:
        raise InputError("the points all lie in one place, so they can't be aligned")
    is_face = isinstance(target, Portrait | Face)
    if target is not None and not is_face:
        places = as_points(target)
        own = (
            _two(points, template, anchors)
            if len(places) == 2
            else _counterparts(portrait, len(places))
        )
        return _least_squares(own, places)
    if by == "eyes" or anchors is not None:
        own, places = _two(points, template, anchors), None
        if is_face:
            places = _two(*_shape_of(target), anchors)
        elif anchors is None:
            places = _eye_places(size or portrait.size)
        else:  # Where the usual face has those points.
            places = _two(*_usual(portrait, reference, size or portrait.size), anchors)
    else:
        shape, scheme = (
            _shape_of(target) if is_face else _usual(portrait, reference, size or portrait.size)
        )
        own, places = points[template.fit], shape[scheme.fit]
        if len(own) != len(places):
            raise InputError(f"there are {len(own)} points, but the reference has {len(places)}")
    matrix = fit_similarity(own, places)
    if size is None and not is_face:  # It only turns.
        return similarity(
            own.mean(axis=0), own.mean(axis=0), 1, np.arctan2(matrix[1, 0], matrix[0, 0])
        )
    return matrix


def _two(points: Floats, template: Template, anchors: Anchors | None) -> Floats:
    if anchors is None:
        if not template.has_eyes:
            raise InputError(
                f"which of {len(points)} points are the eyes is unknown; use procrustes"
            )
        return template.eyes(points)
    if not isinstance(anchors, list | tuple) or len(anchors) != 2:
        raise InputError(f"anchors must be two points' names or numbers, not {anchors!r}")
    if spread(both := np.array([template.position(points, name) for name in anchors])) < 0.25:
        raise InputError("the two anchors lie in one place")
    return both


def _shape_of(points: Any) -> tuple[Floats, Template]:
    return (shape := as_points(points)), template_for(shape, getattr(points, "template", None))


def _usual(portrait: Portrait, reference: PointsLike | None, size: Size) -> tuple[Floats, Template]:
    """The reference, or else the template's mean shape, centred on the canvas."""
    if reference is not None:
        shape, template = _shape_of(reference)
        return placed(shape, template, size), template
    template = portrait.template
    if template.shape is None:  # Points were added to a known scheme.
        template = Template.guess(portrait.points[template.fit])
    if template.shape is None:
        raise InputError(f"its {len(template)} points have no known mean; give a reference")
    return placed(template.shape, template, size), template


def _counterparts(portrait: Portrait, count: int) -> Floats:
    """The face's own points for `count` target places."""
    points, template = portrait.points, portrait.template
    if count == len(points):
        return points
    if count == len(template.fit):
        return points[template.fit]
    if count == 5:
        corners = [portrait[f"{side}_mouth_corner"] for side in ("left", "right")]
        return np.vstack([template.eyes(points), template.anchor(points, "nose"), *corners])
    raise InputError(f"a target has 2, 5 or all {len(points)} points, not {count}")


def _least_squares(source: Floats, target: Floats) -> Floats:
    """The similarity that face recognisers' crops are made with (Umeyama, 1991)."""
    start, end = ((points - points.mean(axis=0)) @ (1, 1j) for points in (source, target))
    if min(spread(source), spread(target)) < 1e-3:
        raise InputError("the points to align all lie in one place")
    factor = np.vdot(start, end) / np.vdot(start, start)
    return similarity(source.mean(axis=0), target.mean(axis=0), abs(factor), np.angle(factor))


def placed(shape: Floats, template: Template, size: Size) -> Floats:
    """A shape on the canvas: by its eyes if they are known, or else filling the middle."""
    if template.has_eyes:
        return apply(fit_similarity(template.eyes(shape), _eye_places(size)), shape)
    low, high = shape.min(axis=0), shape.max(axis=0)
    scale = 0.6 * min(size) / max((high - low).max(), 1)
    return apply(similarity((low + high) / 2, np.subtract(size, 1) / 2, scale), shape)


def procrustes(
    shapes: Sequence[Floats], template: Template, size: Size, weights: Floats | None = None
) -> tuple[Floats, Floats]:
    """The mean shape on a canvas, and each shape fitted to it (Gower, 1975)."""

    def fitted_to(mean: Floats) -> Floats:
        return np.array([apply(template.fit_onto(shape, mean), shape) for shape in shapes])

    mean = shapes[0]
    # An unknown scheme has no upright, so its mean keeps the photos' mean tilt.
    upright = np.mean([(s - s.mean(axis=0)) / max(spread(s), 1e-6) for s in shapes], axis=0)
    for _ in range(3):
        mean = np.average(fitted_to(mean), axis=0, weights=weights)
    mean = placed(apply(fit_similarity(mean, 100 * upright), mean), template, size)
    mean = np.average(fitted_to(mean), axis=0, weights=weights)
    return mean, fitted_to(mean)


def _eye_places(size: Size) -> Floats:
    offsets = np.array(
        [[-EYE_DISTANCE / 2, EYE_HEIGHT - 0.5], [EYE_DISTANCE / 2, EYE_HEIGHT - 0.5]]
    )
    return np.subtract(size, 1) / 2 + min(size) * offsets
