"""Windows, macOS and Python 3.14 start their workers afresh, and send them the recipe."""

import multiprocessing
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import facelab
from facelab.training.loop import Samples
from facelab.training.recipes import (
    checker,
    classic,
    detector,
    head,
    landmarks,
    own,
    segmentation,
    webmorph,
)
from facelab.training.recipes.scenes import Folders


@pytest.fixture(scope="module")
def worker():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.fixture
def recipes(tmp_path, tiny_scenes, tiny_300w, tiny_imm, tiny_studio, tiny_celebamask, five_points):
    settings, (scenes, _) = replace(landmarks.DEFAULTS, out=tmp_path), tiny_scenes
    given = Namespace(augment="full", network=None, whole_photo=False, wide=False, first_stride=2)
    for number in range(8):  # With these in place, the teacher isn't needed.
        label = tmp_path / f"person-labels/{number:03}_08-0.png"
        facelab.write_image(label, np.zeros((240, 320), np.uint8))
    return {
        "detector": lambda: detector.DetectorRecipe(
            Folders(scenes, scenes, tiny_celebamask), settings
        ),
        "checker": lambda: checker.CheckerRecipe(Folders(scenes, scenes), settings),
        "accurate": lambda: landmarks.LandmarkRecipe(
            tiny_300w, settings, "accurate", landmarks.MoreFaces(wider=scenes)
        ),
        "fine-tuned": lambda: own.recipe(five_points, settings, "fast"),
        "from scratch": lambda: own.recipe(
            five_points, replace(settings, pretrained=False), "fast"
        ),
        "nose": lambda: classic.nose(tiny_imm, settings, given),
        "imm58": lambda: classic.imm58(tiny_imm, settings, given),
        "resnet18": lambda: classic.resnet18(tiny_300w, settings, given),
        "head": lambda: head.HeadRecipe(tiny_studio, scenes, settings),
        "webmorph": lambda: webmorph.WebMorphRecipe(
            tiny_studio, tiny_studio / "neutral", tiny_300w, settings
        ),
        "segmentation": lambda: segmentation.SegmentationRecipe(
            tiny_celebamask, scenes, tiny_studio, scenes, settings
        ),
    }


@pytest.mark.parametrize(
    "name",
    [
        *("detector", "accurate", "fine-tuned", "from scratch", "nose", "imm58", "resnet18"),
        *("checker", "head", "webmorph", "segmentation"),
    ],
)
def test_a_spawned_worker_makes_the_same_samples(worker, recipes, name):
    samples = Samples(recipes[name](), seed=0)
    for number, sample in enumerate(worker.map(samples.__getitem__, range(6), chunksize=6)):
        assert all(map(np.array_equal, sample, samples[number]))
