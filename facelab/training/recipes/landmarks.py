"""The "fast" model: heat maps with offsets, trained for both of its passes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from facelab.geometry import similarity
from facelab.keypoints import MODELS
from facelab.training import augment
from facelab.training.networks import BACKBONE_CREDIT, LandmarkNetwork
from facelab.training.point_data import CutOut, OwnData, PointData, landmark_data
from facelab.training.recipe import Sample, Settings
from facelab.training.recipes.points import PointRecipe

DEFAULTS = Settings(out=Path("runs"), epochs=300, batch_size=32, rate=2e-3)
SIDE = 160
FIRST_PASS_SHARE = 0.3
HEAT_SIGMA = 5.0  # crop pixels


class HeatMapRecipe(PointRecipe):
    def __init__(self, name: str, data: PointData, settings: Settings) -> None:
        super().__init__(name, data)
        if settings.pretrained:
            self.data_credit.append(BACKBONE_CREDIT)

    def network(self, pretrained: bool) -> nn.Module:
        return LandmarkNetwork(len(self.framing.mean_shape), SIDE, pretrained)

    def loss(self, network: LandmarkNetwork, batch: Sequence[Tensor]) -> Tensor:
        """The distance to each label, and a term that keeps each heat map near its point."""
        images, labels = batch
        points, logits = network.read(images)
        distance = ((points - labels).square().sum(-1) + 0.04).sqrt()
        # The Gaussian is separable, which spares a distance for every cell.
        steps = network.cells[0, : SIDE // network.STRIDE]
        across, down = (
            (-(labels[..., None] - steps).square() / (2 * HEAT_SIGMA**2)).softmax(-1).unbind(2)
        )
        wanted = torch.flatten(down[..., :, None] * across[..., None, :], 2)
        spread = -(wanted * logits.log_softmax(-1)).sum(-1)
        return distance.mean() + 0.5 * spread.mean()


class LandmarkRecipe(HeatMapRecipe):
    def __init__(self, source: Path, settings: Settings) -> None:
        data = landmark_data(source, settings, SIDE, "upright")
        name = "landmarks-own" if isinstance(data, OwnData) else MODELS["fast"]
        super().__init__(name, data, settings)

    def sample(self, face: CutOut, rng: Generator) -> Sample:
        distortion = self.distortion(rng, stretch=0.1, shear=0.08)
        if rng.random() < FIRST_PASS_SHARE:  # A detector's box is loose, high, and never turned.
            shift = rng.normal((0, 0.03), 0.06)
            scale, angle = augment.log_uniform(rng, 0.65, 1.2), rng.normal(0, 0.6)
        else:
            shift = rng.normal(0, 0.025, 2)
            scale, angle = np.exp(rng.normal(0, 0.06)), rng.normal(0, 0.12)
        centre = self.framing.centre
        jitter = similarity(centre - shift * SIDE, centre, scale, angle)
        picture, points = self.view(face, distortion, jitter)
        if rng.random() < 0.4:
            picture = augment.occlude(picture, self.other_picture(rng), rng)
        picture = augment.degrade(augment.recolour(picture, rng), rng, most_shrink=4.5)
        for _ in range(rng.choice(4, p=[0.75, 0.17, 0.05, 0.03])):
            picture = augment.cut_off(picture, rng, most=0.5 if rng.random() < 0.5 else 0.25)
        return picture, points
