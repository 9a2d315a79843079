"""The training windows: grey `uint8` arrays `(N, 36, 36)` of faces and of everything else."""

import string
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cv2
import matplotlib
import numpy as np
import PIL.Image
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from PIL import ImageDraw, ImageFont

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.boxes import iou
from facelab.core.errors import InputError
from facelab.core.geometry import resize, scaled_size, similarity
from facelab.io.images import read_image
from facelab.models.detection.hog import WINDOW
from facelab.models.detection.sliding_window import SlidingWindow
from facelab.training.data.augment import log_uniform
from facelab.training.data.datasets import Scene

NEGATIVE_SCALES = 0.75 ** np.arange(7)
MOST_MINED_A_SCENE = 40
MOST_OVERLAP = 0.2  # With a labelled face, for a window to count as a mistake.
MINING_MIN_FACE = 24

Picture = tuple[Image, Floats]  # With its labelled faces' boxes.


def face_windows(paths: Sequence[Path]) -> Image:
    return np.array([resize(_grey(read_image(path)), (WINDOW, WINDOW)) for path in paths])


def random_negatives(scenes: Sequence[Scene], count: int, rng: Generator) -> Image:
    """Windows from scenes without faces, in about equal numbers at each of 7 scales."""
    levels = [
        resize(grey, scaled_size(size_of(grey), scale))
        for grey in (_grey(read_image(scene.path)) for scene in scenes)
        for scale in NEGATIVE_SCALES
    ]
    levels = [level for level in levels if min(level.shape) >= WINDOW]
    if not levels:
        raise InputError(f"the scenes without faces are all under {WINDOW} px")
    chosen = [levels[index] for index in rng.integers(len(levels), size=count)]
    corners = (rng.integers(np.subtract(level.shape, WINDOW - 1)) for level in chosen)
    return np.array(
        [p[y : y + WINDOW, x : x + WINDOW] for p, (y, x) in zip(chosen, corners, strict=True)]
    )


def mined(detector: SlidingWindow, pictures: Iterable[Picture], least: float, count: int) -> Image:
    """The `count` windows off any face whose outputs are highest, and at least `least`."""
    windows, outputs = [np.empty((0, WINDOW, WINDOW), np.uint8)], [np.empty(0)]
    for image, faces in pictures:
        mistakes = []
        for level in detector.levels(image, MINING_MIN_FACE):
            corners, boxes, found = detector.candidates(level, least)
            peaks = cv2.dilate(level.outputs, np.ones((3, 3), np.uint8))
            x, y = corners.T
            wrong = np.flatnonzero(found >= peaks[y // detector.cell, x // detector.cell])
            wrong = wrong[iou(boxes[wrong], faces).max(axis=1, initial=0) < MOST_OVERLAP]
            every_window = sliding_window_view(level.padded, (WINDOW, WINDOW))
            mistakes.append((every_window[y[wrong], x[wrong]], found[wrong]))
        if mistakes:
            crops, found = map(np.concatenate, zip(*mistakes, strict=True))
            worst = np.argsort(-found)[:MOST_MINED_A_SCENE]
            windows.append(crops[worst])
            outputs.append(found[worst])
    return np.concatenate(windows)[np.argsort(-np.concatenate(outputs))[:count]]


def pages_of_text(count: int, rng: Generator) -> Iterator[Picture]:
    """Letters pass for eyes and mouths, and the scenes hold few of them."""
    fonts = sorted(Path(matplotlib.get_data_path(), "fonts/ttf").glob("DejaVuS*[!y].ttf"))
    letters = list(string.ascii_lowercase * 4 + string.ascii_uppercase + string.digits + " " * 28)
    for _ in range(count):
        size = log_uniform(rng, 9, 40)
        paper, ink = (int(level) for level in rng.integers((170, 0), (256, 90)))
        page = PIL.Image.new("RGB", (480, 480), (paper,) * 3)
        lines = ["".join(rng.choice(letters, int(1000 / size))) for _ in range(int(480 / size))]
        font = ImageFont.truetype(fonts[rng.integers(len(fonts))], size)
        spacing = size * rng.uniform(0.1, 0.9)
        ImageDraw.Draw(page).text((0, 0), "\n".join(lines), (ink,) * 3, font, spacing=spacing)
        yield np.array(page), np.empty((0, 4))


def with_noise(windows: Image, rng: Generator) -> Image:
    return np.clip(windows + rng.normal(0, 8, windows.shape), 0, 255).astype(np.uint8)


def median_filtered(windows: Image) -> Image:
    return np.array([cv2.medianBlur(window, 3) for window in windows])


def jittered(windows: Image, cell: int, rng: Generator) -> Image:
    """Windows as a search meets them: off the grid, between two scales, tilted or blurred."""
    count, centre = len(windows), np.full(2, (WINDOW - 1) / 2)
    targets = centre + rng.uniform(-cell / 2, cell / 2, (count, 2))
    scales, angles = np.exp(rng.uniform(-0.06, 0.09, count)), rng.normal(0, 0.1, count)
    blurs = np.where(rng.random(count) < 0.3, rng.uniform(0.4, 1.1, count), 0)
    result = np.empty_like(windows)
    for window, out, target, scale, angle, blur in zip(
        windows, result, targets, scales, angles, blurs, strict=True
    ):
        matrix = similarity(centre, target, scale, angle)[:2]
        cv2.warpAffine(window, matrix, (WINDOW, WINDOW), out, cv2.INTER_CUBIC, cv2.BORDER_REFLECT)
        if blur:
            cv2.GaussianBlur(out, (5, 5), blur, out)
    return result


def _grey(image: Image) -> Image:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
