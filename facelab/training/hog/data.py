"""The sliding window's data. WIDER is optional, since the course never uses it."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from facelab.core.arrays import Image, size_of
from facelab.core.geometry import resize
from facelab.io.images import read_image, write_image
from facelab.models.detection.hog import WINDOW
from facelab.training.data import datasets
from facelab.training.data.datasets import Scene
from facelab.training.hog import windows

FACE_BOX = np.array([6.0, 1.0, 30.0, 32.0])  # In the window. A fit to WIDER's boxes replaces it.
PASTED_CELL = 3 * WINDOW  # A scene gets at most one face in each square of this side.


class HogData:
    """The split is the same for every run, so that their validation scores compare."""

    def __init__(self, sliding_window: Path, wider: Path | None, out: Path) -> None:
        paths = datasets.images_in(sliding_window, "caltech_faces/Caltech_CropFaces")
        faces, held_out = windows.face_windows(paths), np.arange(len(paths)) % 20 == 0
        self.faces, self.validation_faces = faces[~held_out], faces[held_out]
        self.faceless, self.cmu_mit = (
            datasets.faceless_scenes(sliding_window),
            datasets.cmu_mit(sliding_window),
        )
        self.credit = [datasets.CALTECH_CREDIT, datasets.FACELESS_CREDIT]
        self.scenes, self.wider_test = list[Scene](), list[Scene]()
        if wider:
            self.scenes, self.validation = _split(datasets.wider(wider, "train"))
            self.wider_test = datasets.wider(wider, "test")
            self.credit.append(datasets.WIDER_CREDIT)
        else:
            self.faceless, held = _split(self.faceless)
            self.validation = _with_faces(held, self.validation_faces, out / "validation-scenes")
        self.files = [path for path, held in zip(paths, held_out, strict=True) if not held]
        self.files += [scene.path for scene in (*self.faceless, *self.scenes)]
        self.folders = [sliding_window, *filter(None, [wider])]


def _split(scenes: Sequence[Scene]) -> tuple[list[Scene], list[Scene]]:
    return datasets.split_off(scenes, 0.1, 0, lambda scene: scene.path.name)


def _with_faces(scenes: Sequence[Scene], faces: Image, folder: Path) -> list[Scene]:
    """Held-out faces, pasted into held-out scenes at up to twice their size."""
    rng, made = np.random.default_rng(0), []
    for scene, own in zip(scenes, np.array_split(faces, len(scenes)), strict=True):
        grey, boxes = cv2.cvtColor(read_image(scene.path), cv2.COLOR_RGB2GRAY), []
        cells = rng.permutation([*np.ndindex(*np.floor_divide(size_of(grey), PASTED_CELL))])
        for face, cell in zip(own, cells, strict=False):
            side = int(rng.integers(WINDOW, 2 * WINDOW))
            x, y = cell * PASTED_CELL + rng.integers(PASTED_CELL - side, size=2)
            grey[y : y + side, x : x + side] = resize(face, (side, side))
            boxes.append(FACE_BOX * side / WINDOW + (x, y, x, y))
        write_image(path := folder / f"{scene.path.stem}.png", grey)
        made.append(datasets.plain_scene(path, boxes))
    return made
