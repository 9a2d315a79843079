"""Faces that a model labels, for a smaller one to learn from."""

from pathlib import Path

from facelab.core.boxes import bounding, iou, sides
from facelab.io.images import read_image
from facelab.models.keypoints.model import PointModel
from facelab.training.data import datasets
from facelab.training.data.labelled_faces import LabelledFace

LEAST_HEIGHT = 50  # px. Smaller faces hardly show their eyelids and lips.
LEAST_CONFIDENCE = 0.3
MOST_A_SCENE = 4  # A crowd's faces are alike.


def of_wider(root: Path, teacher: PointModel) -> list[LabelledFace]:
    """WIDER's larger training faces, where the teacher's points are sure and fill the true box."""
    faces = []
    for scene in datasets.wider(root, "train"):
        boxes = scene.boxes[scene.valid & (sides(scene.boxes)[:, 1] >= LEAST_HEIGHT)][:MOST_A_SCENE]
        fits = teacher.place(read_image(scene.path), boxes) if len(boxes) else []
        for box, fit in zip(boxes, fits, strict=True):
            fills = iou(box[None], bounding(fit.points)[None])[0, 0] > 0.5
            if fills and (fit.confidence or 0) >= LEAST_CONFIDENCE:
                faces.append(LabelledFace(scene.path, fit.points, str(scene.path), box))
    return faces
