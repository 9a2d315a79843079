"""Pages of random pen drawings. Photos alone don't teach that a few lines can make a face."""

import string
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator

from facelab.core.arrays import Floats, Image
from facelab.core.boxes import around
from facelab.core.geometry import apply, similarity
from facelab.training.data import augment

PAGE, CELL = 384, 128  # A page has three rows of three figures.
FIGURE_ODDS = {"face": 0.4, "scribble": 0.3, "writing": 0.2, "nothing": 0.1}

Stroke = tuple[Floats, bool]  # A line's points, and whether it is filled. A head's radius is 1.


def page(rng: Generator) -> tuple[Image, Floats]:
    """Drawn faces among scribbles and writing, and the faces' boxes."""
    paper = rng.uniform(130, 255) + rng.normal(0, 8, (3, 3))
    sheet = cv2.resize(paper.clip(0, 255).astype(np.uint8), (PAGE, PAGE))
    boxes = []
    for place in np.ndindex(3, 3):
        centre = (np.add(place, 0.5) + rng.normal(0, 0.04, 2)) * CELL
        radii = rng.uniform(26, 44) * np.array([1, rng.uniform(1, 1.35)])
        ink, pen = (rng.uniform(0, 0.6) * paper.mean(),), int(rng.integers(1, 5))
        figure = rng.choice(list(FIGURE_ODDS), p=list(FIGURE_ODDS.values()))
        if figure == "writing":
            for row in (-1, 0, 1):
                word = "".join(rng.choice(list(string.printable[:94]), 4))
                left, base = (centre + np.array([-50, 12 + 38 * row])).astype(int)
                cv2.putText(sheet, word, (left, base), 0, rng.uniform(0.5, 1.3), ink, pen)
        elif figure != "nothing":
            matrix = similarity((0, 0), centre, 1, rng.normal(0, 0.08)) @ np.diag([*radii, 1])
            for points, filled in _face(rng) if figure == "face" else _scribble(rng):
                line = [apply(matrix, points).round().astype(np.int32)]
                cv2.polylines(sheet, line, False, ink, pen, cv2.LINE_AA)
                if filled:
                    cv2.fillPoly(sheet, line, ink, cv2.LINE_AA)
        if figure == "face":
            boxes.append(around(centre + radii * (0, 0.08), radii * 1.84))
    return cv2.cvtColor(sheet, cv2.COLOR_GRAY2RGB), np.reshape(boxes, (-1, 4))


def _arc(
    rng: Generator, centre: tuple[float, float], radii: tuple[float, float], turns: float = 1
) -> Floats:
    """A shaky part of an ellipse, around its lowest point."""
    angles = np.pi / 2 + np.linspace(-np.pi, np.pi, 24) * turns
    shake = 1 + 0.05 * np.sin(angles[:, None] * rng.uniform(1, 4, 2) + rng.uniform(0, 7, 2))
    return centre + np.c_[np.cos(angles), np.sin(angles)] * radii * shake


def _face(rng: Generator) -> Iterator[Stroke]:
    if rng.random() < 0.9:
        yield _arc(rng, (0, 0), (1, 1), rng.choice([1, 1, 0.65])), False
    aside, level = rng.normal(0, 0.07), rng.uniform(-0.38, -0.08)
    apart, width = rng.uniform(0.3, 0.48), rng.uniform(0.1, 0.25)
    height, pupil = width * rng.uniform(0.3, 1), rng.uniform(0.02, 0.08)
    lid = rng.choice([0, 1, 1, 0.5])
    has_pupils, has_brows, has_ears = rng.random(3) < (0.8 if lid else 1, 0.6, 0.4)
    for side in (-1, 1):
        eye = (aside + side * apart + rng.normal(0, 0.02), level + rng.normal(0, 0.02))
        if lid:
            yield _arc(rng, eye, (width, -height), lid), False
        if has_pupils:
            yield _arc(rng, eye, (pupil, pupil)), True
        if has_brows:
            yield _arc(rng, (eye[0], level - height - 0.05), (0.25, -0.1), 0.35), False
        if has_ears:
            yield _arc(rng, (side * 1.1, 0), (0.1, 0.2)), False
    tip = level + rng.uniform(0.3, 0.5)
    if (nose := rng.random()) < 0.45:
        hook = [(0, level), (rng.choice([-1, 1]) * rng.uniform(0.08, 0.2), tip), (0, tip + 0.03)]
        yield np.add(hook, (aside, 0)) + rng.normal(0, 0.02, (3, 2)), False
    elif nose < 0.85:
        yield _arc(rng, (aside, tip - 0.05), (rng.uniform(0.04, 0.18), 0.08), 0.6), False
    mouth, smile = (aside, tip + rng.uniform(0.15, 0.33)), rng.uniform(-0.08, 0.25)
    lips = (rng.uniform(0.2, 0.55), smile)
    yield _arc(rng, mouth, lips, rng.choice([0.45, 0.45, 1])), rng.random() < 0.15
    if rng.random() < 0.6:
        hair = _arc(rng, (0, 0), (1, -1), rng.uniform(0.2, 0.36)).repeat(2, axis=0)
        yield hair * rng.uniform(0.8, 1.25, (len(hair), 1)), rng.random() < 0.3


def _scribble(rng: Generator) -> Iterator[Stroke]:
    """A face's strokes out of place, so that an outline with marks in it isn't yet a face."""
    for points, filled in _face(rng):
        middle = points.mean(axis=0)
        size = augment.log_uniform(rng, 0.6, 1.2 if np.ptp(points) > 1 else 2)
        place = rng.uniform(-1, 1, 2) * (0.2 if np.ptp(points) > 1 else 0.9)
        yield apply(similarity(middle, place, size, rng.uniform(0, 7)), points), filled
