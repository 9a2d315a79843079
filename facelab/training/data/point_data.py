"""What each data set settles for a keypoint model: its splits, its framing and its scores."""

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from facelab.core.arrays import Floats, Image, Indices, Size, size_of
from facelab.core.boxes import areas, around, bounding, centres, sides
from facelab.core.errors import InputError
from facelab.core.geometry import apply, corners, crop, resizing, similarity, spread
from facelab.core.template import IBUG68, Template, shipped
from facelab.io.images import read_image
from facelab.models.keypoints.framing import MARGIN, Framing, Refit, whole_box
from facelab.models.keypoints.model import PointModel
from facelab.training.data import augment, labelled_faces
from facelab.training.data.datasets import split_off
from facelab.training.data.labelled_faces import LabelledFace
from facelab.training.data.progress import prepared
from facelab.training.evaluation import figures, scoring
from facelab.training.evaluation.scoring import FaceResult, Measure, known_box
from facelab.training.recipe import Evaluation, Settings

CUT_OUT_DETAIL = 1.4  # A cut-out's resolution over the network's, at most.
CUT_OUT_REACH = 1.55  # Its side over the network's frame.
LEAST_SPREAD_TO_REFIT = 0.2  # Of the face's box. Points that lie closer can't frame a crop.


@dataclass(frozen=True)
class CutOut:
    """A face and its surroundings, small enough to keep a whole data set in memory."""

    image: Image
    points: Floats
    box: Floats
    weights: Floats | None = None
    visible: Floats | None = None
    person: Floats | None = None  # How much of each pixel is the person, where that is needed.


class PointData(ABC):
    credit: list[str]
    terms: str
    framing: Framing
    mirrored: Indices | None  # Each point's twin in a mirror, if the scheme is symmetric.
    training: list[LabelledFace]
    validation: list[LabelledFace]
    measure: tuple[str, str, Measure]  # A score's name, its caption, and the function.

    @abstractmethod
    def _test(self, model: PointModel) -> tuple[dict[str, float], list[FaceResult], str]:
        """Scores, each face's result, and what those faces are."""

    def results(self, model: PointModel, faces: list[LabelledFace]) -> list[FaceResult]:
        return scoring.on_known_boxes(model, faces)

    def validate(self, model: PointModel) -> dict[str, float]:
        name, _, measure = self.measure
        results = self.results(model, self.validation)
        return scoring.beside_baseline(f"validation_{name}", measure, results)

    def test(self, model: PointModel) -> Evaluation:
        scores, results, subject = self._test(model)
        _, caption, measure = self.measure
        return figures.face_cases(scores, results, measure, caption, subject)

    def cut_out(self, face: LabelledFace) -> CutOut:
        image, box = read_image(face.path), known_box(face)
        seen = apply(
            np.linalg.inv(self.framing.around(box, face.points)), corners(self.framing.size)
        )
        frame_width = np.linalg.norm(seen[1] - seen[0])
        reach = CUT_OUT_REACH / 2 * frame_width
        low = np.clip(np.floor(seen.mean(axis=0) - reach), 0, size_of(image))
        high = np.clip(seen.mean(axis=0) + reach, 0, size_of(image))
        if (high - low).min() < 2:
            raise InputError(f"{face.path}: its points lie outside the picture")
        scale = min(1.0, CUT_OUT_DETAIL * self.framing.size[0] / frame_width)
        matrix = similarity(low, (0, 0), scale)
        width, height = np.ceil((high - low) * scale).astype(int)
        box = apply(matrix, box.reshape(2, 2)).ravel()
        picture = crop(image, matrix, (width, height))
        return CutOut(picture, apply(matrix, face.points), box, face.weights, face.visible)

    def _split(self, faces: list[LabelledFace], settings: Settings) -> None:
        self.training, self.validation = split_off(
            faces, settings.validation, settings.seed, lambda face: face.group
        )
        if not self.training:
            raise InputError("nothing is left to train on: give more data or less validation")

    def _set_framing(self, framing: Framing) -> None:
        """Take `framing`, with the mean of the training shapes in it."""
        shapes = [apply(framing.around(known_box(f), f.points), f.points) for f in self.training]
        self.framing = replace(framing, mean_shape=np.mean(shapes, axis=0))


