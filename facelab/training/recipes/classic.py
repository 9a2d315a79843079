"""The classic course sequence: grey pictures, coordinates from a linear layer, Adam and MSE."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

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
from facelab.training.networks import classic
from facelab.training.networks.classic import Regressor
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
_COURSE = {"most_degrees": 15, "most_shift": 0.08, "colour_jitter": True}  # Shifts: of the box.
_FULL = _COURSE | {
    "mirror": True,
    "zoom": 0.06,
    "stretch": 0.08,
    "shear": 0.06,
    "new_background": 0.5,
}
AUGMENTATIONS: dict[str, dict[str, float]] = {"none": {}, "course": _COURSE, "full": _FULL}


class ClassicRecipe(PointRecipe):
    def __init__(
        self,
        name: str,
        data: PointData,
        network: str,
        reference: Settings,
        **options: str | int | None,
    ) -> None:
        super().__init__(name, data)
        self.network_name = network
        self.options = {name: value for name, value in options.items() if value is not None}
        self.augmentation = AUGMENTATIONS[str(options["augment"])]
        settings = {
            key: getattr(reference, key) for key in ("epochs", "batch_size", "rate", "decay")
        }
        self.record_entries = {"reference_recipe": settings, **self.record_entries}

    def network(self, pretrained: bool) -> nn.Module:
        return classic.regressor(self.network_name, self.framing, pretrained)

    def sample(self, face: CutOut, rng: Generator) -> Sample:
        if self.options["augment"] == "none":
            return self.view(face, np.eye(3), np.eye(3))
        full = self.options["augment"] == "full"
        box = self.framing.face
        side = float(np.sqrt(areas(box)))
        shift = rng.triangular(-1, 0, 1, 2) if full else rng.uniform(-1, 1, 2)
        jitter = similarity(
            centres(box),
            centres(box) + shift * _COURSE["most_shift"] * side,
            np.exp(rng.normal(0, _FULL["zoom"])) if full else 1,
            np.radians(rng.uniform(-1, 1) * _COURSE["most_degrees"]),
        )
        distortion = self.distortion(rng, _FULL["stretch"], _FULL["shear"]) if full else np.eye(3)
        picture, points = self.view(face, distortion, jitter)
        if (
            full
            and isinstance(self.data, DataImm)
            and not self.framing.whole_photo
            and rng.random() < _FULL["new_background"]
        ):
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


def nose(root: Path, settings: Settings, given: Namespace) -> ClassicRecipe:
    data = DataImm(root, settings, (80, 60), shipped()["nose1"], given.whole_photo)
    network = given.network or ("nose-wide" if given.wide else "nose")
    options = _options(given) | {"wide": given.wide, "whole_photo": given.whole_photo or None}
    return ClassicRecipe(NOSE_MODELS["classic"], data, network, IMM_DEFAULTS, **options)


def imm58(root: Path, settings: Settings, given: Namespace) -> ClassicRecipe:
    data = DataImm(root, settings, (240, 180), shipped()["imm58"], given.whole_photo)
    options = _options(given) | {"whole_photo": given.whole_photo or None}
    return ClassicRecipe(
        NOSE_MODELS["imm58"], data, given.network or "imm58", IMM_DEFAULTS, **options
    )


def resnet18(source: Path, settings: Settings, given: Namespace) -> ClassicRecipe:
    data = landmark_data(source, settings, 224, "box")
    name = "resnet18-own" if isinstance(data, OwnData) else NOSE_MODELS["resnet18"]
    network = given.network or ("resnet18" if given.first_stride == 2 else "resnet18-stride-1")
    options = _options(given) | {"first_stride": given.first_stride}
    recipe = ClassicRecipe(name, data, network, RESNET_DEFAULTS, **options)
    if settings.pretrained and network.startswith("resnet18"):
        recipe.data_credit.append(classic.RESNET_CREDIT)
    return recipe


def add_options(parser: ArgumentParser, augmentation: str, for_imm: bool) -> None:
    add = parser.add_argument
    add("--augment", choices=list(AUGMENTATIONS), default=augmentation, help="how much")
    add(
        "--network", help=f"another network: your own Python file, or {', '.join(classic.NETWORKS)}"
    )
    if for_imm:
        add("--whole-photo", action="store_true", help="as the course does: don't centre the face")


def _options(given: Namespace) -> dict[str, Any]:
    return {"augment": given.augment, "network_given": given.network}
