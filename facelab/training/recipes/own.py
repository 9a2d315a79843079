"""A user's own points."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from torch import nn

from facelab.core.geometry import apply
from facelab.core.template import IBUG68, Template
from facelab.models.checkpoint import Network
from facelab.models.keypoints.transfer import Transfer
from facelab.training.data.point_data import OwnData
from facelab.training.data.progress import prepared
from facelab.training.evaluation import figures, scoring
from facelab.training.evaluation.scoring import FaceResult
from facelab.training.loop import read_state
from facelab.training.networks.backbones import BACKBONES
from facelab.training.networks.landmarks import LandmarkNetwork
from facelab.training.recipe import Evaluation, Recipe, Settings
from facelab.training.recipes.landmarks import SIDE, HeatMapRecipe
from facelab.training.recipes.transfer import TransferRecipe, fitted_transfer, guide_of

NAME = "landmarks-own"
ANCHOR_REACH = {"left_eye": 0.3, "right_eye": 0.3, "mouth": 0.5}  # In distances between the eyes.


def recipe(source: Path, settings: Settings, model: str) -> Recipe:
    """Faces of people fine-tune a shipped model. Others, such as animals, start from ImageNet."""
    data = OwnData(source, settings, SIDE)
    if settings.resume and is_run_of_0_1(settings.out):
        return FromScratch(data, settings, model, start="centre")
    if data.is_of_people and settings.pretrained:
        return FineTuned(data, settings, model)
    return FromScratch(data, settings, model, start="mean shape")


def is_run_of_0_1(folder: Path) -> bool:
    """Its network learned without a prior or a guide, and must carry on so."""
    state = folder / f"{NAME}.state"
    return state.exists() and read_state(state)["identity"].get("points_start") is None


class FromScratch(HeatMapRecipe):
    def __init__(self, data: OwnData, settings: Settings, model: str, start: str) -> None:
        super().__init__(NAME, data, settings, BACKBONES[model])
        self.options = {"model": model, "distilled": False}
        self.options |= {} if start == "centre" else {"points_start": start}

    def network(self, pretrained: bool) -> nn.Module:
        network = LandmarkNetwork(len(self.framing.mean_shape), SIDE, pretrained, self.backbone)
        if "points_start" in self.options:
            network.start_at(self.framing.mean_shape)
        return network


class FineTuned(TransferRecipe):
    name = NAME
    terms = "Those of its data, and non-commercial research only, as the model that it starts from."

    def __init__(self, data: OwnData, settings: Settings, model: str) -> None:
        faces, framing = data.training, data.framing
        guides = prepared("Placing the 68 points", guide_of, faces)
        transfer = fitted_transfer(faces, guides, framing.template, framing.refit)
        transfer = replace(
            transfer, framing=replace(transfer.framing, template=_anchored(transfer))
        )
        super().__init__(transfer, model, settings, mirrors=data.mirrored is not None)
        self.data, self.data_credit = data, [*data.credit, f'Started from facelab\'s "{model}"']
        self.options = {"model": model, "points_start": "68 points"}
        self.training = [
            self.example(f.path, g, f.points) for f, g in zip(faces, guides, strict=True)
        ]
        self.validation = [self.example(f.path, guide_of(f), f.points) for f in data.validation]
        self.files = [face.path for face in faces]

    def validate(self, network: Network) -> dict[str, float]:
        name, _, measure = self.data.measure
        return scoring.beside_baseline(f"validation_{name}", measure, self._results(network))

    def test(self, network: Network) -> Evaluation:
        _, caption, measure = self.data.measure
        return figures.face_cases(
            {}, self._results(network), measure, caption, "The validation faces"
        )

    def _results(self, network: Network) -> list[FaceResult]:
        """The baseline is the mean shape in the detector's box."""
        framing = self.data.framing
        return [
            replace(r, baseline=apply(np.linalg.inv(framing.around_box(r.box)), framing.mean_shape))
            for r in scoring.on_known_boxes(self.model(network), self.data.validation)
        ]


def _anchored(transfer: Transfer) -> Template:
    """Where a template doesn't say which points are the eyes and the mouth, the 68 tell."""
    template, shape, guide = (
        transfer.framing.template,
        transfer.framing.mean_shape,
        transfer.guide_shape,
    )
    unit, anchors = np.linalg.norm(np.subtract(*IBUG68.eyes(guide))), {}
    for name, reach in ANCHOR_REACH.items():
        offsets = (shape - IBUG68.anchor(guide, name)) * (1, 1.7)  # Brows and noses lie close.
        if near := np.flatnonzero(np.linalg.norm(offsets, axis=1) < reach * unit).tolist():
            anchors[name] = tuple(near)
    return (
        template
        if template.has_eyes
        else replace(template, anchors={**anchors, **template.anchors})
    )
