"""Placing photos of any sizes on one canvas. Each function returns a map for every photo."""

from collections.abc import Sequence

import numpy as np

from facelab.core.arrays import Floats, Size
from facelab.core.errors import InputError
from facelab.core.geometry import apply, corners, fit_similarity, scaled_size, similarity, spread
from facelab.core.template import Template

# What a view keeps around the points, in their width and height: more above, for the forehead.
_MARGINS = np.array([[-0.08, -0.35], [0.08, 0.08]])
USUAL_CROWN, HEAD_ROOM = 0.8, 0.06  # Above the points and above the head, in the same units.
# What a view gives up to centre the face. A tilted photo would otherwise push it to one side.
_CENTRING_COSTS = (0.4, 0.4, 0.01, 0.01)


def aligned(
    sizes: Sequence[Size],
    points: Sequence[Floats],
    template: Template,
    heads: Sequence[Floats],
    size: Size | None,
    max_side: int,
) -> tuple[list[Floats], Size]:
    """Give the faces one position, size and tilt, and show the most that all photos cover.

    Without `size`, the canvas has the resolution of the photo with the largest face. A given
    shape could leave no room for the heads, so then each is shown even if another photo runs out.
    `heads` has points around each, where they are known.
    """
    shapes = [own[template.fit] for own in points]
    if min(np.ptp(shape, axis=0).max() for shape in shapes) < 1:
        raise InputError("a face's points all lie in one place, so it can't be aligned")
    # The most upright photo stays unturned.
    tilts = [abs(template.tilt(own)) if template.ibug68 else 0 for own in points]
    upright = shapes[int(np.argmin(tilts))]
    reference = upright * max(map(spread, shapes)) / spread(upright)
    matrices = [fit_similarity(shape, reference) for shape in shapes]
    aspects = [width / height for width, height in ([size] if size else sizes)]
    tops = list(map(_top_of, heads, shapes, matrices)) if size and template.has_tilt else []
    low, high = _common_view(sizes, shapes, tops, matrices, min(aspects), max(aspects))
    size = size or _limited(high - low, max_side)
    scale = (size / (high - low)).max()
    view = similarity((low + high) / 2, np.subtract(size, 1) / 2, scale)
    return [view @ matrix for matrix in matrices], size


def unaligned(
    sizes: Sequence[Size], shapes: Sequence[Floats], size: Size | None, max_side: int
) -> tuple[list[Floats], Size]:
    """Scale each photo to fill the canvas. One of another shape is cropped towards its face."""
    size = size or _limited(np.array(sizes[0]), max_side)
    matrices = []
    for own, shape in zip(sizes, shapes, strict=True):
        scale = np.divide(size, own).max()
        half = np.divide(size, 2 * scale)
        centre = np.clip(shape.mean(axis=0), half - 0.5, own - half - 0.5)
        matrices.append(similarity(centre, np.subtract(size, 1) / 2, scale))
    return matrices, size


def eyes_locked(
    sizes: Sequence[Size], eyes: Sequence[Floats], size: Size | None, max_side: int
) -> tuple[list[Floats], Size]:
    """Put all eyes on the same two pixels: level, centred, and as the usual photo has them."""
    size = size or _limited(np.median(sizes, axis=0), max_side)
    heights = np.array(sizes)[:, 1]
    span = np.median(np.linalg.norm(np.diff(eyes, axis=1)[:, 0], axis=1) / heights) * size[1]
    level = np.median(np.mean(eyes, axis=1)[:, 1] / heights) * size[1]
    places = np.array([[-0.5, 0], [0.5, 0]]) * min(span, size[0] / 3) + ((size[0] - 1) / 2, level)
    return [fit_similarity(own, places) for own in eyes], size


def reframed(eyes: Floats, size: Size, zoom: float, place: tuple[float, float] | None) -> Floats:
    """The map that zooms about the point between the eyes, and puts it at those fractions."""
    return similarity(eyes, eyes if place is None else np.multiply(place, size) - 0.5, zoom)


def _limited(extent: Floats, max_side: int) -> Size:
    return scaled_size(extent, min(1, max_side / extent.max()))


