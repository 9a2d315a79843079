"""The "fast" 68-point model: heat maps with offsets, trained for both of its passes."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from facelab import checkpoint
from facelab.arrays import Floats, Image
from facelab.checkpoint import Network
from facelab.detection import cnn
from facelab.geometry import apply, crop, similarity
from facelab.io.images import read_image
from facelab.keypoints import heatmap
from facelab.keypoints.framing import CROP_CENTRE, CROP_SIDE, CROP_SIZE, frame_points
from facelab.training import augment, datasets, scoring
from facelab.training.datasets import LabelledFace
from facelab.training.networks import BACKBONE_CREDIT, LandmarkNetwork
from facelab.training.recipe import Recipe, Settings

DEFAULTS = Settings(out=Path("runs"), epochs=300, batch_size=32, rate=2e-3)
FIRST_PASS_SHARE = 0.3
HEAT_SIGMA = 5.0  # crop pixels


class LandmarkRecipe(Recipe):
    name = heatmap.CHECKPOINT
    data_credit: ClassVar = [
        "300-W: Sagonas, Tzimiropoulos, Zafeiriou and Pantic (iBUG). Research only",
        BACKBONE_CREDIT,
    ]
    terms = "Research only: the authors of 300-W extend its terms to models trained on it."

    def __init__(self, data: Path, settings: Settings) -> None:
        faces, self.validation = datasets.split_off(
            datasets.faces_300w(data, "train"),
            settings.validation,
            settings.seed,
            lambda f: f.photo,
        )
        self.training = [_cut_out(face) for face in faces]
        self.tests = {name: datasets.faces_300w(data, name) for name in ("common", "challenging")}

    def network(self, pretrained: bool) -> nn.Module:
        return LandmarkNetwork(pretrained)

    def sample(self, index: int, rng: Generator) -> tuple[Image, Floats]:
        image, points = self.training[index]
        distortion = augment.random_distortion(rng, stretch=0.1, shear=0.08)
        aligned = frame_points(augment.move_points(distortion, points)) @ distortion
        if rng.random() < FIRST_PASS_SHARE:  # A detector's box is loose, high, and never turned.
            shift = rng.normal((0, 0.03), 0.06)
            scale, angle = augment.log_uniform(rng, 0.65, 1.2), rng.normal(0, 0.6)
        else:
            shift = rng.normal(0, 0.025, 2)
            scale, angle = np.exp(rng.normal(0, 0.06)), rng.normal(0, 0.12)
        jitter = similarity(CROP_CENTRE - shift * CROP_SIDE, CROP_CENTRE, scale, angle)
        picture, points = augment.crop_face(image, points, jitter @ aligned, CROP_SIZE)
        if rng.random() < 0.4:
            other, _ = self.training[int(rng.integers(len(self.training)))]
            picture = augment.occlude(picture, other, rng)
        picture = augment.degrade(augment.recolour(picture, rng), rng, most_shrink=4.5)
        for _ in range(rng.choice(4, p=[0.75, 0.17, 0.05, 0.03])):
            picture = augment.cut_off(picture, rng, most=0.5 if rng.random() < 0.5 else 0.25)
        return picture, points.astype(np.float32)

    def loss(self, network: LandmarkNetwork, batch: Sequence[Tensor]) -> Tensor:
        """The distance to each label, and a term that keeps each heat map near its point."""
        images, labels = batch
        points, logits = network.read(images)
        distance = ((points - labels).square().sum(-1) + 0.04).sqrt()
        # The Gaussian is separable, which spares a distance for every cell.
        steps = network.cells[0, : CROP_SIDE // network.STRIDE]
        across, down = (
            (-(labels[..., None] - steps).square() / (2 * HEAT_SIGMA**2)).softmax(-1).unbind(2)
        )
        wanted = torch.flatten(down[..., :, None] * across[..., None, :], 2)
        spread = -(wanted * logits.log_softmax(-1)).sum(-1)
        return distance.mean() + 0.5 * spread.mean()

    def validate(self, network: Network) -> dict[str, float]:
        return {"validation_nme": scoring.nme_on_true_boxes(network, self.validation)}

    def test(self, network: Network) -> dict[str, float]:
        detector = checkpoint.named(cnn.CHECKPOINT)
        return {
            f"{subset}_{measure}": score
            for subset, faces in self.tests.items()
            for measure, score in scoring.photo_to_points(detector, network, faces).items()
        }


def _cut_out(face: LabelledFace) -> tuple[Image, Floats]:
    """The face and its surroundings, small enough to keep a whole data set in memory."""
    low, high = face.points.min(axis=0), face.points.max(axis=0)
    extent = (high - low).max()
    scale = min(1.0, 1.4 * CROP_SIDE / extent)
    matrix = similarity(np.floor((low + high) / 2 - extent), (0, 0), scale)
    side = int(2 * extent * scale)
    return crop(read_image(face.path), matrix, (side, side)), apply(matrix, face.points)
