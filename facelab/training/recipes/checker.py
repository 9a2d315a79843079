"""The detector's checker: it learns from the candidates that the detector really finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.boxes import areas, around, bounding, centres, iou, sides
from facelab.core.geometry import apply, corners, crop, similarity
from facelab.models.checkpoint import Network
from facelab.models.detection import checking, cnn, proposer
from facelab.models.detection.checking import CROP_SIDE, FACE_SIDE
from facelab.training.data import augment, hard_faces
from facelab.training.data.datasets import Scene
from facelab.training.data.progress import prepared
from facelab.training.evaluation import figures
from facelab.training.networks.backbones import MOBILENET
from facelab.training.networks.detection import CheckerNetwork
from facelab.training.recipe import Sample, Settings
from facelab.training.recipes.detector import DRAWN_SCORE, SceneRecipe, drawn_page, overlaps

DEFAULTS = Settings(out=Path("runs"), epochs=20, batch_size=128, rate=1.5e-3, validations=8)
CHANCES = {
    "drawing": 0.01, "steep_tilt": 0.15, "upside_down": 0.03, "selfie": 0.1, "cover": 0.08,
    "reprint": 0.06, "sketch": 0.02, "backlight": 0.08, "shadow": 0.08,
}  # fmt: skip
VIEWS, PET_VIEWS = 3, 10  # Of each scene, to search. Other views give other mistakes.
LEAST_SCORE, MOST_A_VIEW = 0.04, 24
PET_REPEATS = 2
SAME_FACE = 0.33  # The IoU from which a candidate stands for a labelled face.
_MIDDLE = ((CROP_SIDE - 1) / 2,) * 2


@dataclass(frozen=True)
class Candidate:
    scene: Scene
    box: Floats


class CheckerRecipe(SceneRecipe):
    """A sample is a crop, its face's shift, size and worth, and whether it counts."""

    name = checking.CHECKPOINT
    augmentation = CHANCES

    def __init__(
        self, wider: Path, sliding_window: Path, settings: Settings, pets: Path | None = None
    ) -> None:
        super().__init__(wider, sliding_window, settings, pets)
        self.data_credit += [MOBILENET.credit] if settings.pretrained else []
        self.seed = settings.seed
        found = prepared("Finding candidates", self._candidates, list(enumerate(self.training)))
        self.training = [candidate for own in found for candidate in own]
        found = prepared("Finding more", self._candidates, list(enumerate(self.validation)))
        self.validation = [own[n] for own in found for n in (0, -1) if own]

    def network(self, pretrained: bool) -> nn.Module:
        return CheckerNetwork(pretrained)

    def detector(self, network: Network) -> cnn.CnnDetector:
        return replace(proposer(), checker=network)

    def sample(self, candidate: Candidate, rng: Generator) -> Sample:
        scene, box, worth = candidate.scene, candidate.box, 1.0
        if rng.random() < CHANCES["drawing"] and len((drawn := drawn_page(rng))[1].boxes):
            (image, scene), worth = drawn, DRAWN_SCORE
            box = scene.boxes[rng.integers(len(scene.boxes))]
        else:
            image = self.images.read(scene.path)
        steep = rng.random() < CHANCES["steep_tilt"]
        angle = rng.uniform(-1.1, 1.1) if steep else rng.normal(0, 0.1)
        if rng.random() < CHANCES["upside_down"]:  # The search for turned faces finds these.
            angle, worth = rng.uniform(1.75, 2 * np.pi - 1.75), 0
        place, scale = rng.normal(_MIDDLE, 0.06 * FACE_SIDE), np.exp(rng.normal(0, 0.1))
        matrix = similarity((0, 0), place, scale, angle) @ augment.random_distortion(rng, 0.1)
        matrix = matrix @ similarity(_MIDDLE, (0, 0)) @ checking.frame(box)
        picture = _spoiled(crop(image, matrix, (CROP_SIDE, CROP_SIDE)), image, sides(box)[1], rng)

        target, counts = np.array([0, 0, 1, 1, 0], np.float32), True
        if (shared := iou(box[None], scene.boxes)[0]).max(initial=0) >= SAME_FACE:
            face = shared.argmax()
            moved = augment.move_boxes(matrix, scene.boxes[face])
            target[:] = (
                *(centres(moved) - CROP_SIDE / 2) / FACE_SIDE,
                *sides(moved) / FACE_SIDE,
                worth,
            )
            counts = scene.valid[face]
        return picture, target, np.array(counts)

    def draw(self, sample: Sample) -> Image:
        picture, target, _ = sample
        faces = target[None][target[None, 4] > 0] * FACE_SIDE
        boxes = around(CROP_SIDE / 2 + faces[:, :2], faces[:, 2:4])
        return figures.with_boxes(picture, figures.FACE_SIDE, (boxes, figures.GREEN))

    def loss(self, network: nn.Module, batch: Sequence[Tensor]) -> Tensor:
        """The detector's, so that the two scores mean the same."""
        crops, target, counts = batch
        output, worth = network(crops), target[:, 4]
        overlap, generalised = overlaps(output[:, 1:3], output[:, 3:].clamp(max=2).exp(), target)
        logits, quality = output[:, 0], overlap.detach() * worth
        focal = functional.binary_cross_entropy_with_logits(logits, quality, reduction="none")
        focal = focal * (logits.sigmoid() - quality).square()
        return ((4 * focal + torch.where(worth > 0, 1 - generalised, 0)) * counts).mean()

    def _candidates(self, numbered: tuple[int, Scene]) -> list[Candidate]:
        number, scene = numbered
        rng, image = np.random.default_rng([self.seed, number]), self.images.read(scene.path)
        detector, found = proposer(), []
        is_pet = scene.decoys is not None
        for view in range(PET_VIEWS if is_pet else VIEWS):
            matrix, picture = _view(image, rng) if view else (np.eye(3), image)
            boxes, scores = detector.find_faces(picture, LEAST_SCORE)
            # The best, which are mostly faces, and a draw from the rest.
            kept = np.argsort(-scores * rng.uniform(0, 1, len(scores)) ** 2)[:MOST_A_VIEW]
            found.append(augment.move_boxes(np.linalg.inv(matrix), boxes[kept]))
        boxes = np.vstack(PET_REPEATS * [*found, np.asarray(scene.decoys)] if is_pet else found)
        inside = ((centres(boxes) > 0) & (centres(boxes) < size_of(image))).all(axis=1)
        return [Candidate(scene, box) for box in boxes[inside & (areas(boxes) >= 36)]]