def _common_view(
    sizes: Sequence[Size],
    shapes: Sequence[Floats],
    tops: Sequence[Floats],
    matrices: Sequence[Floats],
    least_aspect: float,
    most_aspect: float,
) -> tuple[Floats, Floats]:
    """The two corners of the largest upright rectangle that holds the faces and fits every photo.

    It is a linear programme in the rectangle's left, top, right and bottom. Where no rectangle
    fits, as when one photo cuts its face off, it overhangs the photos as little as it can.
    """
    from scipy import optimize, sparse  # Slow to import, and only a morph needs it.

    photo_edges, limits = [], []
    for size, matrix in zip(sizes, matrices, strict=True):
        inverse = np.linalg.inv(matrix)
        scale = np.linalg.norm(inverse[0, :2])
        for (*axis, offset), side in zip(inverse[:2], size, strict=True):
            for sign, limit in ((1, side - 0.5 - offset), (-1, 0.5 + offset)):
                outward = sign * np.array(axis) / scale
                # Only the corner that lies furthest outward can cross this edge.
                photo_edges.append(np.r_[np.minimum(outward, 0), np.maximum(outward, 0)])
                limits.append(limit / scale)
    low, high = _must_show(sizes, shapes, tops, matrices)
    x, y = low + high
    aspect_rules = [[1, -least_aspect, -1, least_aspect], [-1, most_aspect, 1, -most_aspect]]
    centring = [[1, 0, 1, 0], [-1, 0, -1, 0], [0, 1, 0, 1], [0, -1, 0, -1]]
    soft_rules = np.array([*photo_edges, *centring])
    overhang_cost = 4 * (1 + max(most_aspect, 1 / least_aspect))
    solution = optimize.linprog(
        c=np.r_[1, 1, -1, -1, np.full(len(limits), overhang_cost), _CENTRING_COSTS],
        A_ub=sparse.bmat(
            [[soft_rules, -sparse.eye(len(soft_rules))], [np.array(aspect_rules), None]]
        ),
        b_ub=np.r_[limits, x, -x, y, -y, 0, 0],
        bounds=[(None, low[0]), (None, low[1]), (high[0], None), (high[1], None)]
        + [(0, None)] * len(soft_rules),
    )
    if not solution.success or (solution.x[2:4] - solution.x[:2]).min() < 1e-3:
        raise InputError("the photos can't be aligned: their points lie outside them")
    return solution.x[:2], solution.x[2:4]


def _must_show(
    sizes: Sequence[Size],
    shapes: Sequence[Floats],
    tops: Sequence[Floats],
    matrices: Sequence[Floats],
) -> tuple[Floats, Floats]:
    """The box of every point and top that its photo shows, and of the margins that all have."""
    needed, margins = [], []
    for number, (size, shape, matrix) in enumerate(zip(sizes, shapes, matrices, strict=True)):
        placed, last_pixel = apply(matrix, shape), corners(size)[2]
        box = np.array([placed.min(axis=0), placed.max(axis=0)])
        (left, top), (right, bottom) = box + _MARGINS * np.ptp(placed, axis=0)
        x, y = box.mean(axis=0)
        sides = np.array([[left, y], [right, y], [x, top], [x, bottom]])
        margins.append(apply(matrix, apply(np.linalg.inv(matrix), sides).clip(0, last_pixel)))
        needed.append(
            apply(matrix, np.vstack([shape, *tops[number : number + 1]]).clip(0, last_pixel))
        )
    shared = [np.min(margins, axis=1).max(axis=0), np.max(margins, axis=1).min(axis=0)]
    everything = np.vstack([*needed, *shared])
    return everything.min(axis=0), everything.max(axis=0)


def _top_of(head: Floats, shape: Floats, matrix: Floats) -> Floats:
    """The place in a photo that is a little above its head, once that is on the canvas."""
    placed = apply(matrix, shape)
    height, x = np.ptp(placed[:, 1]), placed[:, 0].mean()
    top = (
        apply(matrix, head)[:, 1].min() if len(head) else placed[:, 1].min() - USUAL_CROWN * height
    )
    return apply(np.linalg.inv(matrix), np.array([x, top - HEAD_ROOM * height]))
