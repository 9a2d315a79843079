"""Working on the face alone: its mask, its colours, and changes that leave the rest untouched."""

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, Size, size_of
from facelab.core.geometry import apply, fit_similarity, follow, spread
from facelab.core.template import HEAD100, IBUG68, Template

JAW, BROWS = IBUG68.indices("jaw"), IBUG68.indices("brows")
MEMBRANE_CELLS, EDGE_SAMPLES = 40, 64
MOST_CONTRAST_GAIN = 1.3
FADE = 0.03  # Makes the membrane fade towards the middle, where the colours are matched already.

Window = tuple[slice, slice]


def hairline(points: Floats, template: Template) -> Floats:
    """A face's 11 hairline points: its own, or the mean face's."""
    usual = HEAD100.indices("hairline")
    if "hairline" in template.regions and len(template.indices("hairline")) == len(usual):
        return template.select(points, "hairline")
    mean, face, rim = np.asarray(HEAD100.shape), template.as_ibug68(points), JAW + BROWS
    fitted = apply(fit_similarity(mean[HEAD100.fit], face), mean)
    return follow(fitted[usual], fitted[rim], face[rim])


def forehead(points: Floats, template: Template, height: float) -> Floats:
    """A row of points that lies `height` of the way from the brows to the hairline."""
    face = template.as_ibug68(points)
    brows = np.vstack([face[0], face[BROWS][:4], face[21:23].mean(axis=0)])
    brows = np.vstack([brows, face[BROWS][-4:], face[16]])
    return brows + height * (hairline(points, template) - brows)


def outline(points: Floats, template: Template, forehead_height: float = 1.0) -> Floats:
    """The face's outline, in order. Of an unknown scheme, it holds all the points."""
    if template.ibug68:
        points = np.vstack([points[template.face], forehead(points, template, forehead_height)])
    return cv2.convexHull(points.astype(np.float32))[:, 0].astype(np.float64)


def within_jaw(points: Floats, template: Template) -> Floats:
    """Where an extrapolated turn takes the features past the far cheek, move that cheek out."""
    if not template.ibug68:
        return points
    old_jaw, features = np.split(template.as_ibug68(points), [len(JAW)])
    centre = features.mean(axis=0)
    room = np.vstack([features + 0.04 * (features - centre), old_jaw])
    hull = cv2.convexHull(room.astype(np.float32))[:, 0] - centre
    normals = (np.roll(hull, -1, axis=0) - hull)[:, ::-1] * (1, -1)
    rays = old_jaw - centre
    reached = (rays @ (normals / (normals * hull).sum(axis=1, keepdims=True)).T).max(axis=1)
    jaw = centre + rays / np.minimum(reached[:, None] + 0.03, 1)  # A face may be a little hollow.
    inner = sorted({*template.face} - {*template.regions.get("jaw", [()])[0]})
    result = follow(points, old_jaw, jaw)
    result[inner] = points[inner]
    return result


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


def skin_range(image: Image, points: Floats, template: Template) -> Floats:
    """The face's lower and upper quartile in each channel, `(2, 3)`."""
    window, corner = window_around(points[template.face], size_of(image))
    step = 1 + max(size_of(image[window])) // 200
    pixels = image[window][::step, ::step]
    inside = mask((outline(points, template, 0) - corner) / step, size_of(pixels), 0) > 0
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