def _view(image: Image, rng: Generator) -> tuple[Floats, Image]:
    scale = augment.log_uniform(rng, 0.4, max(1, 400 / max(size_of(image))))
    matrix = similarity((0, 0), (0, 0), scale, rng.normal(0, 0.2))
    matrix = matrix @ augment.random_distortion(rng, 0.1)
    extent = bounding(apply(matrix, corners(size_of(image))))
    matrix = similarity(extent[:2], (0, 0)) @ matrix
    width, height = np.ceil(sides(extent)).astype(int)
    return matrix, augment.recolour(crop(image, matrix, (width, height)), rng)


def _spoiled(picture: Image, scene: Image, height: float, rng: Generator) -> Image:
    """`height` is the candidate's in the scene. A small one is poor enough as it is."""
    large = height > 24
    if large and rng.random() < CHANCES["cover"]:
        picture = augment.occlude(picture, scene, rng)
    picture = augment.recolour(picture, rng)
    if large and (light := rng.random()) < CHANCES["backlight"] + CHANCES["shadow"]:
        darken = hard_faces.backlight if light < CHANCES["backlight"] else hard_faces.shadow
        picture = darken(picture, np.array(_MIDDLE), 1.15 * FACE_SIDE, rng)
    elif large and rng.random() < CHANCES["reprint"]:
        picture = augment.reprint(picture, rng)
    elif large and rng.random() < CHANCES["sketch"]:
        picture = augment.sketch(picture, rng)
    elif large:
        picture = augment.degrade(picture, rng, most_shrink=2.5)
    if large and rng.random() < CHANCES["selfie"]:
        for _ in range(rng.integers(1, 7)):
            picture = augment.cut_off(picture, rng, most=0.3)
    return picture
