"""Each data set's protocol, run through the same code that users' photos go through."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from facelab.core.arrays import Floats, Image
from facelab.core.boxes import areas, around, bounding, centres, iou, sides
from facelab.core.geometry import apply
from facelab.io.images import read_image
from facelab.models.detection import detect
from facelab.models.detection.search import DEFAULT_THRESHOLD, Detector
from facelab.models.keypoints.framing import whole_box
from facelab.models.keypoints.model import PointModel
from facelab.training.data.datasets import Scene
from facelab.training.data.eyelids import aspect_ratios
from facelab.training.data.labelled_faces import IMM_POSES, LabelledFace, imm_pose
from facelab.training.evaluation.metrics import (
    average_precision,
    match_detections,
    nme,
    precision_at_hits,
)

AP_THRESHOLD = 0.02
CURVE_POINTS = 40
AFLW_FAILURE = 7  # Percent of the box.
SHUT_EYE = 0.05  # Height over width.


@dataclass(frozen=True)
class SceneResult:
    scene: Scene
    counted: Floats  # (faces,): which labelled faces must be found
    boxes: Floats  # The detections that count, in the labels' convention.
    scores: Floats
    matches: Floats  # For each, the face that it hit, or -1.


@dataclass(frozen=True)
class FaceResult:
    face: LabelledFace
    box: Floats
    points: Floats
    baseline: Floats  # The mean shape, placed without the model: by default in the box.
    confidence: float | None = None


def on_wider(detector: Detector, scenes: Sequence[Scene]) -> list[SceneResult]:
    """IoU 0.5, over the valid faces that are at least 16 px tall."""
    results = []
    for scene in scenes:
        boxes, scores = detector.find_faces(read_image(scene.path), AP_THRESHOLD, None)
        counted = scene.valid & (sides(scene.boxes)[:, 1].round(3) >= 16)
        results.append(matched(scene, counted, boxes, scores, 0.5))
    return results


def on_cmu_mit(detector: Detector, scenes: Sequence[Scene]) -> list[SceneResult]:
    """IoU 0.3. The labels cover most of the head, so detections grow 1.25 times."""
    results = []
    for scene in scenes:
        boxes, scores = detector.find_faces(read_image(scene.path), AP_THRESHOLD, 20)
        grown = around(centres(boxes), 1.25 * sides(boxes))
        results.append(matched(scene, scene.valid, grown, scores, 0.3))
    return results


def on_clear_faces(detector: Detector, scenes: Sequence[Scene]) -> list[SceneResult]:
    """WIDER scenes, scored as CMU+MIT is, on the faces that are like its own."""
    results = []
    for scene in scenes:
        boxes, scores = detector.find_faces(read_image(scene.path), AP_THRESHOLD, 20)
        counted = scene.clear & (sides(scene.boxes)[:, 1] >= 20)
        results.append(matched(scene, counted, boxes, scores, 0.3))
    return results


def with_a_face_percent(detector: Detector, scenes: Sequence[Scene]) -> float:
    found = (detector.find_faces(read_image(s.path), DEFAULT_THRESHOLD, None)[0] for s in scenes)
    return 100 * float(np.mean([len(boxes) > 0 for boxes in found]))


def matched(
    scene: Scene, counted: Floats, boxes: Floats, scores: Floats, min_iou: float
) -> SceneResult:
    kept, matches = match_detections(boxes, scores, scene.boxes, counted, min_iou)
    return SceneResult(scene, counted, boxes[kept], scores[kept], matches)


def ranked_hits(results: Sequence[SceneResult]) -> tuple[Floats, int]:
    """Whether each detection is a hit, best score first, and the number of faces to find."""
    scores = np.concatenate([result.scores for result in results])
    hits = np.concatenate([result.matches >= 0 for result in results])
    return hits[np.argsort(-scores, kind="stable")], sum(int(r.counted.sum()) for r in results)


def ap(results: Sequence[SceneResult]) -> float:
    return average_precision(*ranked_hits(results))


def precision_recall(results: Sequence[SceneResult]) -> list[list[float]]:
    """Rows of (recall, precision), at most CURVE_POINTS and a last one at precision 0."""
    hits, face_count = ranked_hits(results)
    precision = precision_at_hits(hits)
    recall = np.arange(1, len(precision) + 1) / max(face_count, 1)
    # The curve bends at its end, so the points crowd there.
    shares = 1 - np.linspace(1, 0, min(CURVE_POINTS, len(recall))) ** 2
    kept = np.unique((shares * (len(recall) - 1)).round().astype(int))
    return [*np.c_[recall, precision][kept].round(4).tolist(), [float(recall.max(initial=0)), 0]]


def detected_box(image: Image, points: Floats) -> Floats | None:
    """The detector's box for the labelled face, at default settings. Photos show others too."""
    boxes = np.reshape([face.box for face in detect(image)], (-1, 4))
    overlaps = iou(bounding(points)[None], boxes)[0]
    # A few points make a poor box, so a box around their centre also counts.
    holds = (np.abs(centres(boxes) - points.mean(axis=0)) < sides(boxes) / 2).all(axis=1)
    candidates = np.flatnonzero(holds | (overlaps >= 0.3))
    return boxes[candidates[overlaps[candidates].argmax()]] if len(candidates) else None


