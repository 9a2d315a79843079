"""The classic detector: a 36×36 window that slides over the HOG of an image pyramid."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.boxes import sides
from facelab.core.errors import CheckpointError
from facelab.core.geometry import resize, resizing, scaled_size, similarity
from facelab.io.files import replacing
from facelab.models import checkpoint
from facelab.models.detection import hog, search
from facelab.models.detection.hog import WINDOW

PYRAMID_STEP = 1.15
OVERHANG = 8  # How far a window may reach past the photo's edge, in its own pixels.
BAND_PIXELS = 200_000
GATED_AT_ONCE = 1024


@dataclass(frozen=True)
class Level:
    padded: Image  # Grey, with OVERHANG pixels all round.
    scale: Floats  # (2,): the photo's size over the level's.
    outputs: Floats  # The classifier's output for each window; a window starts at each cell.


@dataclass(frozen=True)
class SlidingWindow:
    """A linear SVM, and optionally a network that judges the windows which the SVM lets through."""

    template: Floats  # (cells, cells, CHANNELS)
    bias: float
    face: Floats  # (4,): the face's box within the window.
    calibration: Floats  # (2,): the slope and offset from an output to a logit.
    layers: tuple[Floats, ...] = ()  # Each has weights (inputs, outputs), then a row of biases.
    gate: float = 0.0  # The least SVM output that reaches the network.
    least_output: float | None = None  # In place of a threshold on the score. It isn't stored.

    @property
    def cell(self) -> int:
        return WINDOW // len(self.template)

    def find_faces(
        self, image: Image, threshold: float, min_face: float | None = None
    ) -> tuple[Floats, Floats]:
        """Boxes `(N, 4)` inside the photo, and their scores `(N,)`."""
        slope, offset = self.calibration
        least = (search.least_logit(threshold) - offset) / slope
        if self.least_output is not None:
            least, threshold = self.least_output, 0
        found = []
        for level in self.levels(image, min_face):
            _, boxes, outputs = self.candidates(level, least)
            found.append(np.c_[boxes, search.probability(slope * outputs + offset)])
        return search.best_of(found, size_of(image), threshold, min_face, nested=True)

    def logit_maps(self, image: Image, min_face: float | None) -> Iterator[search.LogitMap]:
        slope, offset = self.calibration
        first_centre = self.face.reshape(2, 2).mean(axis=0) - OVERHANG - 0.5
        for level in self.levels(image, min_face):
            to_level = similarity((0, 0), first_centre, self.cell)
            yield slope * level.outputs + offset, resizing((1, 1), tuple(level.scale)) @ to_level

    def candidates(self, level: Level, least: float) -> tuple[Floats, Floats, Floats]:
        """For the windows that reach `least`: their corner, their face's box and their output."""
        rows, columns = np.nonzero(level.outputs >= least)
        corners = np.c_[columns, rows] * self.cell
        boxes = (np.tile(corners - OVERHANG, 2) + self.face) * np.tile(level.scale, 2)
        return corners, boxes, level.outputs[rows, columns].astype(np.float64)

    def levels(self, image: Image, min_face: float | None) -> Iterator[Level]:
        """Every level of the pyramid, from faces of `min_face` up to one that fills the frame."""
        size, face_height = np.array(size_of(image)), sides(self.face)[1]
        scale = search.default_scale(size) if min_face is None else face_height / min_face
        search.check_enlargement(size_of(image), scale)
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        while (size * scale).min() + 2 * OVERHANG >= WINDOW:
            # Each level comes from the nearest halving. From the level before, it would blur.
            while 2 * scale * size[0] <= grey.shape[1] and min(grey.shape) > 1:
                grey = resize(grey, (grey.shape[1] // 2, grey.shape[0] // 2))
            method = cv2.INTER_CUBIC if scale > 1 else cv2.INTER_LINEAR
            level = cv2.resize(grey, scaled_size(size, scale), interpolation=method)
            padded = cv2.copyMakeBorder(level, *(OVERHANG,) * 4, cv2.BORDER_REPLICATE)
            rows = (len(padded) - WINDOW) // self.cell + 1
            count = max(4 * len(self.template), BAND_PIXELS // padded.shape[1] // self.cell)
            outputs = np.vstack([self._band(padded, top, count) for top in range(0, rows, count)])
            yield Level(padded, size / size_of(level), outputs)
            scale /= PYRAMID_STEP

    def network_outputs(self, features: Floats) -> Floats:
        for layer in self.layers[:-1]:
            features = np.maximum(features @ layer[:-1] + layer[-1], 0)
        return (features @ self.layers[-1][:-1] + self.layers[-1][-1])[:, 0]

    def save(self, path: Path) -> None:
        layers = {f"layer_{n}": layer.astype(np.float16) for n, layer in enumerate(self.layers)}
        arrays = {n: getattr(self, n) for n in ("template", "bias", "face", "calibration", "gate")}
        with replacing(path) as scratch:
            np.savez(scratch, allow_pickle=False, **arrays, **layers)

    def _band(self, padded: Image, top: int, count: int) -> Floats:
        """The outputs for `count` rows of windows. Bands bound the memory."""
        side, above = len(self.template), min(top, hog.REACH)
        end = top + count + side - 1
        pixels = padded[(top - above) * self.cell : (end + hog.REACH) * self.cell]
        cells = hog.features(pixels, self.cell)[above : above + end - top]
        outputs = correlate(cells, self.template) + np.float32(self.bias)
        if not self.layers:
            return outputs
        passed = np.argwhere(outputs >= self.gate)
        windows = sliding_window_view(cells, self.template.shape)[:, :, 0]
        outputs[:] = search.NO_FACE
        for start in range(0, len(passed), GATED_AT_ONCE):
            places = tuple(passed[start : start + GATED_AT_ONCE].T)
            outputs[places] = self.network_outputs(windows[places].reshape(-1, self.template.size))
        return outputs


def correlate(cells: Floats, template: Floats) -> Floats:
    """The template's dot product with every window of the cells, as one convolution."""
    (rows, columns, channels), side = cells.shape, len(template)
    # One matrix product gives each cell's answer to each place in the template ...
    answers = template.reshape(-1, channels) @ cells.reshape(-1, channels).T
    # ... and a window's sum runs along the diagonal where both positions advance together.
    shifted = sliding_window_view(answers.reshape(side, side, rows, columns), (side, side), (2, 3))
    return np.einsum("ijyxij->yx", shifted)


def load(path: Path) -> SlidingWindow:
    return _load(path, checkpoint.modified(path))


@lru_cache(maxsize=4)
def _load(path: Path, _modified: int) -> SlidingWindow:
    if path.with_suffix(".json").exists():  # The weights are all that detection needs.
        checkpoint.read_record(path)
    return read(path)


def read(path: Path) -> SlidingWindow:
    try:
        with path.open("rb") as file, np.load(file) as saved:
            layers = [saved[name].astype(np.float32) for name in sorted(saved) if "layer" in name]
            arrays = (saved[name] for name in ("template", "bias", "face", "calibration"))
            template, bias, face, calibration = arrays
            gate = float(saved["gate"])
        template = template.reshape(len(template), len(template), hog.CHANNELS)
        face, calibration = face.reshape(4), calibration.reshape(2)
        return SlidingWindow(template, float(bias), face, calibration, tuple(layers), gate)
    except Exception as error:  # numpy and zipfile raise many unrelated types on a damaged file.
        raise CheckpointError(
            f"{path}: not a sliding window from train/hog.py, or a damaged one"
        ) from error
