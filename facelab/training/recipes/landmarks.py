"""The "fast" and "accurate" models: heat maps with offsets, expected errors and visibility."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator
from torch import Tensor, nn

from facelab.core.arrays import Floats, Image
from facelab.core.geometry import similarity
from facelab.models.checkpoint import Network
from facelab.models.keypoints import MODELS, model_path
from facelab.models.keypoints.model import PointModel, load
from facelab.training.data import (
    aflw,
    augment,
    datasets,
    eyelids,
    hard_faces,
    masked_people,
    model_labels,
)
from facelab.training.data.labelled_faces import LabelledFace
from facelab.training.data.point_data import CutOut, Data300W, PointData
from facelab.training.data.progress import prepared
from facelab.training.evaluation import scoring
from facelab.training.networks.backbones import BACKBONES, MOBILENET, Backbone
from facelab.training.networks.landmarks import LandmarkNetwork
from facelab.training.point_loss import PointLoss
from facelab.training.recipe import Evaluation, Sample, Settings
from facelab.training.recipes.points import PointRecipe

DEFAULTS = Settings(out=Path("runs"), epochs=300, batch_size=32, rate=2e-3)
SIDE = 160
CHANCES = {
    "no_face": 0.04, "cover": 0.25, "shade": 0.2, "backlight": 0.03, "shadow": 0.05, "shake": 0.06,
}  # fmt: skip
# These need to know where the 68 points' features are.
FACE_CHANCES = {
    "shut_eyed_face": 0.04, "blink": 0.1, "dark_glasses": 0.04, "mask": 0.04, "turn": 0.4,
    "fingers": 0.1,
}  # fmt: skip
ASSUMED_VISIBLE = 0.95  # Only AFLW's labellers marked covered points.
LABELLED_REPEATS = 2  # Beside model-labelled faces. A profile comes twice as often again.
PROFILE_HIDDEN = 12  # A face with so many points on its far side is a profile.
MOST_CELEBRITIES = 1500


class HeatMapRecipe(PointRecipe):
    """A sample is a picture, its points, their weights and their visibility."""

    augmentation = CHANCES
    guide: PointModel | None = None

    def __init__(
        self, name: str, data: PointData, settings: Settings, backbone: Backbone = MOBILENET
    ) -> None:
        super().__init__(name, data)
        self.backbone = backbone
        self.data_credit += [backbone.credit] if settings.pretrained else []
        self.point_loss = PointLoss(self.framing.mean_shape, self.framing.template)

    def network(self, pretrained: bool) -> nn.Module:
        return LandmarkNetwork(len(self.framing.mean_shape), SIDE, pretrained, self.backbone)

    def loss(self, network: LandmarkNetwork, batch: Sequence[Tensor]) -> Tensor:
        return self.point_loss(network, batch)

    def model(self, network: Network) -> PointModel:
        return PointModel(network, self.framing, self.guide)

    def sample(self, face: CutOut, rng: Generator) -> Sample:
        distortion = self.distortion(rng, stretch=0.1, shear=0.08)
        has_face = rng.random() >= CHANCES["no_face"]
        picture, points = self.view(face, distortion, self._jitter(rng, has_face))
        order = self.data.mirrored if np.linalg.det(distortion) < 0 else slice(None)
        weights = np.ones(len(points)) if face.weights is None else face.weights[order]
        visible = ASSUMED_VISIBLE if face.visible is None else face.visible[order]
        if has_face:
            picture, points = self.reshaped(picture, points, face, rng)
        covered = self.covered(picture, points, rng) if has_face else picture
        visible = visible * _unchanged(picture, covered, points)
        picture = cut = _badly_photographed(covered, self.framing.centre, rng)
        for _ in range(rng.choice(4, p=[0.82, 0.13, 0.03, 0.02])):
            cut = augment.cut_off(cut, rng, most=0.5 if rng.random() < 0.5 else 0.25)
        visible = visible * _unchanged(picture, cut, points)
        return cut, points, *(np.asarray(own * has_face, np.float32) for own in (weights, visible))

    def reshaped(
        self, picture: Image, points: Floats, face: CutOut, rng: Generator
    ) -> tuple[Image, Floats]:
        return picture, points

    def covered(self, picture: Image, points: Floats, rng: Generator) -> Image:
        if rng.random() < CHANCES["cover"]:
            return augment.occlude(picture, self.other_picture(rng), rng)
        return picture

    def _jitter(self, rng: Generator, has_face: bool) -> Floats:
        if not has_face and rng.random() < 0.65:  # Sideways or upside down.
            shift, scale = rng.normal(0, 0.06, 2), augment.log_uniform(rng, 0.7, 1.3)
            angle = rng.uniform(1.45, 2 * np.pi - 1.45)
        elif not has_face:  # Beside the face, as when a tracked face has left.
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


@dataclass(frozen=True)
class MoreFaces:
    """The folders of other data sets."""

    aflw: Path | None = None
    wider: Path | None = None
    celebamask: Path | None = None


class LandmarkRecipe(HeatMapRecipe):
    """300-W's 68 points."""

    augmentation = CHANCES | FACE_CHANCES

    def __init__(self, root: Path, settings: Settings, model: str, more: MoreFaces) -> None:
        data = Data300W(root, settings, SIDE, "upright")
        super().__init__(MODELS[model], data, settings, BACKBONES[model])
        self.options = {"model": model, "distilled": bool(more.wider or more.celebamask)}
        if model == "accurate":
            self.guide = load(model_path("fast"))
            self.record_entries = {**self.record_entries, "guide": MODELS["fast"]}
        self.aflw, self.aflw_validation = more.aflw, list[LabelledFace]()
        if more.aflw:
            self._add_aflw(more.aflw, settings)
        if more.wider:
            scenes = datasets.wider(more.wider, "train")
            self._add_model_labelled(
                scenes, settings.out / "wider-labels.npy", datasets.WIDER_CREDIT
            )
        if more.celebamask:
            photos = masked_people.celebamask_photos(more.celebamask, "train")[:MOST_CELEBRITIES]
            kept, credit = settings.out / "celebamask-labels.npy", masked_people.CELEBAMASK_CREDIT
            self._add_model_labelled(datasets.detected_scenes(photos), kept, credit)
        self.training = [replace(f, points=eyelids.with_lids_met(f.points)) for f in self.training]
        self.shut_eyed = [
            face
            for face in self.training
            if face.weights is None and eyelids.aspect_ratios(face.points).min() < eyelids.SHUT
        ]

    def network(self, pretrained: bool) -> nn.Module:
        count = len(self.framing.mean_shape)
        return LandmarkNetwork(count, SIDE, pretrained, self.backbone, visibility=bool(self.aflw))

    def sample(self, face: CutOut, rng: Generator) -> Sample:
        if self.shut_eyed and rng.random() < FACE_CHANCES["shut_eyed_face"]:
            face = self.shut_eyed[rng.integers(len(self.shut_eyed))]
        return super().sample(face, rng)

    def reshaped(
        self, picture: Image, points: Floats, face: CutOut, rng: Generator
    ) -> tuple[Image, Floats]:
        if _is_profile(face.weights):
            return picture, points
        if rng.random() < FACE_CHANCES["blink"]:
            picture, points = eyelids.blink(picture, points, rng)
        if rng.random() < FACE_CHANCES["turn"]:
            picture, points = hard_faces.turn(picture, points, rng)
        return picture, points

    def covered(self, picture: Image, points: Floats, rng: Generator) -> Image:
        covers = {"dark_glasses": hard_faces.dark_glasses, "mask": hard_faces.face_mask}
        for name, cover in (covers | {"fingers": hard_faces.fingers}).items():
            if rng.random() < FACE_CHANCES[name]:
                picture = cover(picture, points, rng)
        return super().covered(picture, points, rng)

    def validate(self, network: Network) -> dict[str, float]:
        scores = super().validate(network)
        if self.aflw_validation:
            scores |= scoring.scores_aflw(
                "aflw_validation", self.model(network), self.aflw_validation
            )
        return scores

    def test(self, network: Network) -> Evaluation:
        evaluation = super().test(network)
        if not self.aflw:
            return evaluation
        more = scoring.scores_aflw("aflw_test", self.model(network), aflw.faces(self.aflw, "test"))
        return replace(evaluation, scores=evaluation.scores | more)

    def _add_aflw(self, root: Path, settings: Settings) -> None:
        faces, self.aflw_validation = aflw.split(root, settings.validation, settings.seed)
        complete = partial(model_labels.completed, teacher=load(model_path("accurate")))
        added = prepared(
            "Cutting out AFLW's faces", lambda f: self.data.cut_out(complete(f)), faces
        )
        profiles = [face for face in added if _is_profile(face.weights)]
        self.training = LABELLED_REPEATS * [*self.training, *added, *profiles]
        self.files = [*self.files, *(face.path for face in faces)]
        self.data_credit.append(aflw.CREDIT)

    def _add_model_labelled(self, scenes: list[datasets.Scene], kept: Path, credit: str) -> None:
        teacher = load(model_path("accurate"))
        faces = model_labels.of_scenes(scenes, teacher, kept)
        self.training = [*self.training, *prepared("Cutting out faces", self.data.cut_out, faces)]
        self.files = [*self.files, *(face.path for face in faces)]
        self.data_credit.append(f"{credit}. {len(faces)} faces, model-labelled")


def _is_profile(weights: Floats | None) -> bool:
    return (
        weights is not None and int((weights == model_labels.HIDDEN_WEIGHT).sum()) >= PROFILE_HIDDEN
    )


def _unchanged(before: Image, after: Image, points: Floats) -> Floats:
    x, y = np.clip(points.round(), 0, SIDE - 1).astype(int).T
    return (before[y, x] == after[y, x]).all(axis=1)


def _badly_photographed(picture: Image, centre: Floats, rng: Generator) -> Image:
    if rng.random() < CHANCES["shade"]:
        picture = hard_faces.shade(picture, rng)
    if rng.random() < CHANCES["shake"]:
        picture = hard_faces.shake(picture, rng)
    picture = augment.recolour(picture, rng)
    if (light := rng.random()) < CHANCES["backlight"] + CHANCES["shadow"]:
        darken = hard_faces.backlight if light < CHANCES["backlight"] else hard_faces.shadow
        return darken(picture, centre, 0.7 * SIDE, rng)
    return augment.degrade(picture, rng, most_shrink=4.5)
