"""The shipped checkpoints reach their targets, and their records tell the truth."""

import json

import pytest

from facelab import checkpoint
from facelab.training import datasets, scoring


def recorded(name):
    return json.loads((checkpoint.SHIPPED / f"{name}.json").read_text())["scores"]


def test_detector(data):
    detector, record = checkpoint.named("detector-cnn"), recorded("detector-cnn")
    wider = scoring.wider_ap(detector, datasets.wider(data / "wider", "test"))
    cmu_mit = scoring.cmu_mit_ap(detector, datasets.cmu_mit(data / "sliding_window"))
    assert wider >= 0.79 and wider == pytest.approx(record["wider_test_ap"], abs=0.002)
    assert cmu_mit >= 0.96 and cmu_mit == pytest.approx(record["cmu_mit_ap"], abs=0.002)


@pytest.mark.parametrize(("subset", "target"), [("common", 3.4), ("challenging", 5.9)])
def test_landmarks(data, subset, target):
    scores = scoring.photo_to_points(
        checkpoint.named("detector-cnn"),
        checkpoint.named("landmarks-fast"),
        datasets.faces_300w(data / "300w", subset),
    )
    assert scores["nme"] <= target and scores["missed_percent"] <= 1
    assert scores["nme"] == pytest.approx(recorded("landmarks-fast")[f"{subset}_nme"], abs=0.02)
