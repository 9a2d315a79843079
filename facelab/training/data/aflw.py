"""AFLW's faces: profiles and covered points from MERL-RAV, and head poses from AFLW2000-3D."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import io

from facelab.core.arrays import Floats
from facelab.core.boxes import SAME_FACE_IOU, bounding, iou
from facelab.core.errors import InputError
from facelab.core.template import IBUG68
from facelab.io.files import read_text
from facelab.io.points import read_points
from facelab.training.data.datasets import Scene, detected_scenes, split_off
from facelab.training.data.labelled_faces import LabelledFace

CREDIT = (
    "AFLW: Köstinger et al. (2011); poses by Zhu et al. (2016); points by Kumar et al. "
    "(MERL-RAV, 2020). Non-commercial research"
)
ORIGINAL_TEST_EVERY = 6
TURNED_HIDDEN = 6  # So many points are on the far side.
FOREHEAD = 0.38  # How far WIDER's boxes reach above the brows, in distances from there to the chin.


@dataclass(frozen=True)
class PosedFace:
    path: Path
    box: Floats
    angles: Floats  # Pitch, yaw and roll in degrees.


def faces(root: Path, split: str) -> list[LabelledFace]:
    """The "train" or "test" faces. A point on the far side of the head is NaN."""
    if not (root / "labels.csv").exists():
        return _merl_rav(root, split)
    found = []
    for row in _rows(root, split):
        cells = [[row[f"{name}_{n}"] or "nan" for name in ("x", "y", "seen")] for n in range(68)]
        table, path = np.array(cells, float), root / row["image"]
        found.append(
            LabelledFace(path, table[:, :2], path.stem, _box(row), visible=table[:, 2] == 2)
        )
    return found


def split(
    root: Path, validation: float, seed: int
) -> tuple[list[LabelledFace], list[LabelledFace]]:
    """Training and validation faces. The set is small, so twice the share is held out."""
    return split_off(faces(root, "train"), 2 * validation, seed, lambda face: face.group)


def turned_scenes(labelled: Sequence[LabelledFace]) -> list[Scene]:
    """Heads that are turned far, boxed as in WIDER. Others in their photos count as invalid."""
    turned = [face for face in labelled if np.isnan(face.points[:, 0]).sum() >= TURNED_HIDDEN]
    scenes = []
    for face, found in zip(turned, detected_scenes([f.path for f in turned]), strict=True):
        brows = np.nanmean(face.points[17:27], axis=0)
        points = np.vstack([face.points, brows + FOREHEAD * (brows - face.points[8])])
        box = bounding(points[~np.isnan(points[:, 0])])
        [overlaps] = iou(box[None], found.boxes)
        others = found.boxes[overlaps < SAME_FACE_IOU]
        boxes = np.vstack([box, others])
        valid = np.arange(len(boxes)) == 0
        scenes.append(Scene(face.path, boxes, valid, valid))
    return scenes


def poses(root: Path, split: str) -> list[PosedFace]:
    if (root / "labels.csv").exists():
        return [
            PosedFace(
                root / r["image"], _box(r), np.array([r["pitch"], r["yaw"], r["roll"]], float)
            )
            for r in _rows(root, split)
        ]
    found = []
    for path in root.glob("AFLW2000/*.mat"):
        if _split_of(path.stem) == split:
            fit = io.loadmat(path)
            box, angles = bounding(fit["pt3d_68"][:2].T), np.degrees(fit["Pose_Para"][0, :3])
            found.append(PosedFace(path.with_suffix(".jpg"), box, angles))
    if not found:
        raise InputError(f"{root}: expected labels.csv, or the folder AFLW2000")
    return sorted(found, key=lambda face: face.path)


def _rows(root: Path, split: str) -> list[dict[str, str]]:
    rows = csv.DictReader(read_text(root / "labels.csv").splitlines())
    if not {"image", "split", "pitch", "left", "seen_67"} <= {*(rows.fieldnames or ())}:
        raise InputError(f"{root / 'labels.csv'}: these aren't AFLW's columns")
    return [row for row in rows if row["split"] == split]


def _box(row: dict[str, str]) -> Floats:
    return np.array([row[edge] for edge in ("left", "top", "right", "bottom")], float)


def _split_of(name: str) -> str:
    """By the photo's number, so that the points and the poses keep the same photos back."""
    number = int(name.removeprefix("image").partition("_")[0])
    return "train" if number % ORIGINAL_TEST_EVERY else "test"


def _merl_rav(root: Path, split: str) -> list[LabelledFace]:
    """Its files give a covered point as (-x, -y), and one on the far side as (-1, -1)."""
    photos, found = {path.stem: path for path in root.glob("**/flickr/*/*")}, []
    for label in sorted(root.glob("**/merl_rav_labels/**/*.pts")):
        name = label.stem.partition("_")[0]
        if name in photos and _split_of(name) == split:
            stored = read_points(label).reshape(len(IBUG68), 2) + 1
            points = np.where((stored == -1).all(1, keepdims=True), np.nan, np.abs(stored) - 1)
            box = bounding(points[~np.isnan(points[:, 0])])
            found.append(LabelledFace(photos[name], points, name, box, visible=stored[:, 0] >= 0))
    if not found:
        raise InputError(f"{root}: expected labels.csv, or the folders flickr and merl_rav_labels")
    return found
