"""The "fast" and "accurate" models: heat maps with offsets, and each point's expected error."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from facelab.core.arrays import Floats, Image
from facelab.core.errors import InputError
from facelab.core.geometry import similarity
from facelab.core.template import Template
from facelab.models.checkpoint import Network
from facelab.models.keypoints import MODELS, model_path
from facelab.models.keypoints.model import PointModel, load
from facelab.training.data import augment, datasets, hard_faces, model_labels
from facelab.training.data.point_data import CutOut, OwnData, PointData, landmark_data
from facelab.training.networks.networks import (
    BACKBONE_CREDIT,
    LARGE_BACKBONE_CREDIT,
    LandmarkNetwork,
)
from facelab.training.recipe import Sample, Settings
from facelab.training.recipes.points import PointRecipe

DEFAULTS = Settings(out=Path("runs"), epochs=300, batch_size=32, rate=2e-3)
SIDE = 160
HEAT_SIGMA = 5.0  # crop pixels
LOST_ERROR = 30.0  # What a crop without an upright face must report, in crop pixels.
LOST_SHARE = 0.04
# Labellers agree on where an outline runs, and less on where a point lies along it
# (Huang et al., ADNet, 2021).
ALONG_WEIGHT, ACROSS_WEIGHT = 0.7, 1.25


class HeatMapRecipe(PointRecipe):
    """A sample is a picture, its points, and whether it shows their face at all."""

    def __init__(self, name: str, data: PointData, settings: Settings, large: bool = False) -> None:
        super().__init__(name, data)
        self.large = large
        if settings.pretrained:
            self.data_credit.append(LARGE_BACKBONE_CREDIT if large else BACKBONE_CREDIT)
        self.neighbours = torch.tensor(
            outline_neighbours(self.framing.mean_shape, self.framing.template)
        )

    def network(self, pretrained: bool) -> nn.Module:
        return LandmarkNetwork(len(self.framing.mean_shape), SIDE, pretrained, self.large)

    def loss(self, network: LandmarkNetwork, batch: Sequence[Tensor]) -> Tensor:
        images, labels, shown = batch
        fit, surprise = point_losses(network, images, labels, shown, self.neighbours)
        return fit.mean() + surprise.mean()


class LandmarkRecipe(HeatMapRecipe):
    def __init__(
        self, source: Path, settings: Settings, model: str = "fast", wider: Path | None = None
    ) -> None:
        data = landmark_data(source, settings, SIDE, "upright")
        self.is_300w = not isinstance(data, OwnData)
        name = MODELS[model] if self.is_300w else "landmarks-own"
        super().__init__(name, data, settings, large=model == "accurate")
        self.options = {"model": model, "distilled": wider is not None}
        self.guide = None
        if self.large and self.is_300w:
            self.guide = load(model_path("fast"))
            self.record_entries = {**self.record_entries, "guide": MODELS["fast"]}
        if wider is not None:
            if not self.is_300w:
                raise InputError("--wider adds faces with 300-W's 68 points only")
            labelled = model_labels.of_wider(wider, load(model_path("accurate")))
            self.training = [*self.training, *map(data.cut_out, labelled)]
            credit = f"{datasets.WIDER_CREDIT}. {len(labelled)} faces, model-labelled"
            self.data_credit.append(credit)

    def model(self, network: Network) -> PointModel:
        return PointModel(network, self.framing, self.guide)

    def sample(self, face: CutOut, rng: Generator) -> Sample:
        distortion = self.distortion(rng, stretch=0.1, shear=0.08)
        shown = rng.random() >= LOST_SHARE
        picture, points = self.view(face, distortion, self._jitter(rng, shown))
        if self.is_300w and shown:
            picture, points = self._harder(picture, points, rng)
        if rng.random() < 0.3:
            picture = augment.occlude(picture, self.other_picture(rng), rng)
        if rng.random() < 0.25:
            picture = hard_faces.shade(picture, rng)
        if rng.random() < 0.07:
            picture = hard_faces.shake(picture, rng)
        picture = augment.degrade(augment.recolour(picture, rng), rng, most_shrink=4.5)
        for _ in range(rng.choice(4, p=[0.82, 0.13, 0.03, 0.02])):
            picture = augment.cut_off(picture, rng, most=0.5 if rng.random() < 0.5 else 0.25)
        return picture, points, np.array(shown)

    def _jitter(self, rng: Generator, shown: bool) -> Floats:
        if not shown and rng.random() < 0.65:  # Sideways or upside down.
            shift, scale = rng.normal(0, 0.06, 2), augment.log_uniform(rng, 0.7, 1.3)
            angle = rng.uniform(1.45, 2 * np.pi - 1.45)
        elif not shown:  # Beside the face, as when a tracked face has left.
            shift = rng.permutation([rng.choice([-0.55, 0.55]), rng.uniform(-0.55, 0.55)])
            scale, angle = rng.uniform(2, 4), rng.normal(0, 0.5)
        elif rng.random() < (0.08 if self.guide else 0.3):
            # A detector's box is loose, high, and never turned.
            shift, scale = rng.normal((0, 0.03), 0.06), augment.log_uniform(rng, 0.65, 1.2)
            angle = np.clip(rng.normal(0, 0.55), -1.15, 1.15)
        else:
            shift = rng.normal(0, 0.025, 2)
            scale, angle = np.exp(rng.normal(0, 0.06)), rng.normal(0, 0.12)
        centre = self.framing.centre
        return similarity(centre - shift * SIDE, centre, scale, angle)

    def _harder(self, picture: Image, points: Floats, rng: Generator) -> tuple[Image, Floats]:
        if rng.random() < 0.04:
            picture = hard_faces.dark_glasses(picture, points, rng)
        if rng.random() < 0.5:
            picture, points = hard_faces.turn(picture, points, rng)
        if rng.random() < 0.12:
            picture = hard_faces.fingers(picture, points, rng)
        return picture, points


def point_losses(
    network: LandmarkNetwork, images: Tensor, labels: Tensor, shown: Tensor, neighbours: Tensor
) -> tuple[Tensor, Tensor]:
    """For each point: how far it and its heat map miss, and how far its expected error does."""
    points, log_errors, logits = network.read(images)
    miss = points - labels
    before, after = labels[:, neighbours.to(labels.device)].unbind(2)
    along = (miss * nn.functional.normalize(after - before, dim=-1)).sum(-1).square()
    square = miss.square().sum(-1)
    uneven = ALONG_WEIGHT**2 * along + ACROSS_WEIGHT**2 * (square - along)
    distance = (torch.where((before != after).any(-1), uneven, square) + 0.04).sqrt()
    # The Gaussian is separable, which spares a distance for every cell.
    steps = network.cells[0, : SIDE // network.STRIDE]
    across, down = (
        (-(labels[..., None] - steps).square() / (2 * HEAT_SIGMA**2)).softmax(-1).unbind(2)
    )
    wanted = torch.flatten(down[..., :, None] * across[..., None, :], 2)
    spread = -(wanted * logits.log_softmax(-1)).sum(-1)
    errors = torch.where(shown[:, None], (square.detach() + 0.04).sqrt(), LOST_ERROR)
    surprise = nn.functional.smooth_l1_loss(log_errors, errors.log(), reduction="none")
    return (distance + 0.5 * spread) * shown[:, None], surprise


def outline_neighbours(mean_shape: Floats, template: Template) -> list[tuple[int, int]]:
    """The points before and after each one on its outline. At an end or a corner, itself twice."""
    pairs = [(point, point) for point in range(len(mean_shape))]
    for line in template.lines.values():
        for before, point, after in zip(line, line[1:], line[2:], strict=False):
            if (mean_shape[point] - mean_shape[before]) @ (
                mean_shape[after] - mean_shape[point]
            ) > 0:
                pairs[point] = (before, after)
    return pairs