def photo_to_points(model: PointModel, faces: Sequence[LabelledFace]) -> list[FaceResult]:
    """Results with the detector's own boxes. A face that it misses has none."""
    results = []
    for face in faces:
        image = read_image(face.path)
        box = whole_box(image) if model.framing.whole_photo else detected_box(image, face.points)
        if box is not None:
            results.append(_result(model, face, image, box))
    return results


def on_known_boxes(model: PointModel, faces: Sequence[LabelledFace]) -> list[FaceResult]:
    return [_result(model, face, read_image(face.path), known_box(face)) for face in faces]


def known_box(face: LabelledFace) -> Floats:
    return bounding(face.points) if face.box is None else face.box


def _result(model: PointModel, face: LabelledFace, image: Image, box: Floats) -> FaceResult:
    [fit] = model.place(image, box[None])
    baseline = apply(np.linalg.inv(model.framing.around_box(box)), model.framing.mean_shape)
    return FaceResult(face, box, fit.points, baseline, fit.confidence)


# A face's error, given a result and the points to judge: the network's or the baseline's.
Measure = Callable[[FaceResult, Floats], float]


def eye_percent(result: FaceResult, points: Floats) -> float:
    return nme(points, result.face.points)


def pixels(result: FaceResult, points: Floats) -> float:
    """Over the points that have a label."""
    return float(np.nanmean(np.linalg.norm(points - result.face.points, axis=1)))


def box_percent(result: FaceResult, points: Floats) -> float:
    return 100 * pixels(result, points) / float(np.sqrt(areas(result.box)))


def source_pixels_a_coordinate(result: FaceResult, points: Floats) -> float:
    return float(np.abs(points - result.face.points).mean() / result.face.scale)


def beside_baseline(name: str, measure: Measure, results: Sequence[FaceResult]) -> dict[str, float]:
    if not results:
        return {}
    return {
        name: float(np.mean([measure(result, result.points) for result in results])),
        f"{name}_baseline": float(np.mean([measure(r, r.baseline) for r in results])),
    }


def scores_300w(
    model: PointModel, subsets: dict[str, list[LabelledFace]]
) -> tuple[dict[str, float], list[FaceResult]]:
    scores: dict[str, float] = {}
    every_result = []
    for subset, faces in subsets.items():
        results = photo_to_points(model, faces)
        scores |= beside_baseline(f"{subset}_nme", eye_percent, results)
        scores[f"{subset}_missed_percent"] = 100 * (1 - len(results) / len(faces))
        every_result += results
    scores |= beside_baseline("test_mae_px", source_pixels_a_coordinate, every_result)
    labelled, placed = (
        np.ravel([aspect_ratios(points) for points in own])
        for own in ([r.face.points for r in every_result], [r.points for r in every_result])
    )
    if (labelled < SHUT_EYE).any():
        scores["shut_eye_openness"] = float(np.median(placed[labelled < SHUT_EYE]))
    confidences = [result.confidence for result in every_result]
    if None not in confidences and len(set(confidences)) > 2:
        errors = [-eye_percent(result, result.points) for result in every_result]
        scores["confidence_rank_correlation"] = float(stats.spearmanr(confidences, errors)[0])
    return scores, every_result


def scores_aflw(prefix: str, model: PointModel, faces: Sequence[LabelledFace]) -> dict[str, float]:
    """The error is in percent of the labelled box's side. A missed face has failed."""
    errors, agreements = [], []
    for face in faces:
        image, known = read_image(face.path), ~np.isnan(face.points[:, 0])
        if (box := detected_box(image, face.points[known])) is not None:
            [fit] = model.place(image, box[None])
            errors.append(
                box_percent(FaceResult(face, known_box(face), fit.points, box), fit.points)
            )
            if fit.visibility is not None:
                agreements.append((fit.visibility > 0.5) == face.visible)
    failed = 1 - np.less_equal(errors, AFLW_FAILURE).sum() / len(faces)
    scores = {"error_percent": np.mean(errors), "failed_percent": 100 * failed}
    scores |= {"visibility_right_percent": 100 * np.mean(agreements)} if agreements else {}
    return {f"{prefix}_{name}": float(score) for name, score in scores.items()}


def scores_imm(
    model: PointModel, faces: list[LabelledFace]
) -> tuple[dict[str, float], list[FaceResult]]:
    results = photo_to_points(model, faces)
    scores = beside_baseline("test_error_px", pixels, results)
    for pose in IMM_POSES:
        posed = [result for result in results if imm_pose(result.face) == pose]
        scores |= beside_baseline(f"{pose}_error_px", pixels, posed)
    return scores | {"test_missed_percent": 100 * (1 - len(results) / len(faces))}, results