class Data300W(PointData):
    terms = "Research only: the authors of 300-W extend its terms to models trained on it."
    mirrored = IBUG68.twins
    measure = ("nme", "NME {:.2f}", scoring.eye_percent)

    def __init__(self, root: Path, settings: Settings, side: int, refit: Refit) -> None:
        self.credit = [labelled_faces.CREDIT_300W]
        self._split(labelled_faces.faces_300w(root, "train"), settings)
        self.validation = _with_detected_boxes(self.validation)
        self.tests = {n: labelled_faces.faces_300w(root, n) for n in ("common", "challenging")}
        box = around(np.full(2, (side - 1) / 2), np.full(2, side / 1.35))
        framing = Framing((side, side), box, refit, np.empty((0, 2)), IBUG68)
        # The closer the first crop is to the one that the points frame, the fewer passes it takes.
        sample = _with_detected_boxes(self.training[:: 1 + len(self.training) // 200])
        framed = [_framed_box(framing.around_points(face.points), face) for face in sample]
        self._set_framing(replace(framing, face=np.median(framed, axis=0)))

    def _test(self, model: PointModel) -> tuple[dict[str, float], list[FaceResult], str]:
        return *scoring.scores_300w(model, self.tests), "300-W's test faces"


class DataImm(PointData):
    """The network's frame is an IMM photo: `whole`, or moved so that its face is where most are."""

    terms = "Education and research only, with citation of the IMM Face Database."
    measure = ("error_px", "{:.1f} px", scoring.pixels)

    def __init__(
        self, root: Path, settings: Settings, size: Size, template: Template, whole: bool = False
    ) -> None:
        imm58 = shipped()["imm58"]
        kept = list(range(len(imm58)) if template == imm58 else imm58.anchors["nose"])
        self.credit = [labelled_faces.IMM_CREDIT]
        faces = labelled_faces.faces_imm(root, "train")
        if whole:
            faces = [replace(face, box=whole_box(read_image(face.path))) for face in faces]
        else:
            faces = _with_detected_boxes(faces)
        self._split([replace(face, points=face.points[kept]) for face in faces], settings)
        self.tests = [
            replace(face, points=face.points[kept])
            for face in labelled_faces.faces_imm(root, "test")
        ]
        if not self.tests:
            raise InputError(f"{root}: the test people, 33 to 40, are missing")
        shrink = resizing(size_of(read_image(faces[0].path)), size)
        box = np.mean([_moved_box(shrink, face) for face in self.training], axis=0)
        self._set_framing(Framing(size, box, "none", np.empty((0, 2)), template, whole))
        self.mirrored = template.twins

    def _test(self, model: PointModel) -> tuple[dict[str, float], list[FaceResult], str]:
        return *scoring.scores_imm(model, self.tests), "IMM's test people"


class OwnData(PointData):
    """Any scheme. The frame holds the face's box and the mean shape."""

    terms = "Those of the data that it was trained on."
    measure = ("error_percent", "{:.1f}% of the box", scoring.box_percent)

    def __init__(self, source: Path, settings: Settings, side: int) -> None:
        self.credit = [f"Own data: {source.resolve().name}"]
        labelled = labelled_faces.own_faces(source)
        self._split(faces := _with_detected_boxes(labelled), settings)
        self.is_of_people = faces is not labelled  # The detector finds most of them.
        shape, unit_box = _mean_in_box(self.training), np.array([[-0.5, -0.5], [0.5, 0.5]])
        both = bounding(np.vstack([shape, unit_box]))
        scale = side / (MARGIN * np.ptp(both.reshape(2, 2), axis=0).max())
        matrix = similarity(centres(both), ((side - 1) / 2,) * 2, scale)
        refit: Refit = "shape" if spread(shape) >= LEAST_SPREAD_TO_REFIT else "none"
        box = apply(matrix, unit_box).ravel()
        recorded = Counter(face.template for face in self.training if face.template)
        template = recorded.most_common(1)[0][0] if recorded else Template.guess(shape)
        self.mirrored = template.twins if template.mirror_pairs else augment.mirror_table(shape)
        if self.mirrored is not None and not template.mirror_pairs:
            pairs = tuple((a, b) for a, b in enumerate(self.mirrored.tolist()) if a < b)
            template = replace(template, mirror_pairs=pairs)
        self._set_framing(Framing((side, side), box, refit, apply(matrix, shape), template))

    def _test(self, model: PointModel) -> tuple[dict[str, float], list[FaceResult], str]:
        return {}, self.results(model, self.validation), "The validation faces"


def landmark_data(source: Path, settings: Settings, side: int, refit: Refit) -> PointData:
    """300-W, known by its test folders, keeps its own split; anything else is a user's own."""
    if labelled_faces.is_300w(source):
        return Data300W(source, settings, side, refit)
    return OwnData(source, settings, side)


def _with_detected_boxes(faces: list[LabelledFace]) -> list[LabelledFace]:
    """Give each face the box that it would get in use.

    A face that the detector misses gets the box that the others have around their points. Where
    it misses most, as with animals, users will give boxes too, so the labelled ones stay.
    """
    detected = prepared(
        "Finding faces",
        lambda f: replace(f, box=scoring.detected_box(read_image(f.path), f.points)),
        faces,
    )
    found = [face for face in detected if face.box is not None]
    if 2 * len(found) <= len(faces):
        if narrow := [f for f in faces if f.box is None and spread(f.points) < 2]:
            raise InputError(f"{narrow[0].path}: no face found; give its box in a dlib XML list")
        return faces
    shape = _mean_in_box(found)
    usual_side = float(np.median([np.sqrt(areas(known_box(face))) for face in found]))

    def inferred(points: Floats) -> Floats:
        side = spread(points) / spread(shape) if spread(shape) > 0.05 else usual_side
        return around(points.mean(axis=0) - side * shape.mean(axis=0), np.full(2, side))

    return [f if f.box is not None else replace(f, box=inferred(f.points)) for f in detected]


def _mean_in_box(faces: list[LabelledFace]) -> Floats:
    """The mean shape, where the box is centred on the origin and has an area of 1."""
    boxes = np.array([known_box(face) for face in faces])[:, None]
    points = np.array([face.points for face in faces])
    return ((points - centres(boxes)) / np.sqrt(areas(boxes))[..., None]).mean(axis=0)


def _framed_box(matrix: Floats, face: LabelledFace) -> Floats:
    """The box with its centre and size mapped, but not tilted."""
    box = known_box(face)
    return around(apply(matrix, centres(box)), sides(box) * np.hypot(*matrix[0, :2]))


def _moved_box(matrix: Floats, face: LabelledFace) -> Floats:
    return apply(matrix, known_box(face).reshape(2, 2)).ravel()
