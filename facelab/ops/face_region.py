"""Working on the face alone: its mask, its colours, and changes that leave the rest untouched."""

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, Size, size_of
from facelab.core.geometry import apply, carry, fit_similarity, spread
from facelab.core.schemes import BROWS, HAIRLINE, HEAD_POINT_COUNT, JAW, POINT_COUNT
from facelab.models.keypoints.head import core_of, mean_head, starts_with_face
from facelab.warps.piecewise import warp

RING_POINTS, RING_GROWTH = 20, 1.35
MEMBRANE_CELLS, EDGE_SAMPLES = 40, 64
MOST_CONTRAST_GAIN = 1.3
FADE = 0.03  # Makes the membrane fade towards the middle, where the colours are matched already.

Window = tuple[slice, slice]


def hairline(points: Floats) -> Floats:
    """The hairline of a shape that starts with the 68 points: its own, or the mean face's."""
    if len(points) >= HEAD_POINT_COUNT:
        return points[HAIRLINE]
    mean, rim = mean_head(), np.r_[JAW, BROWS]
    fitted = apply(fit_similarity(mean[:POINT_COUNT], points[:POINT_COUNT]), mean)
    return carry(fitted[HAIRLINE], fitted[rim], points[rim])


def forehead(points: Floats, height: float) -> Floats:
    """A row of points that lies `height` of the way from the brows to the hairline."""
    top = hairline(points)
    brows = np.vstack([points[0], points[BROWS][:4], points[21:23].mean(axis=0)])
    brows = np.vstack([brows, points[BROWS][-4:], points[16]])
    return brows + height * (top - brows)


def outline(points: Floats, forehead_height: float = 1.0) -> Floats:
    """The face's outline, in order. Of an unknown scheme, it holds all the points."""
    if starts_with_face(points):
        points = np.vstack([points[:POINT_COUNT], forehead(points, forehead_height)])
    return cv2.convexHull(points.astype(np.float32))[:, 0].astype(np.float64)


def within_jaw(points: Floats) -> Floats:
    """Where an extrapolated turn takes the features past the far cheek, move that cheek out."""
    if not starts_with_face(points):
        return points
    features = points[JAW.stop : POINT_COUNT]
    centre = features.mean(axis=0)
    room = np.vstack([features + 0.04 * (features - centre), points[JAW]])
    hull = cv2.convexHull(room.astype(np.float32))[:, 0] - centre
    normals = (np.roll(hull, -1, axis=0) - hull)[:, ::-1] * (1, -1)
    rays = points[JAW] - centre
    reached = (rays @ (normals / (normals * hull).sum(axis=1, keepdims=True)).T).max(axis=1)
    jaw = centre + rays / np.minimum(reached[:, None] + 0.03, 1)  # A face may be a little hollow.
    outside = carry(points[POINT_COUNT:], points[JAW], jaw)
    return np.vstack([jaw, features, outside])


def mask(polygon: Floats, size: Size, feather: float) -> Floats:
    """From 0 on and beyond the polygon to 1, over `feather` of its spread. Float32 `(H, W)`."""
    inside = np.zeros(size[::-1], np.uint8)
    cv2.fillConvexPoly(inside, np.round(16 * polygon).astype(np.int32), (1,), shift=4)
    depth = cv2.distanceTransform(inside, cv2.DIST_L2, cv2.DIST_MASK_5)
    ramp = np.minimum(depth / max(feather * spread(polygon), 1.5), 1)
    return ramp * ramp * (3 - 2 * ramp)


def window_around(points: Floats, size: Size) -> tuple[Window, Floats]:
    """The part of a picture that holds the points, which is never empty, and its corner."""
    low = np.clip(np.floor(points.min(axis=0)) - 2, 0, np.subtract(size, 1)).astype(int)
    high = np.clip(np.ceil(points.max(axis=0)) + 3, low + 1, size).astype(int)
    return np.s_[low[1] : high[1], low[0] : high[0]], low


