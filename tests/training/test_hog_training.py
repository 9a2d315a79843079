import numpy as np
import pytest
from sklearn.svm import LinearSVC

import facelab
from facelab.core.boxes import iou
from facelab.training.hog import classifiers, experiments
from facelab.training.hog.data import HogData
from facelab.training.hog.recipe import HogSettings


def test_the_svm_agrees_with_liblinear():
    rng = np.random.default_rng(0)
    features = rng.random((400, 12), np.float32)
    labels = np.sign(features @ rng.normal(size=12) + rng.normal(0, 0.3, 400) - 0.2)
    weights, bias = classifiers.fit_svm(features, labels)
    cost = 1 / (2 * classifiers.SVM_PENALTY * len(labels))
    reference = LinearSVC(C=cost, intercept_scaling=1000, tol=1e-8, max_iter=10_000).fit(
        features, labels
    )
    assert weights == pytest.approx(reference.coef_[0], abs=0.02)
    assert bias == pytest.approx(reference.intercept_[0], abs=0.03)


@pytest.mark.parametrize("folders", [1, 2], ids=["without WIDER", "with WIDER"])
def test_the_script_trains_both_detectors(train, tmp_path, tiny_scenes, astronaut, folders):
    options = ["--out", tmp_path, "--negatives", "300", "--mining-rounds", "1", "--epochs", "30"]
    train("hog", *tiny_scenes[:folders], *options, "--cell", "4")
    expected = np.array([facelab.detect(astronaut)[0].box])
    for name in ("hog-svm", "hog-mlp"):
        model = tmp_path / f"detector-{name}.npz"
        best = max(facelab.detect(astronaut, model, 0.02), key=lambda face: face.score)
        assert iou(np.array([best.box]), expected) > 0.5
        report = model.with_suffix(".html").read_text()
        assert all(part in report for part in ("a: hits ", "false detections", "Missed faces"))
        assert ("WIDER" in model.with_suffix(".json").read_text()) == (folders == 2)
        assert ("WIDER" in model.with_suffix(".files.txt").read_text()) == (folders == 2)


def test_the_experiments_make_a_table_and_plots(tmp_path, tiny_scenes, monkeypatch):
    monkeypatch.setattr(
        experiments, "PLAIN", HogSettings(6, jitter=False, negatives=50, mining_rounds=0)
    )
    table = experiments.run_experiments(HogData(*tiny_scenes, tmp_path), tmp_path, seed=0)
    assert len(table.splitlines()) == 13 and "| SVM, threshold -0.2 | 1.000 | 1.000 |" in table
    assert facelab.read_image(tmp_path / "hog-experiments.png").std() > 10
