"""The segmentation model: parts from CelebAMask-HQ, and whole people from model-labelled scenes."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.boxes import centres
from facelab.core.geometry import apply, crop, mixed, resize, resizing, similarity
from facelab.io.images import read_image
from facelab.models.checkpoint import Network
from facelab.models.segmentation import CHECKPOINT
from facelab.models.segmentation.views import PARTS, STRIDE, face_size, with_position
from facelab.training.data import augment, datasets, hard_faces, masked_people, person_labels
from facelab.training.data.labelled_faces import LONDON_CREDIT, london_folder
from facelab.training.data.masked_people import BODY, BODY_PARTS, UNKNOWN, MaskedPerson
from facelab.training.evaluation import mask_scores
from facelab.training.networks.backbones import MOBILENET
from facelab.training.networks.segmentation import SegmentationNetwork
from facelab.training.recipe import Evaluation, Recipe, Sample, Settings

DEFAULTS = Settings(
    out=Path("runs"), epochs=40, batch_size=16, rate=1.5e-3, validation=0.03, weight_decay=0.03
)
SIDE = 224
CELLS = (SIDE // STRIDE,) * 2
WIDE_REPEATS = 2  # There are far fewer wide shots than heads.
# Small parts would otherwise be left to their neighbours.
PART_WEIGHTS = {"eyes": 2, "brows": 2, "mouth": 3, "lips": 2, "glasses": 2, "ears": 1.5, "hat": 1.5}
CHANCES = {
    "new_background": 0.3, "new_background_wide": 0.4, "new_clothes": 0.3, "shade": 0.2,
    "recolour": 0.8,
}  # fmt: skip


class SegmentationRecipe(Recipe):
    """A sample is a picture with position channels, the person, their parts, and what counts."""

    name = CHECKPOINT
    any_size = True
    augmentation = CHANCES
    terms = "Non-commercial research only, inherited from the training data."

    def __init__(
        self, celebamask: Path, wider: Path, london: Path, sliding_window: Path, settings: Settings
    ) -> None:
        self.data_credit = [masked_people.CELEBAMASK_CREDIT, datasets.WIDER_CREDIT, LONDON_CREDIT]
        self.data_credit += [person_labels.TEACHER_CREDIT, datasets.FACELESS_CREDIT]
        self.data_credit += [MOBILENET.credit] if settings.pretrained else []
        smiling = datasets.images_in(london_folder(london, "smiling"), ".")
        scenes = datasets.detected_scenes(smiling) + datasets.wider(wider, "train")
        labelled = person_labels.label_people(
            scenes, settings.out / "person-labels", settings.bfloat16
        )
        (heads, held_heads), (self.wide, held_wide) = (
            datasets.split_off(people, settings.validation, settings.seed, lambda p: p.path.stem)
            for people in (
                masked_people.celebamask(celebamask, "train"),
                masked_people.wide_shots(labelled),
            )
        )
        self.training, self.validation = heads + WIDE_REPEATS * self.wide, held_heads + held_wide
        self.celebamask = celebamask
        faceless = [scene.path for scene in datasets.faceless_scenes(sliding_window)]
        self.backgrounds = [resize(read_image(path), (320, 320)) for path in faceless]
        self.files = [*(person.path for person in self.training), *faceless]

    def network(self, pretrained: bool) -> nn.Module:
        return SegmentationNetwork(pretrained)

    def sample(self, own: MaskedPerson, rng: Generator) -> Sample:
        matrix, size = _random_view(own, rng), (SIDE, SIDE)
        picture, person = crop(own.image, matrix, size), _warped(own.person, matrix, size)
        inside = _warped(np.full_like(own.person, 255), matrix, size)
        centre = apply(matrix, centres(own.box))
        face = face_size(own.box) * np.sqrt(abs(np.linalg.det(matrix)))
        if not own.wide and rng.random() < CHANCES["new_clothes"]:
            part = PARTS.index("clothes")
            clothes = _warped(cv2.inRange(own.parts, part, part), matrix, size)
            picture = mixed(picture, self._dyed(picture, rng), clothes)
        if rng.random() < CHANCES["new_background_wide" if own.wide else "new_background"]:
            behind = self._background(centre, face, rng)
            replaced = cv2.subtract(inside, person).astype(np.float32) / 255
            picture = cv2.blendLinear(behind, picture, replaced, 1 - replaced)
        if rng.random() < CHANCES["shade"]:
            picture = hard_faces.shade(picture, rng)
        if rng.random() < CHANCES["recolour"]:
            picture = augment.degrade(augment.recolour(picture, rng), rng, most_shrink=2.5)
        # A detector's box is never quite the labelled one.
        centre, face = centre + rng.normal(0, 0.04 * face, 2), face * np.exp(rng.normal(0, 0.07))
        cells = resizing(size, CELLS) @ matrix
        parts = cv2.warpAffine(
            own.parts, cells[:2], CELLS, flags=cv2.INTER_NEAREST, borderValue=UNKNOWN
        )
        counted = resize(inside, CELLS) == 255
        return with_position(picture, centre, face), resize(person, CELLS), parts, counted

    def draw(self, sample: Sample) -> Image:
        return mask_scores.outlined(sample[0][..., :3], cv2.resize(sample[1], (SIDE, SIDE)) > 127)

    def loss(self, network: nn.Module, batch: Sequence[Tensor]) -> Tensor:
        images, person, parts, counted = batch
        logits, wanted = network(images).float(), person / 255
        misses = functional.binary_cross_entropy_with_logits(logits[:, 0], wanted, reduction="none")
        said, wanted = logits[:, 0].sigmoid() * counted, wanted * counted
        overlap = (said * wanted).sum((1, 2))
        soft_iou = (overlap + 1) / ((said + wanted).sum((1, 2)) - overlap + 1)

        rows, parts = logits.permute(0, 2, 3, 1).flatten(0, 2), parts.flatten()
        at_known, at_body = (parts < BODY).nonzero()[:, 0], (parts == BODY).nonzero()[::4, 0]
        chosen = rows.index_select(0, torch.cat([at_known, at_body]))[:, 1:]
        known, body = chosen.split([len(at_known), len(at_body)])
        weights = torch.tensor([float(PART_WEIGHTS.get(p, 1)) for p in PARTS], device=rows.device)
        labels = parts[at_known].long()
        part_loss = functional.cross_entropy(known, labels, weights, reduction="sum")
        part_loss += (body.logsumexp(1) - body[:, BODY_PARTS].logsumexp(1)).sum()
        return (2 * (misses * counted).sum() + 2 * part_loss) / counted.sum() + 1 - soft_iou.mean()

    def validate(self, network: Network) -> dict[str, float]:
        return mask_scores.scores(network, self.validation, "validation")

    def test(self, network: Network) -> Evaluation:
        return mask_scores.evaluation(network, masked_people.celebamask(self.celebamask, "test"))

    def _dyed(self, picture: Image, rng: Generator) -> Image:
        """The picture in other colours, with a trace of another's pattern."""
        other = self.backgrounds[int(rng.integers(len(self.backgrounds)))][:SIDE, :SIDE]
        colours = np.eye(3)[rng.permutation(3)] * rng.uniform(0.3, 1.2)
        dyed = cv2.transform(picture, np.c_[colours, rng.uniform(0, 130) + rng.normal(0, 25, 3)])
        pattern = max(0, rng.uniform(-0.5, 0.5))
        return cv2.addWeighted(dyed, 1 - pattern, other, pattern, 0)

    def _background(self, centre: Floats, face: float, rng: Generator) -> Image:
        """A scene, out of focus or not, or a studio's wall. Often someone else stands in it."""
        scene = self.backgrounds[int(rng.integers(len(self.backgrounds)))]
        if rng.random() < 0.3:
            wall = rng.choice([250, rng.uniform(0, 255)]) + rng.normal(0, rng.choice([2, 30]), 3)
            levels = (wall + rng.normal(0, 8, (2, 2, 1))).clip(0, 255).astype(np.uint8)
            picture = cv2.resize(levels, (SIDE, SIDE))
        else:
            view = similarity(rng.uniform(0, 320, 2), (0, 0), augment.log_uniform(rng, 0.7, 5))
            picture = crop(scene, view, (SIDE, SIDE), cv2.BORDER_REFLECT)
        if self.wide and rng.random() < 0.35:
            other = self.wide[int(rng.integers(len(self.wide)))]
            place = centre + face * np.array([rng.choice([-1, 1]) * rng.uniform(1, 2.5), 0])
            scale = face / face_size(other.box) * rng.uniform(0.7, 1.15)
            matrix = similarity(centres(other.box), place + rng.normal(0, 0.4 * face, 2), scale)
            opacity = _warped(other.person, matrix, (SIDE, SIDE)).astype(np.float32) / 255
            shown = crop(other.image, matrix, (SIDE, SIDE))
            picture = cv2.blendLinear(shown, picture, opacity, 1 - opacity)
        return picture


