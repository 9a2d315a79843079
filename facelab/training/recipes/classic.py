"""The classic course sequence: grey pictures, coordinates from a linear layer, Adam and MSE."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from facelab.core.arrays import Image
from facelab.core.boxes import areas, centres
from facelab.core.geometry import similarity
from facelab.core.template import shipped
from facelab.models.keypoints import NOSE_MODELS
from facelab.training.data import augment
from facelab.training.data.point_data import CutOut, DataImm, OwnData, PointData, landmark_data
from facelab.training.evaluation import figures
from facelab.training.networks import classic_networks
from facelab.training.networks.classic_networks import Regressor
from facelab.training.recipe import Sample, Settings
from facelab.training.recipes.points import PointRecipe

# The reference recipes, which are the scripts' defaults.
IMM_DEFAULTS = Settings(
    out=Path("runs"),
    epochs=25,
    batch_size=24,
    rate=1e-3,
    weight_decay=0,
    muon=False,
    decay=False,
    validation=0.125,
    pretrained=False,
)
RESNET_DEFAULTS = replace(IMM_DEFAULTS, epochs=20, batch_size=64, validation=0.05, pretrained=True)

# "course" is rotation, shifts and colour jitter. "full" adds mirrors, zoom, stretch and blur.
AUGMENTATIONS = ("none", "course", "full")
MOST_TURN = np.radians(15)
MOST_SHIFT = 0.08  # Of the face's box.


class ClassicRecipe(PointRecipe):
    def __init__(
        self,
        name: str,
        data: PointData,
        layers: Callable[[bool], tuple[nn.Module, nn.Linear]],
        reference: Settings,
        **options: str | int,
    ) -> None:
        super().__init__(name, data)
        self.layers, self.options = layers, options
        settings = {
            key: getattr(reference, key) for key in ("epochs", "batch_size", "rate", "decay")
        }
        self.record_entries = {"reference_recipe": settings, **self.record_entries}

    def network(self, pretrained: bool) -> nn.Module:
        return Regressor(*self.layers(pretrained), self.framing)

    def sample(self, face: CutOut, rng: Generator) -> Sample:
        if self.options["augment"] == "none":
            return self.view(face, np.eye(3), np.eye(3))
        full = self.options["augment"] == "full"
        box = self.framing.face
        side = float(np.sqrt(areas(box)))
        shift = rng.triangular(-1, 0, 1, 2) if full else rng.uniform(-1, 1, 2)
        jitter = similarity(
            centres(box),
            centres(box) + shift * MOST_SHIFT * side,
            np.exp(rng.normal(0, 0.06)) if full else 1,
            rng.uniform(-MOST_TURN, MOST_TURN),
        )
        distortion = self.distortion(rng, stretch=0.08, shear=0.06) if full else np.eye(3)
        picture, points = self.view(face, distortion, jitter)
        if full and isinstance(self.data, DataImm) and rng.random() < 0.5:
            # Every IMM photo has the same plain wall, and users' photos don't.
            moved = augment.move_boxes(jitter, box)
            picture = augment.clutter(picture, moved, self.other_picture(rng), rng)
        picture = augment.recolour(picture, rng)
        if full:
            picture = augment.degrade(picture, rng, max(1.2, side / 50))
        return picture, points

    def draw(self, sample: Sample) -> Image:
        grey = cv2.cvtColor(cv2.cvtColor(sample[0], cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        return figures.with_points(grey, sample[1])

    def loss(self, network: Regressor, batch: Sequence[Tensor]) -> Tensor:
        images, labels = batch
        return functional.mse_loss(network(images), labels) / network.unit**2


def nose(root: Path, settings: Settings, augment: str, wide: bool) -> ClassicRecipe:
    return ClassicRecipe(
        NOSE_MODELS["classic"],
        DataImm(root, settings, (80, 60), shipped()["nose1"]),
        lambda _: classic_networks.nose_layers(wide),
        IMM_DEFAULTS,
        augment=augment,
        wide=wide,
    )


def imm58(root: Path, settings: Settings, augment: str) -> ClassicRecipe:
    return ClassicRecipe(
        NOSE_MODELS["imm58"],
        DataImm(root, settings, (240, 180), shipped()["imm58"]),
        lambda _: classic_networks.imm58_layers(),
        IMM_DEFAULTS,
        augment=augment,
    )


def resnet18(source: Path, settings: Settings, augment: str, first_stride: int) -> ClassicRecipe:
    data = landmark_data(source, settings, 224, "box")
    outputs = data.framing.mean_shape.size
    recipe = ClassicRecipe(
        "resnet18-own" if isinstance(data, OwnData) else NOSE_MODELS["resnet18"],
        data,
        lambda pretrained: classic_networks.resnet18_layers(outputs, first_stride, pretrained),
        RESNET_DEFAULTS,
        augment=augment,
        first_stride=first_stride,
    )
    if settings.pretrained:
        recipe.data_credit.append(classic_networks.RESNET_CREDIT)
    return recipe
