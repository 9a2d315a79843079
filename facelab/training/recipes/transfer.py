"""Teaching a 68-point network another scheme from few faces. See `models.keypoints.transfer`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from facelab.core.arrays import Floats, Image
from facelab.core.boxes import bounding
from facelab.core.geometry import apply, crop, fit_similarity, similarity
from facelab.core.template import IBUG68, Template
from facelab.io.images import read_image
from facelab.models.checkpoint import Network
from facelab.models.keypoints import MODELS, landmarks, model_path
from facelab.models.keypoints.framing import Framing, Refit
from facelab.models.keypoints.model import PointModel, load
from facelab.models.keypoints.transfer import Transfer
from facelab.training.data import augment, hard_faces
from facelab.training.data.labelled_faces import LabelledFace
from facelab.training.evaluation import figures
from facelab.training.networks.backbones import BACKBONES
from facelab.training.networks.landmarks import LandmarkNetwork
from facelab.training.networks.warm_start import stored_weights, take_weights
from facelab.training.point_loss import PointLoss
from facelab.training.recipe import Recipe, Sample, Settings
from facelab.training.recipes.landmarks import SIDE

FINE_TUNING = {"batch_size": 16, "rate": 7e-4}
CUT_OUT_SIDE, CUT_OUT_ZOOM = 480, 2.4  # Over the head's view.
CHANCES = {"close_view": 0.58, "new_background": 0.5, "shade": 0.15, "recolour": 0.85}


@dataclass(frozen=True)
class Example:
    image: Image
    guide: Floats
    points: Floats
    weights: Floats | None = None  # Only if its points are an estimate.


class TransferRecipe(Recipe):
    """A sample is the view of a face or of a head, its points, and their weights."""

    augmentation = CHANCES

    def __init__(
        self, transfer: Transfer, model: str, settings: Settings, mirrors: bool = True
    ) -> None:
        self.transfer, self.template = transfer, transfer.framing.template
        self.backbone, self.mirrors = BACKBONES[model], mirrors
        self.usual_start = model_path(model) if settings.pretrained else None
        self.point_loss = PointLoss(transfer.framing.mean_shape, self.template)
        self.record_entries = {
            "framing": transfer.framing.to_record(),
            "guide": MODELS["accurate"],
            "guide_shape": transfer.guide_shape.round(3).tolist(),
        }

    def network(self, pretrained: bool) -> nn.Module:
        return LandmarkNetwork(len(self.template), SIDE, pretrained, self.backbone)

    def start_from(
        self, network: LandmarkNetwork, path: Path, images: Image, others: Sequence[Path]
    ) -> None:
        """From 68 points, each new point takes over the heat map of the nearest."""
        take_weights(network, path, images, others)
        stored, guide = stored_weights(path), self.transfer.guide_shape
        if len(stored["head.bias"]) != 3 * len(guide) or self.template == IBUG68:
            return
        nearest = self.transfer.weights.argmax(axis=1)
        rows = np.r_[nearest, nearest + len(guide), nearest + 2 * len(guide)]
        scale = np.where(self.transfer.in_face, self.transfer.face_frame(guide)[0, 0], 1)
        ways = (self.transfer.framing.mean_shape - guide[nearest]).T * scale / network.STRIDE
        offsets = torch.tensor(np.r_[np.zeros(len(nearest)), ways.ravel()])
        network.head.load_state_dict(
            {"weight": stored["head.weight"][rows], "bias": stored["head.bias"][rows] + offsets}
        )
        errors = {name: stored[f"head_of_errors.{name}"][nearest] for name in ("weight", "bias")}
        network.head_of_errors.load_state_dict(errors)

    def sample(self, example: Example, rng: Generator) -> Sample:
        transfer, only_close = (
            self.transfer,
            example.weights is not None or self.transfer.in_face.all(),
        )
        is_close = only_close or (rng.random() < CHANCES["close_view"] and transfer.in_face.any())
        distortion = augment.random_distortion(rng, 0.07, 0.05, self.mirrors)
        guide = augment.move_points(distortion, example.guide, IBUG68.twins)
        frame = transfer.face_frame(guide) if is_close else transfer.head_frame(guide)
        centre = transfer.framing.centre
        jitter = similarity(
            centre + rng.normal(0, 3, 2), centre, np.exp(rng.normal(0, 0.05)), rng.normal(0, 0.06)
        )
        matrix = jitter @ frame @ distortion
        picture = crop(example.image, matrix, (SIDE, SIDE))
        points = augment.move_points(matrix, example.points, self.template.twins)
        if not is_close and rng.random() < CHANCES["new_background"]:
            other = self.training[int(rng.integers(len(self.training)))].image
            head = bounding(np.vstack([points, apply(matrix, example.guide)]))
            picture = augment.clutter(picture, head, other, rng)
        if rng.random() < CHANCES["shade"]:
            picture = hard_faces.shade(picture, rng)
        if rng.random() < CHANCES["recolour"]:
            picture = augment.degrade(augment.recolour(picture, rng), rng, most_shrink=2)
        weights = np.where(transfer.in_face, 1 if is_close else 0.5, not is_close)
        weights = weights if example.weights is None else example.weights
        return picture, points.astype(np.float32), weights.astype(np.float32)

    def draw(self, sample: Sample) -> Image:
        return figures.with_points(sample[0], sample[1][sample[2] > 0])

    def loss(self, network: LandmarkNetwork, batch: Sequence[Tensor]) -> Tensor:
        return self.point_loss(network, batch)

    def model(self, network: Network) -> PointModel:
        return PointModel(
            network, self.transfer.framing, load(model_path("accurate")), self.transfer
        )

    def example(
        self, path: Path, guide: Floats, points: Floats, weights: Floats | None = None
    ) -> Example:
        zoom = similarity(self.transfer.framing.centre, ((CUT_OUT_SIDE - 1) / 2,) * 2, CUT_OUT_ZOOM)
        matrix = zoom @ self.transfer.head_frame(guide)
        image = crop(read_image(path), matrix, (CUT_OUT_SIDE,) * 2)
        return Example(image, apply(matrix, guide), apply(matrix, points), weights)


def guide_of(face: LabelledFace) -> Floats:
    """Its 68 points: in its box, or else of the photo's largest face."""
    boxes = None if face.box is None else [face.box]
    return np.asarray(landmarks(face.path, boxes=boxes, max_faces=1)[0].points)


def fitted_transfer(
    faces: Sequence[LabelledFace],
    guides: Sequence[Floats],
    template: Template,
    refit: Refit = "shape",
) -> Transfer:
    """The mean shapes of both schemes, in a view that holds them."""
    upright = np.asarray(IBUG68.shape)
    stacked = [
        apply(fit_similarity(guide, upright), np.vstack([guide, face.points]))
        for face, guide in zip(faces, guides, strict=True)
    ]
    both = np.mean(stacked, axis=0)
    view = Framing((SIDE, SIDE), np.zeros(4), "box", both, template).around_points(both)
    guide, shape = np.split(apply(view, both), [len(IBUG68)])
    return Transfer(Framing((SIDE, SIDE), bounding(guide), refit, shape, template), guide)