def reshaped(image: Image, source: Floats, target: Floats) -> Image:
    """A copy in which the points `source` have moved to `target`. Beyond a ring, nothing moves."""
    both = np.vstack([source, target])
    centre = (both.min(axis=0) + both.max(axis=0)) / 2
    angles = np.linspace(0, 2 * np.pi, RING_POINTS, endpoint=False)
    directions = np.c_[np.cos(angles), np.sin(angles)]
    ring = centre + directions * RING_GROWTH * ((both - centre) @ directions.T).max(axis=0)[:, None]
    window, corner = window_around(ring, size_of(image))
    result = image.copy()
    result[window] = warp(image[window], *(np.vstack([p, ring]) - corner for p in (source, target)))
    return result


def blended(host: Image, face: Image, polygon: Floats) -> Image:
    """`host`, with what `face` shows inside the polygon, and no visible edge.

    The difference along the edge spreads inwards as a smooth membrane, which comes close to
    Poisson blending (Farbman et al., 2009).
    """
    window, corner = window_around(polygon, size_of(host))
    size, polygon = size_of(host[window]), polygon - corner
    difference = cv2.subtract(host[window], face[window], dtype=cv2.CV_32F)
    coarse = cv2.resize(difference, (MEMBRANE_CELLS,) * 2, interpolation=cv2.INTER_AREA)
    inner = polygon + 0.08 * (polygon.mean(axis=0) - polygon)
    closed = np.vstack([inner, inner[:1]]) * MEMBRANE_CELLS / size
    along = np.r_[0, np.linalg.norm(np.diff(closed, axis=0), axis=1).cumsum()]
    steps = np.linspace(0, along[-1], EDGE_SAMPLES, endpoint=False)
    edge = np.transpose([np.interp(steps, along, axis) for axis in closed.T])
    x, y = edge.clip(0, MEMBRANE_CELLS - 1).astype(int).T
    # Hair or background on the edge would stain the skin, so outliers are cut back.
    usual = np.median(coarse[y, x], axis=0)
    known = coarse[y, x].clip(usual - 30, usual + 30)
    cells = np.dstack(np.meshgrid(*[np.arange(MEMBRANE_CELLS) + 0.5] * 2))
    weights = (((cells[:, :, None] - edge) ** 2).sum(axis=-1) + 4) ** -1.5
    membrane = (weights @ known / (weights.sum(axis=-1, keepdims=True) + FADE)).astype(np.float32)
    change = (cv2.resize(membrane, size) - difference) * mask(polygon, size, 0.22)[..., None]
    result = host.copy()
    result[window] = cv2.add(host[window], change, dtype=cv2.CV_8U)
    return result


def skin_range(image: Image, points: Floats) -> Floats:
    """The face's lower and upper quartile in each channel, `(2, 3)`."""
    core = core_of(points)
    window, corner = window_around(core, size_of(image))
    step = 1 + max(size_of(image[window])) // 200
    pixels = image[window][::step, ::step]
    inside = mask((outline(core, 0) - corner) / step, size_of(pixels), 0) > 0
    return np.quantile(pixels[inside] if inside.any() else pixels.reshape(-1, 3), (0.25, 0.75), 0)


def recoloured(image: Image, own: Floats, wanted: Floats) -> Image:
    """Move the skin's range from `own` to `wanted`. Black and white stay, so nothing clips."""
    from scipy.interpolate import PchipInterpolator  # Slow to import.

    if np.array_equal(own, wanted):
        return image
    curves = []
    for (low, high), target in zip(own.T.clip(1, 253), wanted.T, strict=True):
        high = max(high, low + 1)
        # Stretching a flatly lit face any further would turn its shadows black.
        half = min(np.ptp(target), MOST_CONTRAST_GAIN * (high - low)) / 2
        levels = [0, target.mean() - half, target.mean() + half, 255]
        curve = PchipInterpolator([0, low, high, 255], levels)
        curves.append(curve(np.arange(256)))
    return cv2.LUT(image, np.dstack(curves).round().astype(np.uint8))
