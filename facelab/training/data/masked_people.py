"""People with masks: CelebAMask-HQ's heads with their parts, and model-labelled wide shots."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.boxes import centres
from facelab.core.errors import InputError
from facelab.core.geometry import apply, resizing, shrunk
from facelab.io.images import opened, read_image
from facelab.models.detection import detect
from facelab.models.segmentation.views import PARTS, face_size
from facelab.training.data.datasets import images_in
from facelab.training.data.person_labels import LabelledPerson
from facelab.training.data.progress import prepared

CELEBAMASK_CREDIT = "CelebAMask-HQ: Lee, Liu, Wu and Luo (2020). Non-commercial research"
# Labels beside the parts' indices: a part that isn't known, and any part but the face's.
UNKNOWN, BODY = 255, 254
BODY_PARTS = [PARTS.index(part) for part in ("hair", "hat", "jewellery", "neck", "clothes")]
HEAD_SIDE, WIDE_SIDE = 256, 640  # Pictures are kept in memory, at most this large.
ORIGINAL_TEST_EVERY = 10
FACE_REACH, HAIR_REACH = 0.85, 1.7  # In face sizes. Beyond both, a person counts as clothes.
# CelebAMask-HQ's ids from 1: its name for each, and ours.
_IDS = {
    "skin": "skin", "nose": "nose", "eye_g": "glasses", "l_eye": "eyes", "r_eye": "eyes",
    "l_brow": "brows", "r_brow": "brows", "l_ear": "ears", "r_ear": "ears", "mouth": "mouth",
    "u_lip": "lips", "l_lip": "lips", "hair": "hair", "hat": "hat", "ear_r": "jewellery",
    "neck_l": "jewellery", "neck": "neck", "cloth": "clothes",
}  # fmt: skip
_PART_OF_ID = np.array([UNKNOWN, *map(PARTS.index, _IDS.values())], np.uint8)


@dataclass(frozen=True)
class MaskedPerson:
    path: Path
    image: Image
    person: Image  # (H, W), from 0 to 255
    parts: Image  # (H, W)
    box: Floats  # The face's.
    wide: bool


def celebamask(root: Path, split: str) -> list[MaskedPerson]:
    def head(photo: Path) -> MaskedPerson:
        is_original = photo.parent.name == "CelebA-HQ-img"
        return _head(
            photo, _joined_ids(root, photo) if is_original else _ids(photo.with_suffix(".png"))
        )

    return prepared("Reading heads", head, celebamask_photos(root, split))


def celebamask_photos(root: Path, split: str) -> list[Path]:
    """Its "train" or "test". Of the original download, every tenth photo is kept for the test."""
    if (root / "CelebA-HQ-img").is_dir():
        every = images_in(root, "CelebA-HQ-img")
        return [p for p in every if (int(p.stem) % ORIGINAL_TEST_EVERY == 0) == (split == "test")]
    return [path for path in images_in(root, split) if path.suffix != ".png"]


def wide_shots(people: Sequence[LabelledPerson]) -> list[MaskedPerson]:
    return prepared("Reading wide shots", _wide_shot, people)


def _ids(path: Path) -> Image:
    with opened(path) as picture:
        ids = np.array(picture if picture.mode == "P" else picture.convert("L"))
    if ids.max() > len(_IDS):
        raise InputError(f"{path}: part ids run from 0 to {len(_IDS)}, not to {ids.max()}")
    return ids


def _joined_ids(root: Path, photo: Path) -> Image:
    """The original has a file for each part, and a later part covers an earlier one."""
    number, ids = int(photo.stem), np.zeros((HEAD_SIDE, HEAD_SIDE), np.uint8)
    for part_id, part in enumerate(_IDS, 1):
        path = root / "CelebAMask-HQ-mask-anno" / str(number // 2000) / f"{number:05}_{part}.png"
        if path.exists():
            ids[shrunk(read_image(path), HEAD_SIDE)[..., 0] > 127] = part_id
    return ids


def _head(photo: Path, ids: Image) -> MaskedPerson:
    image = shrunk(read_image(photo), HEAD_SIDE)
    ids = np.asarray(
        cv2.resize(ids, size_of(image), interpolation=cv2.INTER_NEAREST_EXACT), np.uint8
    )
    usual = np.tile(size_of(image), 2) * (0.28, 0.25, 0.72, 0.85)  # The set's faces are aligned.
    boxes = [np.array(face.box) for face in detect(image, min_face=HEAD_SIDE / 4, turned=False)]
    box = min(boxes, key=lambda box: np.abs(box - usual).sum(), default=usual)
    person = (ids > 0).astype(np.uint8) * 255
    return MaskedPerson(photo, image, person, _PART_OF_ID[ids], box, wide=False)


def _wide_shot(labelled: LabelledPerson) -> MaskedPerson:
    whole = read_image(labelled.photo)
    image, person = shrunk(whole, WIDE_SIDE), shrunk(read_image(labelled.mask), WIDE_SIDE)[..., 0]
    box = apply(resizing(size_of(whole), size_of(image)), labelled.box.reshape(2, 2)).ravel()
    parts, centre = (
        np.full(person.shape, PARTS.index("clothes"), np.uint8),
        centres(box).astype(int),
    )
    for reach, label in ((HAIR_REACH, BODY), (FACE_REACH, UNKNOWN)):
        cv2.circle(parts, centre.tolist(), round(reach * face_size(box)), label, -1)
    parts[person <= 127] = UNKNOWN
    return MaskedPerson(labelled.photo, image, person.copy(), parts, box, wide=True)
