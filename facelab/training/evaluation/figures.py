"""The pictures in a training report: samples with their labels, and the best and worst cases."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.boxes import areas, centres
from facelab.core.geometry import apply, crop, resize, resizing, scaled_size, similarity
from facelab.io.images import read_image
from facelab.training.evaluation.scoring import (
    FaceResult,
    Measure,
    SceneResult,
    ap,
    precision_recall,
)
from facelab.training.recipe import Evaluation, Figure
from facelab.viz.drawing import FEW_POINTS, Colour, draw_dots, draw_rectangle

CASES, MISTAKES = 6, 16
FACE_SIDE, SCENE_SIDE, MISTAKE_SIDE = 320, 520, 120
GREEN, RED, YELLOW = (0, 230, 120), (255, 60, 70), (255, 215, 0)


def with_points(picture: Image, points: Floats) -> Image:
    canvas, matrix = _resized(picture, FACE_SIDE)
    _dots(canvas, apply(matrix, points), GREEN)
    return canvas


def with_boxes(picture: Image, side: int, *groups: tuple[Floats, Colour]) -> Image:
    canvas, matrix = _resized(picture, side)
    for boxes, colour in groups:
        for box in boxes:
            draw_rectangle(canvas, apply(matrix, box.reshape(2, 2) - 0.5), colour, 1.6)
    return canvas


def labelled_window(grey: Image, is_face: bool) -> Image:
    """Framed in green for a face, and in red for anything else."""
    frame = np.array([[0, 0, *size_of(grey)]], float)
    return with_boxes(read_image(grey), 108, (frame, GREEN if is_face else RED))


def face_cases(
    scores: dict[str, float],
    results: Sequence[FaceResult],
    measure: Measure,
    caption: str,
    subject: str,
) -> Evaluation:
    def figure(result: FaceResult) -> Figure:
        box, labels = result.box, result.face.points
        side = max(1.6 * np.sqrt(areas(box)), 2.1 * np.abs(labels - centres(box)).max())
        matrix = similarity(centres(box), (FACE_SIDE / 2,) * 2, FACE_SIDE / float(side))
        canvas = crop(read_image(result.face.path), matrix, (FACE_SIDE, FACE_SIDE))
        _dots(canvas, apply(matrix, labels), GREEN)
        _dots(canvas, apply(matrix, result.points), RED)
        return canvas, f"{result.face.path.stem}: {caption.format(measure(result, result.points))}"

    ranked = sorted(results, key=lambda result: measure(result, result.points))
    best, worst = ([figure(result) for result in end[:CASES]] for end in (ranked, ranked[::-1]))
    return Evaluation(
        scores, best, worst, f"{subject}. Green is the label, and red the prediction."
    )


def scene_cases(
    wider: Sequence[SceneResult], cmu_mit: Sequence[SceneResult], threshold: float
) -> Evaluation:
    def outcome(result: SceneResult) -> tuple[Floats, Floats, Floats]:
        shown, hit = result.scores >= threshold, result.matches >= 0
        missed = result.counted.copy()
        missed[result.matches[shown & hit]] = False
        return result.boxes[shown & hit], result.scene.boxes[missed], result.boxes[shown & ~hit]

    def merit(result: SceneResult) -> float:
        hits, misses, false = map(len, outcome(result))
        return hits / 1000 - misses - false

    def figure(result: SceneResult) -> Figure:
        groups = outcome(result)
        coloured = zip(groups, (GREEN, YELLOW, RED), strict=True)
        picture = with_boxes(read_image(result.scene.path), SCENE_SIDE, *coloured)
        counts = "hits {}, misses {}, false positives {}".format(*map(len, groups))
        return picture, f"{result.scene.path.stem}: {counts}"

    ranked = sorted(cmu_mit, key=merit)
    best, worst = ([figure(result) for result in end[:CASES]] for end in (ranked[::-1], ranked))
    legend = f"CMU+MIT at threshold {threshold}. Green: hit. Yellow: miss. Red: false positive."
    sets = {("cmu_mit_ap", "CMU+MIT"): cmu_mit, ("wider_test_ap", "WIDER test"): wider}
    scores = {name: ap(own) for (name, _), own in sets.items() if own}
    curves = {title: precision_recall(own) for (_, title), own in sets.items() if own}
    false = sorted(
        (
            (score, result.scene.path, box)
            for result in cmu_mit
            for score, box, match in zip(result.scores, result.boxes, result.matches, strict=True)
            if match < 0
        ),
        key=lambda found: -found[0],
    )
    missed = [(result.scene.path, box) for result in cmu_mit for box in outcome(result)[1]]
    mistakes = {
        "The most confident false detections": [
            (_around_box(path, box, RED), f"{path.stem}: {score:.2f}")
            for score, path, box in false[:MISTAKES]
        ],
        f"Missed faces: {len(missed)} in all": [
            (_around_box(path, box, YELLOW), path.stem)
            for path, box in missed[:: 1 + len(missed) // (2 * MISTAKES)]
        ],
    }
    return Evaluation(scores, best, worst, legend, {"precision_recall": curves}, mistakes)


def _around_box(path: Path, box: Floats, colour: Colour) -> Image:
    scale = 0.6 * MISTAKE_SIDE / float(np.sqrt(areas(box)))
    matrix = similarity(centres(box), (MISTAKE_SIDE / 2,) * 2, scale)
    canvas = crop(read_image(path), matrix, (MISTAKE_SIDE, MISTAKE_SIDE))
    draw_rectangle(canvas, apply(matrix, box.reshape(2, 2)), colour, 1.6)
    return canvas


def _resized(picture: Image, side: int) -> tuple[Image, Floats]:
    size = scaled_size(size_of(picture), side / max(size_of(picture)))
    return resize(picture, size).copy(), resizing(size_of(picture), size)


def _dots(canvas: Image, points: Floats, colour: Colour) -> None:
    draw_dots(canvas, points, colour, 3.5 if len(points) < FEW_POINTS else 1.3)
