"""The data sets of scenes, read from their original downloads or from reduced copies."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from facelab.core.arrays import Floats
from facelab.core.errors import FacelabError, InputError
from facelab.io.files import read_text
from facelab.io.images import READABLE_SUFFIXES, read_image
from facelab.models.detection import cascade, cnn, detect
from facelab.ops.batches import attempts
from facelab.training.data.progress import prepared

DETECTOR_TERMS = "Non-commercial research only, inherited from the training data."
CALTECH_CREDIT = "Caltech Web Faces: Fink. No licence stated"
WIDER_CREDIT = "WIDER FACE: Yang, Luo, Loy and Tang (2016). CC BY-NC-ND 4.0"
FACELESS_CREDIT = "Scenes without faces: collected by James Hays for Brown CS143. No licence stated"
PETS_CREDIT = "Cats and dogs: Asirra (Elson et al., 2007). Treated as research only"
MOST_PETS, DECOY_SCORE = 2000, 0.1


@dataclass(frozen=True)
class Scene:
    path: Path
    boxes: Floats  # (N, 4)
    valid: NDArray[np.bool_]  # (N,)
    clear: NDArray[np.bool_]  # (N,): valid, and neither turned away, covered nor very blurred
    decoys: Floats | None = None  # (M, 4): things that look like faces


def wider(root: Path, split: str) -> list[Scene]:
    """WIDER FACE's "train" or "test". The original's test labels aren't public: its val serves."""
    labels, images = root / f"{split}_bbx_gt.txt", root / split
    if (root / "wider_face_split").is_dir():
        part = "val" if split == "test" else split
        labels = root / "wider_face_split" / f"wider_face_{part}_bbx_gt.txt"
        images = root / f"WIDER_{part}" / "images"
    rows: dict[str, list[Floats]] = {}
    counts: dict[str, Floats] = {}
    name = ""
    for line in _lines(labels):
        if Path(line).suffix.lower() in READABLE_SUFFIXES:
            name = line
            rows[name] = []
        elif not name:
            raise InputError(f"{labels}: expected an image's name first, not {line!r}")
        elif name not in counts:
            counts[name] = _numbers(labels, line, 1)
        elif counts[name] > 0:  # The original follows a count of 0 with a row of zeros.
            rows[name].append(_numbers(labels, line, 10))
    scenes = []
    for name, faces in rows.items():
        if counts.get(name) != len(faces):
            raise InputError(f"{labels}: the count for {name} disagrees with its {len(faces)} rows")
        table = np.reshape(faces, (-1, 10))
        boxes = np.hstack([table[:, :2], table[:, :2] + table[:, 2:4]])
        clear = (table[:, 7:] == 0).all(axis=1) & (table[:, 4] < 2)
        scenes.append(Scene(images / name, boxes, table[:, 7] == 0, clear))
    return scenes


def cmu_mit(root: Path) -> list[Scene]:
    """The CMU+MIT test scenes of the sliding-window collection."""
    labels = root / "test_scenes" / "ground_truth_bboxes.txt"
    boxes = defaultdict(list)
    for line in _lines(labels):
        name = line.split()[0]
        boxes[name].append(_numbers(labels, line.removeprefix(name), 4))
    scenes = [
        plain_scene(path, boxes.pop(path.name, []))
        for path in images_in(root, "test_scenes/test_jpg")
    ]
    if boxes:
        raise InputError(f"{labels}: there is no scene {next(iter(boxes))!r}")
    return scenes


def faceless_scenes(root: Path) -> list[Scene]:
    """The sliding-window collection's training scenes without faces."""
    paths = images_in(root, "train_non_face_scenes")
    return [plain_scene(path, []) for path in paths]


def split_off[Item](
    items: Sequence[Item], fraction: float, seed: int, group: Callable[[Item], str]
) -> tuple[list[Item], list[Item]]:
    """Training and validation items, with each group wholly on one side."""
    groups = sorted({group(item) for item in items})
    count = int(np.ceil(fraction * len(groups)))
    held = set(np.random.default_rng(seed).permutation(groups)[:count])
    return (
        [item for item in items if group(item) not in held],
        [item for item in items if group(item) in held],
    )


def images_in(root: Path, folder: str) -> list[Path]:
    paths = sorted(p for p in root.glob(f"{folder}/[!.]*") if p.suffix.lower() in READABLE_SUFFIXES)
    if not paths:
        raise InputError(f"{root / folder}: no images there")
    return paths


def plain_scene(path: Path, boxes: list[Floats]) -> Scene:
    every = np.ones(len(boxes), bool)
    return Scene(path, np.reshape(boxes, (-1, 4)), every, every)


def _lines(path: Path) -> list[str]:
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path}: there are no labels in it")
    return [line.strip() for line in text.splitlines() if line.strip()]


def _numbers(path: Path, line: str, count: int) -> Floats:
    try:
        return np.array(line.split(), dtype=np.float64).reshape(count)
    except ValueError as error:
        raise InputError(f"{path}: expected {count} numbers, not {line!r}") from error


def detected_scenes(photos: Sequence[Path]) -> list[Scene]:
    """Photos without labels, with the boxes that the detector gives them."""

    def scene(path: Path) -> Scene:
        return plain_scene(path, [np.array(f.box) for f in detect(path, turned=False)])

    return prepared("Finding faces in photos", scene, photos)


def pet_photos(root: Path) -> list[Path]:
    """Microsoft's download has a few damaged files, which are left out."""
    folder = next((f for f in ("PetImages/*", "train") if any(root.glob(f))), ".")
    photos = images_in(root, folder)
    tried = attempts(read_image, photos[:: 1 + len(photos) // MOST_PETS])
    return [path for path, result in tried if not isinstance(result, FacelabError)]


def pets(root: Path) -> list[Scene]:
    """Cats and dogs. Whatever the detector proposes as a face in them is a decoy."""

    def scene(path: Path) -> Scene:
        decoys, _ = cascade.proposals(cnn.load(), read_image(path), DECOY_SCORE)
        return replace(plain_scene(path, []), decoys=decoys)

    return prepared("Finding decoys among pets", scene, pet_photos(root))
