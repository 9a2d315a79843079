"""WebMorph's 189 points: the "fast" network, taught the rest on London and 3DSK.

Those faces are all neutral and look ahead. So their irises are moved at random, and faces with
other expressions are added, whose 189 points are estimated from their 68.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.boxes import bounding
from facelab.core.geometry import apply, crop, fit_similarity, similarity
from facelab.core.parallel import in_order
from facelab.core.template import IBUG68, Template
from facelab.io.images import read_image
from facelab.models.checkpoint import Network
from facelab.models.keypoints import MODELS, landmarks, model_path
from facelab.models.keypoints.framing import Framing
from facelab.models.keypoints.model import PointModel, load
from facelab.models.keypoints.transfer import Transfer
from facelab.ops import face_region
from facelab.training.data import augment, datasets, hard_faces, labelled_faces
from facelab.training.data.labelled_faces import LabelledFace
from facelab.training.evaluation import figures, scoring
from facelab.training.evaluation.scoring import FaceResult
from facelab.training.networks.networks import LandmarkNetwork
from facelab.training.networks.warm_start import take_weights
from facelab.training.recipe import Evaluation, Recipe, Sample, Settings
from facelab.training.recipes.landmarks import SIDE, outline_neighbours, point_losses

DEFAULTS = Settings(out=Path("runs"), epochs=30, batch_size=16, rate=7e-4, validation=0.07)
TEMPLATE = Template.load("webmorph189")
CREDIT_3DSK = "3DSK face set: DeBruine and Jones (2020). CC BY; photos by 3D.sk"
TEST_EVERY = 5  # Every fifth person is kept out of the fit.
LABELLED_REPEATS, WILD_FACES = 6, 500
CUT_OUT_SIDE, CUT_OUT_ZOOM = 480, 2.4  # Over the head's view.
FEATURE_POINTS = np.s_[:109]  # Eyes, nose, brows and lips.
GLANCE = 0.2  # Of an eye's width, at most.


@dataclass(frozen=True)
class Example:
    image: Image
    guide: Floats
    points: Floats
    is_labelled: bool  # Otherwise its points are an estimate.


def pupil_percent(result: FaceResult, points: Floats, part: slice = np.s_[:]) -> float:
    labels = result.face.points
    misses = np.linalg.norm(points - labels, axis=1)[part]
    return float(100 * misses.mean() / np.linalg.norm(labels[0] - labels[1]))


class WebMorphRecipe(Recipe):
    name = MODELS["webmorph189"]
    terms = "Non-commercial research only, inherited from 300-W."

    def __init__(self, london: Path, dsk: Path, w300: Path, settings: Settings) -> None:
        self.data_credit = [labelled_faces.LONDON_CREDIT, CREDIT_3DSK, labelled_faces.CREDIT_300W]
        self.data_credit.append("The 189 points of smiling and 300-W faces are model-labelled")
        neutral = next(london.glob("neutral*"), london / "neutral")
        sets = [labelled_faces.own_faces(folder, len(TEMPLATE)) for folder in (neutral, dsk)]
        self.tests = {
            n: own[TEST_EVERY - 1 :: TEST_EVERY]
            for n, own in zip(("london", "3dsk"), sets, strict=True)
        }
        rest = [face for own in sets for n, face in enumerate(own, 1) if n % TEST_EVERY]
        faces, self.held = datasets.split_off(
            rest, settings.validation, settings.seed, lambda f: f.group
        )
        guides = list(in_order(_guide, [face.path for face in faces]))
        self.transfer = _transfer([face.points for face in faces], guides)
        framing = self.transfer.framing
        self.record_entries = {"framing": framing.to_record(), "guide": MODELS["accurate"]}
        self.record_entries |= {"guide_shape": self.transfer.guide_shape.round(3).tolist()}

        people = {face.path.stem.partition("_")[0] for face in faces}
        smiling = [
            p for p in datasets.images_in(london, "smiling*") if p.stem.partition("_")[0] in people
        ]
        wild = sorted(labelled_faces.faces_300w(w300, "train"), key=lambda f: _turn(f.points))
        wild = [face for face in wild if np.ptp(face.points[:, 0]) > 150][: 2 * WILD_FACES : 2]
        labelled = [self._example(f.path, g, f.points) for f, g in zip(faces, guides, strict=True)]
        self.training = LABELLED_REPEATS * labelled + [
            self._example(f.path, f.points) for f in wild
        ]
        self.training += 2 * list(in_order(lambda path: self._example(path, _guide(path)), smiling))
        self.validation = [self._example(f.path, _guide(f.path), f.points) for f in self.held]
        self.neighbours = torch.tensor(outline_neighbours(framing.mean_shape, TEMPLATE))
        self.in_face = np.isin(np.arange(len(TEMPLATE)), TEMPLATE.face)
        # An estimate is good where the 68 have a line of their own.
        known = [n for name in ("mouth", "eyes", "jaw") for n in TEMPLATE.indices(name)]
        self.estimate_weights = np.where(np.isin(np.arange(len(TEMPLATE)), known), 0.5, 0.12)
        self.estimate_weights *= self.in_face & ~self.transfer.follows_gaze

    def network(self, pretrained: bool) -> nn.Module:
        """Each new point starts with the heat map of the nearest of the 68."""
        network = LandmarkNetwork(len(TEMPLATE), SIDE, pretrained=False)
        if not pretrained:
            return network
        known, rng = LandmarkNetwork(len(IBUG68), SIDE, pretrained=False), np.random.default_rng(0)
        chosen = rng.integers(len(self.training), size=96)
        take_weights(
            known,
            model_path("fast"),
            np.stack([self.sample(self.training[n], rng)[0] for n in chosen]),
        )
        network.features = known.features
        shape, guide = self.transfer.framing.mean_shape, self.transfer.guide_shape
        nearest = self.transfer.weights.argmax(axis=1)
        rows = torch.tensor(np.r_[nearest, nearest + len(guide), nearest + 2 * len(guide)])
        scale = np.where(self.in_face, self.transfer.face_frame(guide)[0, 0], 1)
        offsets = np.r_[
            np.zeros(len(shape)), ((shape - guide[nearest]).T * scale).ravel() / known.STRIDE
        ]
        state = {name: value[rows] for name, value in known.head.state_dict().items()}
        network.head.load_state_dict(state | {"bias": state["bias"] + torch.tensor(offsets)})
        return network

    def sample(self, example: Example, rng: Generator) -> Sample:
        if example.is_labelled and rng.random() < 0.5:
            example = _glancing(example, rng.uniform(-GLANCE, GLANCE))
        is_close = not example.is_labelled or rng.random() < 0.58
        distortion = augment.random_distortion(rng, stretch=0.07, shear=0.05)
        guide = augment.move_points(distortion, example.guide, IBUG68.twins)
        frame = self.transfer.face_frame(guide) if is_close else self.transfer.head_frame(guide)
        centre = self.transfer.framing.centre
        jitter = similarity(
            centre + rng.normal(0, 3, 2), centre, np.exp(rng.normal(0, 0.05)), rng.normal(0, 0.06)
        )
        matrix = jitter @ frame @ distortion
        picture = crop(example.image, matrix, (SIDE, SIDE))
        points = augment.move_points(matrix, example.points, TEMPLATE.twins)
        if example.is_labelled and not is_close and rng.random() < 0.5:
            other = self.training[int(rng.integers(len(self.training)))].image
            picture = augment.clutter(picture, bounding(points), other, rng)
        if rng.random() < 0.15:
            picture = hard_faces.shade(picture, rng)
        if rng.random() < 0.85:
            picture = augment.degrade(augment.recolour(picture, rng), rng, most_shrink=2)
        weights = np.where(self.in_face, 1 if is_close else 0.5, not is_close)
        weights = weights if example.is_labelled else self.estimate_weights
        return picture, points.astype(np.float32), weights.astype(np.float32)

    def draw(self, sample: Sample) -> Image:
        return figures.with_points(sample[0], sample[1][sample[2] > 0])

    def loss(self, network: LandmarkNetwork, batch: Sequence[Tensor]) -> Tensor:
        images, labels, weights = batch
        shown = torch.ones(len(images), dtype=torch.bool, device=images.device)
        fit, surprise = point_losses(network, images, labels, shown, self.neighbours)
        return ((fit + 0.2 * surprise) * weights).mean()

    def validate(self, network: Network) -> dict[str, float]:
        return _scores("validation", self._results(network, self.held))

    def test(self, network: Network) -> Evaluation:
        results = {name: self._results(network, faces) for name, faces in self.tests.items()}
        scores = {k: v for name, own in results.items() for k, v in _scores(name, own).items()}
        every = [result for own in results.values() for result in own]
        return figures.face_cases(
            scores, every, pupil_percent, "{:.1f}%", "People kept out of the fit"
        )

    def _results(self, network: Network, faces: list[LabelledFace]) -> list[FaceResult]:
        """The baseline is the mean shape, placed by the 68 points."""
        framing, results = self.transfer.framing, []
        model = PointModel(network, framing, load(model_path("accurate")), self.transfer)
        for face in faces:
            image, box = read_image(face.path), bounding(face.points[TEMPLATE.face])
            [guide] = load(model_path("accurate")).place(image, box[None])
            baseline = apply(
                np.linalg.inv(self.transfer.head_frame(guide.points)), framing.mean_shape
            )
            results.append(FaceResult(face, box, model.polish(image, [guide])[0].points, baseline))
        return results

    def _example(self, path: Path, guide: Floats, labels: Floats | None = None) -> Example:
        middle = ((CUT_OUT_SIDE - 1) / 2,) * 2
        matrix = similarity(
            self.transfer.framing.centre, middle, CUT_OUT_ZOOM
        ) @ self.transfer.head_frame(guide)
        image = crop(read_image(path), matrix, (CUT_OUT_SIDE,) * 2)
        points = self.transfer.estimate(guide) if labels is None else labels
        return Example(image, apply(matrix, guide), apply(matrix, points), labels is not None)


def _guide(path: Path) -> Floats:
    return np.asarray(landmarks(path, max_faces=1)[0].points)


def _turn(points: Floats) -> float:
    return abs(points[30, 0] - points[[1, 15], 0].mean()) / np.ptp(points[:, 0])


def _transfer(shapes: list[Floats], guides: list[Floats]) -> Transfer:
    upright = np.asarray(IBUG68.shape)
    both = [
        apply(fit_similarity(g, upright), np.vstack([g, s]))
        for s, g in zip(shapes, guides, strict=True)
    ]
    guide, shape = np.split(np.mean(both, axis=0), [len(IBUG68)])
    view = Framing((SIDE, SIDE), np.zeros(4), "upright", shape, TEMPLATE).around_points(shape)
    guide, shape = apply(view, guide), apply(view, shape)
    return Transfer(Framing((SIDE, SIDE), bounding(guide), "shape", shape, TEMPLATE), guide)


def _scores(prefix: str, results: list[FaceResult]) -> dict[str, float]:
    """In percent of the distance between the pupils."""
    return scoring.beside_baseline(
        f"{prefix}_error_percent", pupil_percent, results
    ) | scoring.beside_baseline(
        f"{prefix}_feature_error_percent", lambda r, p: pupil_percent(r, p, FEATURE_POINTS), results
    )


def _glancing(example: Example, share: float) -> Example:
    """Both irises slide sideways behind the lids, by that share of an eye's width."""
    image, points = example.image.copy(), example.points.copy()
    for side in ("left", "right"):
        lids, iris = (TEMPLATE.select(points, f"{side}_{part}") for part in ("eye", "iris"))
        window, corner = face_region.window_around(lids, size_of(image))
        (low, high), (left, right) = (
            np.sort(own[:, 0] - corner[0])[[0, -1]] for own in (lids, iris)
        )
        shift = np.clip(share * (high - low), min(low - left + 1, 0), max(high - right - 1, 0))
        rows, columns = np.indices(image[window].shape[:2], np.float32)
        source = np.interp(
            columns,
            [low, left + shift - 1, right + shift + 1, high],
            [low, left - 1, right + 1, high],
        )
        slid = cv2.remap(image[window], source.astype(np.float32), rows, cv2.INTER_LINEAR)
        opening = face_region.mask(
            cv2.convexHull((lids - corner).astype(np.float32))[:, 0], size_of(slid), 0
        )
        image[window] = cv2.blendLinear(slid, image[window], opening, 1 - opening)
        points[[*TEMPLATE.indices(f"{side}_iris"), *TEMPLATE.anchors[f"{side}_eye"]], 0] += shift
    return replace(example, image=image, points=points)
