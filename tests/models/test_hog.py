"""The sliding-window detectors."""

import itertools
import math
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
import skimage.data

import facelab
from facelab.core.boxes import iou
from facelab.models.checkpoint import SHIPPED
from facelab.models.detection import detector_path, hog, load_detector, sliding_window
from facelab.models.detection.heat_map import heat_map

both = pytest.mark.parametrize("model", ["hog-svm", "hog-mlp"])


def plain_hog(grey, cell):
    rows, columns = grey.shape[0] // cell, grey.shape[1] // cell
    pixels = np.pad(grey[: rows * cell, : columns * cell].astype(float), 1, "reflect")
    signed = np.zeros((rows, columns, 18))
    for y, x in itertools.product(range(rows * cell), range(columns * cell)):
        across, down = (
            pixels[y + 1, x + 2] - pixels[y + 1, x],
            pixels[y + 2, x + 1] - pixels[y, x + 1],
        )
        lower, share = divmod(math.degrees(math.atan2(down, across)) % 360 / 20, 1)
        signed[y // cell, x // cell, int(lower) % 18] += math.hypot(across, down) * (1 - share)
        signed[y // cell, x // cell, int(lower + 1) % 18] += math.hypot(across, down) * share
    signed /= cell**2
    strength = np.pad(signed.sum(axis=2), 1, "reflect")
    result = np.dstack([signed, signed[..., :9] + signed[..., 9:]])
    for row, column in itertools.product(range(rows), range(columns)):
        result[row, column] /= strength[row : row + 3, column : column + 3].mean() + hog.NOISE_FLOOR
    return np.sqrt(result)


@pytest.mark.parametrize("cell", [3, 4, 6])
def test_the_fast_hog_agrees_with_a_plain_one(astronaut, cell):
    grey = astronaut[60:131, 170:253, 1]
    # OpenCV's arctangent is good to 0.3°, which the square root magnifies near 0.
    assert hog.features(grey, cell) ** 2 == pytest.approx(plain_hog(grey, cell) ** 2, abs=0.005)


def test_a_stack_of_windows_is_treated_as_each_alone(astronaut):
    windows = astronaut[:108, 200:236, 1].reshape(3, 36, 36)
    alone = [hog.window_features(window[None], 3)[0] for window in windows]
    assert hog.window_features(windows, 3) == pytest.approx(np.array(alone), abs=1e-3)


@both
def test_one_convolution_in_bands_scores_as_a_loop_over_windows(astronaut, monkeypatch, model):
    monkeypatch.setattr(sliding_window, "BAND_PIXELS", 1)
    detector = load_detector(model)
    level = next(detector.levels(astronaut[:, 150:300], 80))
    cells, side = hog.features(level.padded, detector.cell), len(detector.template)
    assert len(level.outputs) == len(cells) - side + 1 > 4 * side
    compared = 0
    for (row, column), output in np.ndenumerate(level.outputs):
        window = cells[row : row + side, column : column + side].reshape(1, -1)
        expected = (window @ detector.template.ravel())[0] + detector.bias
        if detector.layers and expected < detector.gate + 1e-3:
            continue
        expected = detector.network_outputs(window)[0] if detector.layers else expected
        assert output == pytest.approx(expected, abs=5e-3)
        compared += 1
    assert compared > 10


@both
@pytest.mark.parametrize(
    ("window", "scale"), [(np.s_[:], 0.2), (np.s_[:], 1), (np.s_[90:360, 150:380], 9)]
)
def test_boxes_match_the_cnns_up_to_the_whole_frame(hopper, model, window, scale):
    photo = cv2.resize(hopper[window], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    best = max(facelab.detect(photo, model), key=lambda face: face.score)
    assert iou(np.array([best.box]), np.array([facelab.detect(photo)[0].box])) > 0.6


@both
def test_walls_and_text_are_not_faces(model):
    rng = np.random.default_rng(0)
    grain = rng.normal(170, 3, (480, 640, 3)).astype(np.uint8)
    for wall in (grain, np.zeros_like(grain), np.full_like(grain, 255), grain[:1, :1], grain[:5]):
        assert facelab.detect(wall, model) == []
    page = np.full((1100, 850, 3), 255, np.uint8)
    for line, text in enumerate(np.__doc__.splitlines()[:45]):
        cv2.putText(page, text, (20, 30 + 24 * line), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (0, 0, 0))
    pages = (page, skimage.data.page(), skimage.data.text())
    assert sum(len(facelab.detect(page, model)) for page in pages) <= 1


@pytest.mark.parametrize("model", ["cnn", "hog-svm", "hog-mlp"])
def test_a_higher_threshold_only_drops_faces(astronaut, hopper, model):
    photo = np.hstack([astronaut, hopper[:512]])
    every = facelab.detect(photo, model, threshold=0.02)
    for threshold in (0.1, 0.5, 0.8):
        kept = [face.box for face in every if face.score >= threshold]
        assert kept and np.allclose(kept, [f.box for f in facelab.detect(photo, model, threshold)])


@pytest.mark.parametrize("model", ["cnn", "hog-svm", "hog-mlp"])
def test_the_heat_map_is_hottest_on_the_face(astronaut, model):
    painted = heat_map(load_detector(model), astronaut, None, 256).astype(float)
    heat = painted.sum(axis=2) - 1.05 * cv2.resize(astronaut, (256, 256)).mean(axis=2)
    y, x = np.unravel_index(cv2.blur(heat, (3, 3)).argmax(), heat.shape)
    left, top, right, bottom = facelab.detect(astronaut)[0].box
    assert (2 * x, 2 * y) == pytest.approx(((left + right) / 2, (top + bottom) / 2), abs=20)


def test_a_damaged_checkpoint_is_named(tmp_path):
    (tmp_path / "a.npz").write_bytes(detector_path("hog-svm").read_bytes()[:900])
    with pytest.raises(facelab.CheckpointError, match=r"a\.npz: .*damaged"):
        sliding_window.read(tmp_path / "a.npz")


def test_a_raw_threshold_keeps_the_windows_that_reach_it(astronaut, tmp_path):
    own = Path(shutil.copy(detector_path("hog-svm"), tmp_path / "mine.npz"))
    slope, offset = np.load(own)["calibration"]
    counts = []
    for least in (0, -0.2, -0.6):
        scores = np.array([f.score for f in facelab.detect(astronaut, own, svm_threshold=least)])
        assert ((np.log(scores / (1 - scores)) - offset) / slope).min() >= least
        counts.append(len(scores))
    assert counts[0] <= counts[1] < counts[2]
    with pytest.raises(facelab.InputError, match="needs a sliding window"):
        facelab.detect(astronaut, svm_threshold=0)
    with pytest.raises(facelab.CheckpointError, match="not a sliding window"):
        facelab.detect(astronaut, shutil.copy(SHIPPED / "population-imm.npz", tmp_path))
