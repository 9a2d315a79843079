"""The head outline: the landmark network on the London set, in front of other backgrounds."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.boxes import bounding
from facelab.core.geometry import apply, crop, fit_similarity, resize, similarity
from facelab.core.template import HEAD100, IBUG68
from facelab.io.images import read_image
from facelab.models.keypoints import head, landmarks
from facelab.models.keypoints.framing import Framing
from facelab.models.keypoints.model import PointModel
from facelab.training.data import augment, datasets, labelled_faces
from facelab.training.data.labelled_faces import LabelledFace
from facelab.training.data.point_data import CutOut, PointData
from facelab.training.data.progress import prepared
from facelab.training.evaluation import scoring
from facelab.training.evaluation.scoring import FaceResult
from facelab.training.recipe import Sample, Settings
from facelab.training.recipes.landmarks import SIDE, HeatMapRecipe

DEFAULTS = Settings(out=Path("runs"), epochs=700, batch_size=32, rate=2e-3, validation=0.08)
TEST_EVERY = 5  # Every fifth person is kept out of the fit.
LONDON_POINT_COUNT = 189
CHANCES = {"new_background": 0.75, "cover": 0.25, "cut_off": 0.25}
# Where those have the hairline, crown, ears and neck.
HEAD_FROM_LONDON = np.r_[134:145, 148:155, 115:125, 145, 183, 184, 157]


def head_error(result: FaceResult, points: Floats, part: slice | list[int] = np.s_[68:]) -> float:
    """In pixels, with London's photos at 675×675."""
    distances = np.linalg.norm(points - result.face.points, axis=1)
    return float(distances[part].mean() / result.face.scale)


class DataLondon(PointData):
    """The 68 points are model-labelled, as they are in use. The outline is London's own."""

    terms = "Non-commercial research only, inherited from the 68-point model and the backgrounds."
    measure = ("error_px", "{:.1f} px", head_error)

    def __init__(self, root: Path, settings: Settings) -> None:
        self.credit = [labelled_faces.LONDON_CREDIT, datasets.FACELESS_CREDIT]
        labelled = labelled_faces.own_faces(
            labelled_faces.london_folder(root, "neutral"), LONDON_POINT_COUNT
        )
        faces = prepared("Placing the 68 points", _relabelled, labelled)
        self.tests = faces[TEST_EVERY - 1 :: TEST_EVERY]
        self._split([f for n, f in enumerate(faces, 1) if n % TEST_EVERY], settings)

        first = self.training[0].points
        mean = np.mean([apply(_fit(f.points, first), f.points) for f in self.training], axis=0)
        whole = Framing((SIDE, SIDE), np.zeros(4), "upright", mean, HEAD100).around_points(mean)
        self.framing = Framing(
            (SIDE, SIDE), bounding(apply(whole, mean)), "shape", apply(whole, mean), HEAD100
        )
        self.mirrored = HEAD100.twins

    def results(self, model: PointModel, faces: list[LabelledFace]) -> list[FaceResult]:
        """The baseline is the fixed offset: the mean outline, placed by the 68 points."""
        mean = self.framing.mean_shape
        return [
            FaceResult(
                face,
                bounding(face.points),
                head.with_head(read_image(face.path), face.points[: len(IBUG68)], model),
                apply(_fit(mean, face.points), mean),
            )
            for face in faces
        ]

    def _test(self, model: PointModel) -> tuple[dict[str, float], list[FaceResult], str]:
        results = self.results(model, self.tests)
        scores = scoring.beside_baseline("test_error_px", head_error, results)
        for part in ("hairline", "crown", "ears", "neck"):
            points = [
                point
                for name, line in HEAD100.lines.items()
                if part.rstrip("s") in name
                for point in line
            ]
            measure = partial(head_error, part=points)
            scores |= scoring.beside_baseline(f"{part}_error_px", measure, results)
        return scores, results, "London people kept out of the fit"


class HeadRecipe(HeatMapRecipe):
    augmentation = CHANCES

    def __init__(self, london: Path, sliding_window: Path, settings: Settings) -> None:
        super().__init__(head.CHECKPOINT, DataLondon(london, settings), settings)
        scenes = datasets.faceless_scenes(sliding_window)
        self.backgrounds = [resize(read_image(scene.path), (320, 320)) for scene in scenes]
        self.files = [*self.files, *(scene.path for scene in scenes)]
        self.training, self.validation = (
            [replace(face, person=_person(face)) for face in own]
            for own in (self.training, self.validation)
        )

    def sample(self, face: CutOut, rng: Generator) -> Sample:
        if rng.random() < CHANCES["new_background"]:
            face = replace(face, image=self._elsewhere(face, rng))
        centre = self.framing.centre
        shift, scale = rng.normal(0, 0.035 * SIDE, 2), np.exp(rng.normal(0, 0.08))
        jitter = similarity(centre - shift, centre, scale, rng.normal(0, 0.08))
        picture, points = self.view(face, self.distortion(rng, stretch=0.08, shear=0.07), jitter)
        if rng.random() < CHANCES["cover"]:
            picture = augment.occlude(picture, self._background(size_of(picture), rng), rng)
        picture = augment.degrade(augment.recolour(picture, rng), rng, most_shrink=3)
        if rng.random() < CHANCES["cut_off"]:
            picture = augment.cut_off(picture, rng, most=0.3)
        return picture, points, np.ones(len(points), np.float32)

    def _elsewhere(self, face: CutOut, rng: Generator) -> Image:
        background, person = self._background(size_of(face.image), rng), np.asarray(face.person)
        return cv2.blendLinear(face.image, background, person, 1 - person)

    def _background(self, size: tuple[int, int], rng: Generator) -> Image:
        scene = self.backgrounds[int(rng.integers(len(self.backgrounds)))]
        matrix = similarity(rng.uniform(0, 320, 2), (0, 0), augment.log_uniform(rng, 0.8, 12))
        return crop(scene, matrix, size, cv2.BORDER_REFLECT)


def _fit(source: Floats, target: Floats) -> Floats:
    return fit_similarity(source[: len(IBUG68)], target[: len(IBUG68)])


def _relabelled(face: LabelledFace) -> LabelledFace:
    image = read_image(face.path)
    box = scoring.detected_box(image, face.points)
    [found] = landmarks(image, boxes=[bounding(face.points) if box is None else box])
    points = np.vstack([np.asarray(found.points), face.points[HEAD_FROM_LONDON]])
    return replace(face, points=points, scale=image.shape[1] / 675)


def _person(face: CutOut) -> Floats:
    """How much of each pixel is the person. The wall and the shirts are light and grey."""
    _, saturation, value = cv2.split(cv2.cvtColor(face.image, cv2.COLOR_RGB2HSV))
    person = ((saturation > 28) | (value < 135)).astype(np.uint8)
    inner = face.points[HEAD100.indices("face")]
    cv2.fillConvexPoly(person, cv2.convexHull(inner.astype(np.int32)), (1,))
    solid = cv2.morphologyEx(person, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    return cv2.GaussianBlur(
        cv2.erode(solid, np.ones((3, 3), np.uint8)).astype(np.float32), (3, 3), 0
    )
