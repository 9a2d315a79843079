"""Score the checkpoints on the test sets."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from facelab.core.template import shipped
from facelab.io.files import write_text
from facelab.models import checkpoint, segmentation
from facelab.models.detection import MODELS, detector_path, load_detector
from facelab.models.keypoints import NOSE_MODEL, NOSE_MODELS, head, model_path
from facelab.models.keypoints.model import load
from facelab.training.data import datasets, labelled_faces, masked_people
from facelab.training.evaluation import mask_scores, scoring
from facelab.training.recipes import webmorph
from facelab.training.recipes.head import DEFAULTS, DataLondon

Scores = Iterator[tuple[Path, dict[str, float]]]  # Each with its checkpoint.


def score_detectors(data: Path) -> Scores:
    for name in MODELS:
        wider = scoring.on_wider(load_detector(name), datasets.wider(data / "wider", "test"))
        cmu_mit = scoring.on_cmu_mit(load_detector(name), datasets.cmu_mit(data / "sliding_window"))
        scores = {"wider_test_ap": scoring.ap(wider), "cmu_mit_ap": scoring.ap(cmu_mit)}
        yield detector_path(name), scores


def score_point_models(data: Path) -> Scores:
    subsets = {n: labelled_faces.faces_300w(data / "300w", n) for n in ("common", "challenging")}
    imm = labelled_faces.faces_imm(data / "imm", "test")
    noses = [
        replace(face, points=face.points[list(shipped()["imm58"].anchors["nose"])]) for face in imm
    ]
    for name in NOSE_MODELS:
        model = load(path := model_path(name, NOSE_MODEL))
        if len(model.template) == 68:
            yield path, scoring.scores_300w(model, subsets)[0]
        elif name != "webmorph189":
            yield path, scoring.scores_imm(model, imm if len(model.template) == 58 else noses)[0]
    path = checkpoint.locate(f"{head.CHECKPOINT}.onnx")
    yield path, DataLondon(data / "london", DEFAULTS).test(load(path)).scores
    recipe = webmorph.WebMorphRecipe(
        data / "london", data / "3dsk", data / "300w", webmorph.DEFAULTS
    )
    yield model_path("webmorph189"), recipe.test(load(model_path("webmorph189")).network).scores


def score_segmentation(data: Path) -> Scores:
    path = checkpoint.locate(f"{segmentation.CHECKPOINT}.onnx")
    heads = masked_people.celebamask(data / "celebamask", "test")
    yield path, mask_scores.scores(checkpoint.load(path), heads, "test", mask_scores.TESTED)


def update_record(path: Path, scores: dict[str, float]) -> None:
    record = checkpoint.read_record(path)
    record["scores"] |= {name: float(f"{score:.6g}") for name, score in scores.items()}
    write_text(path.with_suffix(".json"), json.dumps(record, indent=2) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the data sets")
    parser.add_argument(
        "--record", action="store_true", help="write the scores into the checkpoints' records"
    )
    arguments = parser.parse_args()
    for file, measured in chain(
        score_detectors(arguments.data),
        score_point_models(arguments.data),
        score_segmentation(arguments.data),
    ):
        for title, value in measured.items():
            print(f"{file.stem:20}{checkpoint.score_title(title):44}{value:8.3f}")
        if arguments.record:
            update_record(file, measured)