def _random_view(own: MaskedPerson, rng: Generator) -> Floats:
    """From a close head to a whole figure. The view stays within the photo where it can."""
    face, photo = face_size(own.box), np.array(size_of(own.image))
    if own.wide:
        reach = augment.log_uniform(rng, 2.0, max(2.4, min(10, 1.05 * photo.max() / face))) * face
    else:
        reach = face * augment.log_uniform(
            rng, *((1.55, 2.2) if rng.random() < 0.9 else (2.2, 3.6))
        )
    slack = max(0.1 * face, reach / 2 - 0.9 * face)
    middle = centres(own.box) + slack * rng.uniform((-0.7, -0.3), (0.7, 1))
    room = np.maximum(photo - reach, 0) / 2 + 0.08 * reach
    if rng.random() < 0.75:
        middle = np.clip(middle, photo / 2 - room, photo / 2 + room)
    angle = rng.normal(0, 0.1 if rng.random() < 0.8 else 0.35)
    distortion = augment.random_distortion(rng, stretch=0.06)
    placed = similarity((0, 0), ((SIDE - 1) / 2,) * 2, SIDE / reach, angle)
    return placed @ distortion @ similarity(middle, (0, 0))


def _warped(mask: Image, matrix: Floats, size: tuple[int, int]) -> Image:
    return cv2.warpAffine(mask, matrix[:2], size)
