"""Score the checkpoints on the test sets."""

import argparse
from dataclasses import replace
from pathlib import Path

from facelab import checkpoint
from facelab.detection import MODELS, load_detector
from facelab.keypoints import NOSE_MODELS, model_path
from facelab.keypoints.model import load
from facelab.schemes import NOSE_POINT
from facelab.training import datasets, labelled_faces, scoring


def score_detectors(data: Path) -> None:
    for name in MODELS:
        wider = scoring.on_wider(load_detector(name), datasets.wider(data / "wider", "test"))
        cmu_mit = scoring.on_cmu_mit(load_detector(name), datasets.cmu_mit(data / "sliding_window"))
        show(name, {"wider_test_ap": scoring.ap(wider), "cmu_mit_ap": scoring.ap(cmu_mit)})


def score_point_models(data: Path) -> None:
    subsets = {n: labelled_faces.faces_300w(data / "300w", n) for n in ("common", "challenging")}
    imm = labelled_faces.faces_imm(data / "imm", "test")
    noses = [replace(face, points=face.points[[NOSE_POINT[58]]]) for face in imm]
    for name in NOSE_MODELS:
        model = load(model_path(name, NOSE_MODELS))
        if model.point_count == 68:
            show(name, scoring.scores_300w(model, subsets)[0])
        else:
            show(name, scoring.scores_imm(model, imm if model.point_count == 58 else noses)[0])


def show(model: str, scores: dict[str, float]) -> None:
    for name, score in scores.items():
        print(f"{model:10}{checkpoint.score_title(name):44}{score:8.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with wider, sliding_window, 300w and imm")
    folder = parser.parse_args().data
    score_detectors(folder)
    score_point_models(folder)
