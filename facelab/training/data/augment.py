"""Random changes to training pictures. Whatever moves pixels moves their labels too."""

import cv2
import numpy as np
from numpy.random import Generator
from scipy import optimize
from scipy.spatial import distance

from facelab.core.arrays import Floats, Image, Indices, size_of
from facelab.core.boxes import around, centres, sides
from facelab.core.geometry import PADDING_GREY, apply, similarity

MIRROR = np.diag([-1.0, 1.0, 1.0])


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def random_distortion(
    rng: Generator, stretch: float, shear: float = 0.0, mirror: bool = True
) -> Floats:
    """A stretch and a shear about the origin; with `mirror`, mirrored half of the time."""
    wider = np.exp(rng.uniform(-stretch, stretch))
    matrix = np.diag([wider, 1 / wider, 1.0])
    matrix[0, 1], matrix[1, 0] = rng.uniform(-shear, shear, 2)
    return MIRROR @ matrix if mirror and rng.random() < 0.5 else matrix


def move_points(matrix: Floats, points: Floats, mirrored: Indices | None) -> Floats:
    """Map points. A mirror swaps the left and right labels, by the table `mirrored`."""
    moved = apply(matrix, points)
    return moved[mirrored] if np.linalg.det(matrix) < 0 else moved


def mirror_table(mean_shape: Floats) -> Indices | None:
    """Each point's twin across x = 0, in a shape whose face is 1 wide. None if it is lopsided."""
    distances = distance.cdist(mean_shape * (-1, 1), mean_shape)
    points, twins = optimize.linear_sum_assignment(distances**2)
    symmetric = (twins[twins] == points).all() and distances[points, twins].max() < 0.08
    return twins if symmetric else None


def move_boxes(matrix: Floats, boxes: Floats) -> Floats:
    """Map face boxes as the ellipses in them: turned corners would make a box too large."""
    extent = np.sqrt(sides(boxes) ** 2 @ matrix[:2, :2].T ** 2)
    return around(apply(matrix, centres(boxes) - 0.5) + 0.5, extent)


def recolour(image: Image, rng: Generator) -> Image:
    """Another light, white balance and saturation; sometimes grey."""
    saturation = 0.0 if rng.random() < 0.22 else rng.uniform(0.6, 1.3)
    grey = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    image = cv2.addWeighted(image, saturation, grey, 1 - saturation, 0)
    levels = np.linspace(0, 1, 256)[:, None] ** log_uniform(rng, 0.6, 1.7)
    levels = (levels - 0.5) * log_uniform(rng, 0.6, 1.4) + 0.5 + rng.uniform(-0.1, 0.1)
    tint = np.exp(rng.normal(0, 0.07, 3)) if saturation or rng.random() < 0.2 else np.ones(3)
    table = np.clip(levels * tint * 255, 0, 255).astype(np.uint8)
    return cv2.LUT(image, table[:, None])


def degrade(image: Image, rng: Generator, most_shrink: float) -> Image:
    """Sometimes a lower resolution, sensor noise or JPEG blocks."""
    if rng.random() < 0.25:
        shrink = 1 / log_uniform(rng, 1.1, most_shrink)
        small = cv2.resize(cv2.blur(image, (3, 3)), None, fx=shrink, fy=shrink)
        image = cv2.resize(small, size_of(image))
    if rng.random() < 0.2:
        strength = rng.uniform(0.02, 0.16)
        grain = rng.integers(0, 256, image.shape[:2], dtype=np.uint8)
        noise = cv2.cvtColor(grain, cv2.COLOR_GRAY2RGB)
        image = cv2.addWeighted(image, 1, noise, strength, -128 * strength)
    if rng.random() < 0.12:
        _, data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 80))])
        image = np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))
    return image


def sketch(image: Image, rng: Generator) -> Image:
    """Dark lines on white, as in a drawing or a photocopy."""
    grey = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), (0, 0), 0.7)
    detail = cv2.divide(grey, cv2.GaussianBlur(grey, (0, 0), rng.uniform(1.5, 4)), scale=255)
    gain = rng.uniform(2, 7)
    lines = cv2.addWeighted(detail, gain, detail, 0, 255 - 248 * gain)
    return cv2.cvtColor(lines, cv2.COLOR_GRAY2RGB)


def reprint(image: Image, rng: Generator) -> Image:
    """A scan of a poor print: harsh greys, and often a halftone screen or only a few tones."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    rows, columns = np.indices(grey.shape) * rng.uniform(1, 2.2)
    screen = np.cos(rows + columns) + np.cos(rows - columns)
    tones = (grey - grey.mean()) / (grey.std() + 8) + rng.normal(0, 0.4)
    tones += screen * max(0, rng.normal(0.1, 0.25))
    ink = np.tanh(tones * log_uniform(rng, 0.6, 4))
    scan = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.3, 0.9)) * rng.uniform(70, 127) + 128
    return cv2.cvtColor(scan.astype(np.uint8), cv2.COLOR_GRAY2RGB)


def occlude(image: Image, other: Image, rng: Generator) -> Image:
    """Cover an ellipse with a piece of `other`, as a hand, hair or a microphone would."""
    side = image.shape[0]
    mask = np.zeros(image.shape[:2], np.uint8)
    centre, axes = rng.uniform(0.15, 0.85, 2) * side, rng.uniform(0.1, 0.5, 2) * side
    cv2.ellipse(mask, (tuple(centre), tuple(axes), rng.uniform(0, 180)), (1,), -1)
    piece = other[: other.shape[0] // 2, : other.shape[1] // 2]
    return cv2.copyTo(cv2.resize(cv2.flip(piece, 0), size_of(image)), mask, image.copy())


def clutter(image: Image, face: Floats, other: Image, rng: Generator) -> Image:
    """Replace what lies beyond the head around the box `face` with a warped piece of `other`."""
    mask = np.ones(image.shape[:2], np.uint8)
    centre = centres(face) + sides(face) * rng.normal((0, -0.03), 0.03)
    axes = sides(face) * rng.uniform(1.15, 1.9, 2)
    cv2.ellipse(mask, (tuple(centre), tuple(axes), 0), (0,), -1)
    scale = log_uniform(rng, 0.7, 5) * max(size_of(image)) / max(size_of(other))
    source = rng.uniform(0, size_of(other))
    matrix = similarity(source, tuple(centre), scale, rng.uniform(1, 2 * np.pi - 1))
    piece = cv2.warpAffine(other, matrix[:2], size_of(image), borderMode=cv2.BORDER_REFLECT)
    piece = cv2.addWeighted(piece, rng.uniform(-2, 2), piece, 0, rng.uniform(0, 255))
    return cv2.copyTo(piece, mask, image.copy())


def cut_off(image: Image, rng: Generator, most: float) -> Image:
    """Blank up to the fraction `most` of one side, as beyond a photo's edge."""
    side = image.shape[0]
    angle = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.15)
    out, along = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    edge = side / 2 + out * side * (0.5 - rng.uniform(0.05, most))
    polygon = edge + side * np.array([along, along + out, out - along, -along])
    return cv2.fillConvexPoly(image.copy(), polygon.astype(np.int32), (PADDING_GREY,) * 3)
