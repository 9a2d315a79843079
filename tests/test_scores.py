"""The shipped checkpoints reach their targets, and their records tell the truth."""

from functools import partial

import numpy as np
import pytest

import facelab
from facelab import checkpoint
from facelab.detection import cnn
from facelab.keypoints import model_path
from facelab.keypoints.model import load
from facelab.training import datasets, labelled_faces, scoring


def recorded(name):
    return checkpoint.read_record(checkpoint.SHIPPED / name)["scores"]


def test_detector(data):
    detector = partial(cnn.find_faces, checkpoint.named("detector-cnn"))
    record = recorded("detector-cnn")
    wider = scoring.ap(scoring.on_wider(detector, datasets.wider(data / "wider", "test")))
    cmu_mit = scoring.ap(scoring.on_cmu_mit(detector, datasets.cmu_mit(data / "sliding_window")))
    assert wider >= 0.79 and wider == pytest.approx(record["wider_test_ap"], abs=0.002)
    assert cmu_mit >= 0.96 and cmu_mit == pytest.approx(record["cmu_mit_ap"], abs=0.002)


@pytest.mark.parametrize(
    ("model", "subset", "target"),
    [("fast", "common", 3.4), ("fast", "challenging", 5.9), ("resnet18", "common", 4.5)],
)
def test_landmarks(data, model, subset, target):
    faces = labelled_faces.faces_300w(data / "300w", subset)
    scores, _ = scoring.scores_300w(load(model_path(model)), {subset: faces})
    nme = scores[f"{subset}_nme"]
    assert nme <= target and scores[f"{subset}_missed_percent"] <= 1
    assert nme == pytest.approx(recorded(f"landmarks-{model}")[f"{subset}_nme"], abs=0.02)


@pytest.mark.parametrize(
    ("job", "model", "name", "kept"),
    [
        (facelab.nose, "classic", "nose-classic", [52]),
        (facelab.landmarks, "imm58", "landmarks-imm58", slice(None)),
    ],
)
def test_the_imm_networks(data, job, model, name, kept):
    faces = labelled_faces.faces_imm(data / "imm", "test")
    errors = [job(face.path, model)[0].points - face.points[kept] for face in faces]
    error, record = np.linalg.norm(errors, axis=-1).mean(), recorded(name)
    assert len(faces) == 48 and error == pytest.approx(record["test_error_px"], abs=0.02)
    assert error <= min(8, record["test_error_px_baseline"] / 2)
