"""The sliding-window recipe: fit, mine the mistakes, and fit again."""

import sys
import time
from dataclasses import asdict, dataclass, replace
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
import torch

from facelab.core.arrays import Floats, Image
from facelab.core.boxes import around, centres, sides
from facelab.io.images import read_image
from facelab.models.detection import MODELS, hog, sliding_window
from facelab.models.detection.search import DEFAULT_THRESHOLD, least_logit
from facelab.models.detection.sliding_window import SlidingWindow
from facelab.training.data import datasets
from facelab.training.evaluation import figures, report, scoring
from facelab.training.hog import classifiers, windows
from facelab.training.hog.data import FACE_BOX, HogData
from facelab.viz import model_card

GATE_SHARE = 0.02  # Of random windows, that pass the SVM and reach the network.
SUSPECT_SHARE = 0.001  # Of random windows, that are scored in validation and mined.
MOST_NETWORK_ROUNDS = 2
MOST_MINED = 20_000
WIDER_SCENES_A_ROUND = 500
PAGES_A_ROUND = 30


@dataclass(frozen=True)
class HogSettings:
    """The defaults make the shipped checkpoints."""

    cell: int = 3
    mirrors: bool = True
    noise: bool = False
    median: bool = False
    jitter: bool = True
    negatives: int = 30_000
    mining_rounds: int = 4
    epochs: int = 12  # The network's, in each round.
    svm_threshold: float | None = None  # For the test scenes only.
    seed: int = 0


class HogRun:
    def __init__(self, data: HogData, settings: HogSettings) -> None:
        self.data, self.settings = data, settings
        self.rng, self.started = np.random.default_rng(settings.seed), time.monotonic()
        torch.manual_seed(settings.seed)
        faces = data.faces
        faces = np.concatenate([faces, faces[:, :, ::-1]]) if settings.mirrors else faces
        copies = [windows.with_noise(faces, self.rng)] if settings.noise else []
        copies += [windows.median_filtered(faces)] if settings.median else []
        self.positives = np.concatenate([faces, *copies])
        self.negatives = windows.random_negatives(data.faceless, settings.negatives, self.rng)
        self.validation_negatives = windows.random_negatives(data.faceless, 5000, self.rng)
        self.curve: list[dict[str, float]] = []
        self.suspect = 0.0  # The latest classifier's output at SUSPECT_SHARE.

    def train_svm(self) -> SlidingWindow:
        side = hog.WINDOW // self.settings.cell
        blank = np.zeros((side, side, hog.CHANNELS), np.float32)
        detector = SlidingWindow(blank, 0, FACE_BOX, np.ones(2))
        self.curve = []
        for number in range(1 + self.settings.mining_rounds):
            if number:
                self._mine(detector)
            copies = [self._jittered(self.positives)] if self.settings.jitter else []
            positives = np.concatenate([self.positives, *copies])
            features, labels = self._labelled(positives, self.negatives)
            weights, bias = classifiers.fit_svm(features, labels)
            loss = classifiers.squared_hinge(features @ weights + bias, labels)
            detector = replace(detector, template=weights.reshape(blank.shape), bias=bias)
            detector = self._validated(detector, loss)
        return detector

    def train_network(self, svm: SlidingWindow) -> SlidingWindow:
        """Start from the negatives that the SVM was trained on, and mine the network's own."""
        network = classifiers.new_network(svm.template.size)
        ordinary = classifiers.features_of(self.validation_negatives, svm.cell)
        gate = float(np.quantile(ordinary @ svm.template.ravel() + svm.bias, 1 - GATE_SHARE))
        detector = replace(svm, gate=gate)
        self.curve = []

        def epoch() -> tuple[Floats, Floats]:
            negatives = self.rng.permutation(self.negatives)[: 3 * len(self.positives)]
            half = len(negatives) // 2
            # Jitter on faces alone would leave traces that the network could tell them by.
            negatives[:half] = self._jittered(negatives[:half, :, ::-1].copy())
            return self._labelled(self._jittered(self.positives), negatives)

        # The SVM's rounds have found most of the hard negatives.
        for number in range(1 + min(self.settings.mining_rounds, MOST_NETWORK_ROUNDS)):
            if number:
                self._mine(detector)
            layers, loss = classifiers.fit_network(network, epoch, self.settings.epochs)
            detector = self._validated(replace(detector, layers=layers), loss)
        return detector

    def export(self, detector: SlidingWindow, folder: Path, command: str) -> dict[str, float]:
        """Write the checkpoint, its record and its report, and return the scores."""
        data, minutes = self.data, (time.monotonic() - self.started) / 60
        path = folder / MODELS["hog-mlp" if detector.layers else "hog-svm"]
        detector.save(path)
        saved = sliding_window.read(path)
        scored = replace(saved, least_output=self.settings.svm_threshold)
        evaluation = figures.scene_cases(
            scoring.on_wider(scored, data.wider_test),
            scoring.on_cmu_mit(scored, data.cmu_mit),
            DEFAULT_THRESHOLD if scored.least_output is None else 0,
        )
        scores = {"validation_ap": self.curve[-1]["validation_ap"]} | evaluation.scores
        entries = {
            "command": command,
            "seed": self.settings.seed,
            "settings": asdict(self.settings),
            "data": {
                "credit": data.credit,
                "training_items": len(self.positives) + len(self.negatives),
                "validation_items": len(data.validation),
            },
            "terms": datasets.DETECTOR_TERMS,
            "trained": {"minutes": minutes},
            "curves": self.curve,
            "filters": _filters(saved),
        }
        faces = self._jittered(self.rng.choice(self.positives, 12))
        samples = [figures.labelled_window(face, True) for face in faces]
        samples += [figures.labelled_window(n, False) for n in self.rng.choice(self.negatives, 12)]
        report.write_files(path, data.files, data.folders)
        report.write(path, entries, samples, replace(evaluation, scores=scores))
        return scores

    def _jittered(self, faces: Image) -> Image:
        if self.settings.jitter:
            return windows.jittered(faces, self.settings.cell, self.rng)
        return faces

    def _labelled(self, positives: Image, negatives: Image) -> tuple[Floats, Floats]:
        features = classifiers.features_of(
            np.concatenate([positives, negatives]), self.settings.cell
        )
        return features, np.repeat(np.array([1, -1], np.float32), [len(positives), len(negatives)])

    def _mine(self, detector: SlidingWindow) -> None:
        chosen = self.rng.permutation(len(self.data.scenes))[:WIDER_SCENES_A_ROUND]
        scenes = [*self.data.faceless, *(self.data.scenes[index] for index in chosen)]
        pictures = ((read_image(scene.path), scene.boxes) for scene in scenes)
        pages = windows.pages_of_text(PAGES_A_ROUND, self.rng)
        mistakes = windows.mined(detector, chain(pictures, pages), self.suspect, MOST_MINED)
        self.negatives = np.concatenate([self.negatives, mistakes])

    def _validated(self, detector: SlidingWindow, loss: float) -> SlidingWindow:
        """Add a point to the curve, and fit the box and the scores to the validation scenes."""
        features, labels = self._labelled(self.data.validation_faces, self.validation_negatives)
        if detector.layers:
            outputs = detector.network_outputs(features)
            held_out = classifiers.log_loss(outputs, labels)
        else:
            outputs = features @ detector.template.ravel() + detector.bias
            held_out = classifiers.squared_hinge(outputs, labels)
        self.suspect = float(np.quantile(outputs[labels < 0], 1 - SUSPECT_SHARE))
        detector = _cut_at(replace(detector, calibration=np.array([0.5, 0])), self.suspect)
        results = scoring.on_clear_faces(detector, self.data.validation)
        point = {"round": len(self.curve), "negatives": len(self.negatives), "loss": loss}
        point |= {"validation_loss": held_out, "validation_ap": scoring.ap(results)}
        self.curve.append(point)
        print("  ".join(f"{name} {value:.5g}" for name, value in point.items()), file=sys.stderr)

        is_face = np.concatenate([result.matches >= 0 for result in results])
        if not is_face.any():
            return detector
        scores = np.concatenate([result.scores for result in results]).clip(max=1 - 1e-12)
        slope, offset = detector.calibration
        outputs = (np.log(scores / (1 - scores)) - offset) / slope
        found = np.concatenate([result.boxes for result in results])[is_face]
        true = np.concatenate([r.scene.boxes[r.matches[r.matches >= 0]] for r in results])
        shift = np.median((centres(true) - centres(found)) / sides(found), axis=0)
        growth = np.median(sides(true) / sides(found), axis=0)
        side = sides(detector.face)
        face = around(centres(detector.face) + shift * side, growth * side)
        return replace(
            detector, face=face, calibration=classifiers.fit_calibration(outputs, is_face)
        )


