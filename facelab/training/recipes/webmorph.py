"""WebMorph's 189 points: the "fast" network, taught the rest on London and 3DSK.

Those faces are all neutral and look ahead. So their irises are moved at random, and faces with
other expressions are added, whose 189 points are estimated from their 68.
"""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from facelab.core.arrays import Floats, size_of
from facelab.core.boxes import bounding
from facelab.core.geometry import apply
from facelab.core.template import Template
from facelab.io.images import read_image
from facelab.models.checkpoint import Network
from facelab.models.keypoints import MODELS
from facelab.ops import face_region
from facelab.training.data import datasets, labelled_faces
from facelab.training.data.labelled_faces import CREDIT_3DSK, LabelledFace, london_folder
from facelab.training.data.progress import prepared
from facelab.training.evaluation import figures, scoring
from facelab.training.evaluation.scoring import FaceResult
from facelab.training.recipe import Evaluation, Sample, Settings
from facelab.training.recipes import transfer
from facelab.training.recipes.transfer import Example, TransferRecipe, guide_of

DEFAULTS = Settings(out=Path("runs"), epochs=30, batch_size=16, rate=7e-4, validation=0.07)
TEMPLATE = Template.load("webmorph189")
TEST_EVERY = 5  # Every fifth person is kept out of the fit.
LABELLED_REPEATS, WILD_FACES = 6, 500
FEATURE_POINTS = np.s_[:109]  # Eyes, nose, brows and lips.
GLANCE = 0.2  # Of an eye's width, at most.
CHANCES = transfer.CHANCES | {"glance": 0.5}


def pupil_percent(result: FaceResult, points: Floats, part: slice = np.s_[:]) -> float:
    labels = result.face.points
    misses = np.linalg.norm(points - labels, axis=1)[part]
    return float(100 * misses.mean() / np.linalg.norm(labels[0] - labels[1]))


class WebMorphRecipe(TransferRecipe):
    name = MODELS["webmorph189"]
    terms = "Non-commercial research only, inherited from 300-W."
    augmentation = CHANCES

    def __init__(self, london: Path, dsk: Path, w300: Path, settings: Settings) -> None:
        self.data_credit = [labelled_faces.LONDON_CREDIT, CREDIT_3DSK, labelled_faces.CREDIT_300W]
        self.data_credit.append("The 189 points of smiling and 300-W faces are model-labelled")
        folders = {"london": london_folder(london, "neutral"), "3dsk": dsk}
        sets = {name: labelled_faces.own_faces(f, len(TEMPLATE)) for name, f in folders.items()}
        self.tests = {name: own[TEST_EVERY - 1 :: TEST_EVERY] for name, own in sets.items()}
        rest = [face for own in sets.values() for n, face in enumerate(own, 1) if n % TEST_EVERY]
        faces, self.held = datasets.split_off(
            rest, settings.validation, settings.seed, lambda f: f.group
        )
        guides = prepared("Placing the 68 points", guide_of, faces)
        super().__init__(transfer.fitted_transfer(faces, guides, TEMPLATE), "fast", settings)

        people = {face.path.stem.partition("_")[0] for face in faces}
        smiling = [
            LabelledFace(path, np.empty((0, 2)), path.stem)
            for path in datasets.images_in(london_folder(london, "smiling"), ".")
            if path.stem.partition("_")[0] in people
        ]
        wild = sorted(labelled_faces.faces_300w(w300, "train"), key=lambda f: _turn(f.points))
        wild = [face for face in wild if np.ptp(face.points[:, 0]) > 150][: 2 * WILD_FACES : 2]
        # An estimate is good where the 68 have a line of their own.
        known = [n for name in ("mouth", "eyes", "jaw") for n in TEMPLATE.indices(name)]
        weights = np.where(np.isin(np.arange(len(TEMPLATE)), known), 0.5, 0.12)
        weights *= self.transfer.in_face & ~self.transfer.follows_gaze

        def estimated(path: Path, guide: Floats) -> Example:
            return self.example(path, guide, self.transfer.estimate(guide), weights)

        labelled = [self.example(f.path, g, f.points) for f, g in zip(faces, guides, strict=True)]
        self.training = LABELLED_REPEATS * labelled + [estimated(f.path, f.points) for f in wild]
        self.training += 2 * prepared(
            "Labelling smiles", lambda f: estimated(f.path, guide_of(f)), smiling
        )
        self.validation = [self.example(f.path, guide_of(f), f.points) for f in self.held]
        self.files = [face.path for face in (*faces, *wild, *smiling)]

    def sample(self, example: Example, rng: Generator) -> Sample:
        if example.weights is None and rng.random() < CHANCES["glance"]:
            example = _glancing(example, rng.uniform(-GLANCE, GLANCE))
        return super().sample(example, rng)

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
        model, results = self.model(network), []
        for face in faces:
            box = bounding(face.points[TEMPLATE.face])
            [fit] = model.place(read_image(face.path), box[None])
            frame = self.transfer.head_frame((fit.guide or fit).points)
            baseline = apply(np.linalg.inv(frame), model.framing.mean_shape)
            results.append(FaceResult(face, box, fit.points, baseline))
        return results


def _turn(points: Floats) -> float:
    return abs(points[30, 0] - points[[1, 15], 0].mean()) / np.ptp(points[:, 0])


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
        slid = cv2.remap(
            image[window], np.dstack([source, rows]).astype(np.float32), None, cv2.INTER_LINEAR
        )
        opening = face_region.mask(
            cv2.convexHull((lids - corner).astype(np.float32))[:, 0], size_of(slid), 0
        )
        image[window] = cv2.blendLinear(slid, image[window], opening, 1 - opening)
        points[[*TEMPLATE.indices(f"{side}_iris"), *TEMPLATE.anchors[f"{side}_eye"]], 0] += shift
    return replace(example, image=image, points=points)
