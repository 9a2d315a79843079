"""Faces that a model labels, for a quicker one to learn from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from facelab.core.arrays import Floats
from facelab.core.boxes import bounding, iou, sides
from facelab.core.geometry import apply, fit_similarity, follow
from facelab.io.files import replacing
from facelab.io.images import read_image
from facelab.models.keypoints.model import PointModel
from facelab.training.data.datasets import Scene
from facelab.training.data.labelled_faces import LabelledFace
from facelab.training.data.progress import prepared

LEAST_HEIGHT = 50  # px. Smaller faces hardly show their eyelids and lips.
MOST_ERROR = 0.02  # That the teacher expects, as a share of its crop's side.
MOST_A_SCENE = 4  # A crowd's faces are alike.
PROFILE_HIDDEN = (10, 22)  # From a turned head to a full profile, so many points are hidden.
MODEL_WEIGHT, HIDDEN_WEIGHT = 0.7, 0.15  # Of such a label, beside a person's.


def of_scenes(scenes: Sequence[Scene], teacher: PointModel, kept: Path) -> list[LabelledFace]:
    """The larger faces, where the teacher's points are sure and fill the box.

    The labels stay in the file `kept`, so that a resumed run has the same ones.
    """

    def rows(number: int) -> list[list[float]]:
        scene = scenes[number]
        boxes = scene.boxes[scene.valid & (sides(scene.boxes)[:, 1] >= LEAST_HEIGHT)][:MOST_A_SCENE]
        fits = teacher.place(read_image(scene.path), boxes, other_turns=False) if len(boxes) else []
        return [
            [number, *box, *fit.points.ravel()]
            for box, fit in zip(boxes, fits, strict=True)
            if iou(box[None], bounding(fit.points)[None]) > 0.5 and (fit.error or 0) <= MOST_ERROR
        ]

    if not kept.exists():
        labelled = prepared("Model-labelling photos", rows, range(len(scenes)))
        with replacing(kept) as scratch:
            np.save(scratch, [row for own in labelled for row in own])
    weights = np.full(len(teacher.template), MODEL_WEIGHT)
    return [
        LabelledFace(
            path := scenes[int(row[0])].path,
            row[5:].reshape(-1, 2),
            str(path),
            row[1:5],
            weights=weights,
        )
        for row in np.load(kept)
    ]


def completed(face: LabelledFace, teacher: PointModel) -> LabelledFace:
    """Fill in the points on the far side of the head, which have no label, from the teacher's."""
    known = ~np.isnan(face.points[:, 0])
    if known.all():
        return face
    [fit] = teacher.place(
        read_image(face.path), bounding(face.points[known])[None], other_turns=False
    )
    guess = apply(fit_similarity(fit.points[known], face.points[known]), fit.points)
    points = np.where(known[:, None], face.points, follow(guess, guess[known], face.points[known]))
    # The teacher knows few profiles, and would hang the far half of one in the air.
    share = np.interp((~known).sum(), PROFILE_HIDDEN, (0, 1))
    points += share * (_within_hull(points, points[known]) - points)
    return replace(face, points=points, weights=np.where(known, 1, HIDDEN_WEIGHT))


def _within_hull(points: Floats, others: Floats) -> Floats:
    """Each point, or else the nearest place on the convex hull of `others`."""
    hull = cv2.convexHull(others.astype(np.float32))[:, 0]
    edge = np.linspace(hull, np.roll(hull, -1, axis=0), 30).reshape(-1, 2)
    nearest = edge[np.linalg.norm(points[:, None] - edge, axis=2).argmin(axis=1)]
    inside = [cv2.pointPolygonTest(hull, point, False) >= 0 for point in points.tolist()]
    return np.where(np.array(inside)[:, None], points, nearest)