def _cut_at(detector: SlidingWindow, output: float) -> SlidingWindow:
    """The same detector, with scores that put `output` at the threshold of every AP."""
    slope, logit = detector.calibration[0], least_logit(scoring.AP_THRESHOLD)
    return replace(detector, calibration=np.array([slope, logit - slope * output]))


def _filters(detector: SlidingWindow) -> list[dict[str, str]]:
    template = detector.template
    pictures = {
        "The SVM's template: the edges that speak for a face.": hog.glyphs(template),
        "The edges that speak against one.": hog.glyphs(-template),
    }
    if detector.layers:
        first, second = (layer[:-1].T for layer in detector.layers[:2])
        strongest = first[np.argsort(-np.linalg.norm(first, axis=1))[:4]]
        units = [hog.glyphs(unit.reshape(template.shape)) for unit in strongest]
        framed = [np.pad(unit, ((2, 2), (2, 2), (0, 0)), constant_values=255) for unit in units]
        weights = (127.5 + 127.5 * second / np.abs(second).max()).astype(np.uint8)
        pictures = {
            "Layer 1: the 4 strongest of 100 units.": np.vstack(
                [np.hstack(framed[:2]), np.hstack(framed[2:])]
            ),
            "Layer 2: a row for each of 10 units.": cv2.cvtColor(weights, cv2.COLOR_GRAY2RGB),
        }
    return [{"caption": c, "png": model_card.encoded(p[..., :1])} for c, p in pictures.items()]
