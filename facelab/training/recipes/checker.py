"""The detector's checker: it learns from what the detector really proposes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.boxes import around, bounding, centres, iou, sides
from facelab.core.geometry import apply, corners, crop, similarity
from facelab.models.checkpoint import Network
from facelab.models.detection import cascade, checking, cnn
from facelab.models.detection.checking import CROP_SIDE, FACE_SIDE, MIDDLE
from facelab.training.data import augment, hard_faces
from facelab.training.data.datasets import Scene
from facelab.training.data.progress import prepared
from facelab.training.evaluation import figures
from facelab.training.networks.detection import CheckerNetwork
from facelab.training.recipe import Sample, Settings
from facelab.training.recipes.scenes import (
    DRAWN_SCORE,
    Folders,
    SceneRecipe,
    drawn_page,
    overlaps,
    quality_focal_loss,
)

DEFAULTS = Settings(out=Path("runs"), epochs=20, batch_size=128, rate=1e-3, validations=8)
CHANCES = {
    "drawing": 0.01, "steep_tilt": 0.12, "upside_down": 0.03, "selfie": 0.1, "cover": 0.08,
    "reprint": 0.05, "sketch": 0.015, "backlight": 0.08, "shadow": 0.08,
}  # fmt: skip
VIEWS, PET_VIEWS = 3, 8  # Of each scene, to search. Other views give other mistakes.
LEAST_SCORE, MOST_A_VIEW = 0.08, 14
SAME_FACE = 0.33  # The IoU from which a proposal stands for a labelled face.
LEAST_HEIGHT = 10  # A smaller face is a smudge, and would teach that smudges are faces.


@dataclass(frozen=True)
class Proposal:
    scene: Scene
    box: Floats


class CheckerRecipe(SceneRecipe):
    """A sample is a crop, its face's shift, size and worth, and whether it counts."""

    name = checking.CHECKPOINT
    augmentation = CHANCES

    def __init__(self, folders: Folders, settings: Settings) -> None:
        super().__init__(folders, settings)
        self.seed = settings.seed
        found = prepared("Finding proposals", self._proposals, list(enumerate(self.training)))
        self.training = [proposal for own in found for proposal in own]
        found = prepared(
            "Finding proposals to validate on", self._proposals, list(enumerate(self.validation))
        )
        self.validation = [own[n] for own in found for n in (0, -1) if own]

    def network(self, pretrained: bool) -> nn.Module:
        return CheckerNetwork(pretrained)

    def detector(self, network: Network) -> cascade.Cascade:
        return cascade.Cascade(cnn.load(), network)

    def sample(self, proposal: Proposal, rng: Generator) -> Sample:
        scene, box, worth = proposal.scene, proposal.box, 1.0
        if rng.random() < CHANCES["drawing"] and len((drawn := drawn_page(rng))[1].boxes):
            (image, scene), worth = drawn, DRAWN_SCORE
            box = scene.boxes[rng.integers(len(scene.boxes))]
        else:
            image = self.images.read(scene.path)
        steep = rng.random() < CHANCES["steep_tilt"]
        angle = rng.uniform(-1.1, 1.1) if steep else rng.normal(0, 0.1)
        if rng.random() < CHANCES["upside_down"]:  # The search for turned faces finds these.
            angle, worth = rng.uniform(1.5, 2 * np.pi - 1.5), 0
        place, scale = rng.normal(MIDDLE, 0.06 * FACE_SIDE), np.exp(rng.normal(0, 0.1))
        matrix = similarity((0, 0), place, scale, angle) @ augment.random_distortion(rng, 0.1)
        matrix = matrix @ similarity(MIDDLE, (0, 0)) @ checking.frame(box)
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
            counts = scene.valid[face] and sides(scene.boxes)[face, 1] >= LEAST_HEIGHT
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
        focal = quality_focal_loss(output[:, 0], overlap.detach() * worth)
        return ((4 * focal + torch.where(worth > 0, 1 - generalised, 0)) * counts).mean()

    def _proposals(self, numbered: tuple[int, Scene]) -> list[Proposal]:
        """The detector's, and the labelled faces, which it may have missed."""
        number, scene = numbered
        rng, image = np.random.default_rng([self.seed, number]), self.images.read(scene.path)
        proposer, found = cnn.load(), []
        for view in range(VIEWS if scene.decoys is None else PET_VIEWS):
            matrix, picture = _view(image, rng) if view else (np.eye(3), image)
            boxes, scores = cascade.proposals(proposer, picture, LEAST_SCORE)
            # The best, which are mostly faces, and a draw from the rest.
            kept = np.argsort(-scores * rng.uniform(0, 1, len(scores)) ** 2)[:MOST_A_VIEW]
            found.append(augment.move_boxes(np.linalg.inv(matrix), boxes[kept]))
        boxes = np.vstack([*found, rng.permutation(scene.boxes[scene.valid])[:MOST_A_VIEW]])
        inside = ((centres(boxes) > 0) & (centres(boxes) < size_of(image))).all(axis=1)
        return [
            Proposal(scene, box) for box in boxes[inside & (sides(boxes)[:, 1] >= LEAST_HEIGHT)]
        ]


def _view(image: Image, rng: Generator) -> tuple[Floats, Image]:
    scale = augment.log_uniform(rng, 0.55, max(1.2, 400 / max(size_of(image))))
    matrix = similarity((0, 0), (0, 0), scale, rng.normal(0, 0.2))
    matrix = matrix @ augment.random_distortion(rng, 0.1)
    extent = bounding(apply(matrix, corners(size_of(image))))
    matrix = similarity(extent[:2], (0, 0)) @ matrix
    width, height = np.ceil(sides(extent)).astype(int)
    return matrix, augment.recolour(crop(image, matrix, (width, height)), rng)


def _spoiled(picture: Image, scene: Image, height: float, rng: Generator) -> Image:
    """`height` is the proposal's in the scene. A small one is poor enough as it is."""
    large = height > 24
    if large and rng.random() < CHANCES["cover"]:
        picture = augment.occlude(picture, scene, rng)
    picture = augment.recolour(picture, rng)
    if large and (light := rng.random()) < CHANCES["backlight"] + CHANCES["shadow"]:
        darken = hard_faces.backlight if light < CHANCES["backlight"] else hard_faces.shadow
        picture = darken(picture, np.array(MIDDLE), 1.15 * FACE_SIDE, rng)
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
