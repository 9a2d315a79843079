"""The shipped checkpoints reach their targets, and their records tell the truth."""

import numpy as np
import pytest

import facelab
from facelab.models import checkpoint
from facelab.models.detection import load_detector
from facelab.models.keypoints import model_path
from facelab.models.keypoints.model import load
from facelab.training.data import datasets, labelled_faces
from facelab.training.evaluation import scoring
from facelab.training.recipes.head import HEAD_FROM_LONDON


def recorded(name):
    return checkpoint.read_record(checkpoint.SHIPPED / name)["scores"]


def test_the_cnn_on_wider(data):
    ap = scoring.ap(scoring.on_wider(load_detector("cnn"), datasets.wider(data / "wider", "test")))
    assert ap >= 0.85 and ap == pytest.approx(recorded("detector-cnn")["wider_test_ap"], abs=0.002)


@pytest.mark.parametrize(("model", "target"), [("cnn", 0.975), ("hog-svm", 0.9), ("hog-mlp", 0.9)])
def test_detectors_on_cmu_mit(data, model, target):
    scenes = datasets.cmu_mit(data / "sliding_window")
    ap = scoring.ap(scoring.on_cmu_mit(load_detector(model), scenes))
    assert ap >= target and ap == pytest.approx(
        recorded(f"detector-{model}")["cmu_mit_ap"], abs=0.002
    )


@pytest.mark.parametrize(
    ("model", "subset", "target"),
    [
        ("accurate", "common", 2.95),
        ("accurate", "challenging", 5.15),
        ("fast", "common", 3.15),
        ("fast", "challenging", 5.5),
        ("resnet18", "common", 4.5),
    ],
)
def test_landmarks(data, model, subset, target):
    faces = labelled_faces.faces_300w(data / "300w", subset)
    scores, _ = scoring.scores_300w(load(model_path(model)), {subset: faces})
    nme = scores[f"{subset}_nme"]
    assert nme <= target and scores[f"{subset}_missed_percent"] <= 1
    assert nme == pytest.approx(recorded(f"landmarks-{model}")[f"{subset}_nme"], abs=0.02)
    # Chance reaches this once in several hundred times, on the smaller subset.
    assert model == "resnet18" or scores["confidence_rank_correlation"] > 0.25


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


def test_the_head_outline_beats_a_fixed_offset(data):
    photos, errors = sorted(data.glob("london/neutral/*.jpg"))[4::5], []
    for photo in photos:
        labels = facelab.read_points(photo.with_suffix(".tem"))[HEAD_FROM_LONDON]
        errors.append(facelab.landmarks(photo, head=True)[0].points[68:] - labels)
    error, record = np.linalg.norm(errors, axis=-1).mean(), recorded("head-outline")
    assert error == pytest.approx(record["test_error_px"], abs=0.1)
    assert error < 0.8 * record["test_error_px_baseline"]
