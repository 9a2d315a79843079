"""Affine maps, as 3×3 matrices on pixel-centre coordinates, and the one crop function."""

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, Size, size_of

# What the networks see beyond a photo's edge, in training and in use.
PADDING_GREY = 114


def apply(matrix: Floats, points: Floats) -> Floats:
    """Map points `(..., 2)`."""
    return points @ matrix[:2, :2].T + matrix[:2, 2]


def similarity(
    source: Floats | tuple[float, float],
    target: Floats | tuple[float, float],
    scale: float = 1.0,
    angle: float = 0.0,
) -> Floats:
    """Take the point `source` to `target`, scaling and turning clockwise (radians) about it."""
    cos, sin = scale * np.cos(angle), scale * np.sin(angle)
    matrix = np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])
    matrix[:2, 2] = np.asarray(target) - matrix[:2, :2] @ source
    return matrix


def spread(points: Floats) -> float:
    """The root mean square distance of points from their centre."""
    return float(np.sqrt(points.var(axis=0).sum()))


def fit_similarity(source: Floats, target: Floats) -> Floats:
    """The Procrustes fit, with scale taken from spread: least squares shrinks unlike shapes."""
    start, end = ((points - points.mean(axis=0)) @ (1, 1j) for points in (source, target))
    angle = float(np.angle(np.vdot(start, end)))
    scale = spread(target) / max(spread(source), 1e-6)
    return similarity(source.mean(axis=0), target.mean(axis=0), scale, angle)


def follow(points: Floats, source: Floats, target: Floats) -> Floats:
    """Move `points` as `source` moves to `target`, by inverse-distance weights (Shepard, 1968)."""
    weights = 1 / (((points[:, None] - source) ** 2).sum(axis=-1) + 1e-6) ** 1.5
    return points + weights @ (target - source) / weights.sum(axis=1, keepdims=True)


def resizing(old: Size, new: Size) -> Floats:
    """The map that `cv2.resize` applies between two sizes."""
    x, y = np.divide(new, old)
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def corners(size: Size) -> Floats:
    """The centres of a picture's corner pixels, clockwise from the top left."""
    right, bottom = size[0] - 1, size[1] - 1
    return np.array([[0, 0], [right, 0], [right, bottom], [0, bottom]], dtype=np.float64)


def scaled_size(extent: Size | Floats, scale: float) -> Size:
    """A width and height times `scale`, in whole pixels and never empty."""
    return max(1, round(extent[0] * scale)), max(1, round(extent[1] * scale))


def resize(image: Image, size: Size) -> Image:
    """Resize without aliasing. Halving first is several times quicker than one area filter."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        half = (image.shape[1] // 2, image.shape[0] // 2)
        image = cv2.resize(image, half, interpolation=cv2.INTER_LINEAR)
    if size_of(image) == size:
        return image
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def shrunk(image: Image, side: int) -> Image:
    """The picture with a longer side of at most `side`."""
    return resize(image, scaled_size(size_of(image), min(1, side / max(size_of(image)))))


def crop(image: Image, matrix: Floats, size: Size, border: int = cv2.BORDER_CONSTANT) -> Image:
    """The picture of `size` that `matrix` maps `image` into, without aliasing."""
    scale = np.sqrt(abs(matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0]))
    if scale < 0.6:
        # Only the part that shows is shrunk, so the cost follows the face and not the photo.
        seen = apply(np.linalg.inv(matrix), corners(size))
        last = np.array(size_of(image)) - 1
        left, top = np.clip(seen.min(axis=0) - 2 / scale, 0, last).astype(int)
        right, bottom = np.clip(seen.max(axis=0) + 2 / scale, 0, last).astype(int) + 1
        image = image[top:bottom, left:right]
        matrix = matrix @ similarity((0, 0), (left, top))
        while scale < 0.6 and min(size_of(image)) > 1:
            image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            matrix = matrix @ resizing((1, 1), (2, 2))
            scale *= 2
    return cv2.warpAffine(
        image, matrix[:2], size, borderMode=border, borderValue=(PADDING_GREY,) * 3
    )


def smooth_curve(points: Floats, closed: bool = False, steps: int = 8) -> Floats:
    """The Catmull-Rom spline through points, with `steps` samples from each to the next."""
    ends = (points[-1:], points[:2]) if closed else (points[:1], points[-1:])
    padded, t = np.vstack([ends[0], points, ends[1]]), np.arange(steps)[:, None] / steps
    weights = t ** np.arange(4) @ [[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]] / 2
    spans = [weights @ padded[start : start + 4] for start in range(len(padded) - 3)]
    return np.vstack([*spans, padded[-2]])


def mixed(first: Image, second: Image, share: Image) -> Image:
    """`share` is the second picture's, from 0 to 255. It takes half the time of `blendLinear`."""
    share = cv2.cvtColor(share, cv2.COLOR_GRAY2RGB)
    more, less = (
        cv2.multiply(cv2.subtract(a, b), share, scale=1 / 255)
        for a, b in ((second, first), (first, second))
    )
    return cv2.subtract(cv2.add(first, more, dst=more), less, dst=more)
