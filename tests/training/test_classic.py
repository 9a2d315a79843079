"""The classic networks are the course's."""

from argparse import Namespace
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from torch import nn

import facelab
from facelab.training.networks.classic import NETWORKS
from facelab.training.recipes import classic


def options(**changes):
    usual = {"augment": "none", "network": None, "whole_photo": False, "wide": False}
    return Namespace(**usual | changes)


def layout(body, head):
    convolutions = [(c.out_channels, c.kernel_size[0]) for c in body if isinstance(c, nn.Conv2d)]
    linear = [layer for layer in (*body, head) if isinstance(layer, nn.Linear)]
    return convolutions, [linear[0].in_features, *(layer.out_features for layer in linear)]


def test_the_layers():
    nose = [(8, 7), (16, 5), (24, 3), (32, 3)], [64, 32, 2]
    imm58 = [(4, 7), (8, 7), (16, 5), (24, 5), (32, 3), (64, 3)], [256, 512, 116]
    assert layout(*NETWORKS["nose"](2, False)) == nose
    assert layout(*NETWORKS["imm58"](116, False)) == imm58


def test_the_options_run():
    wide = nn.Sequential(*NETWORKS["nose-wide"](2, False))
    assert wide(torch.zeros(1, 1, 60, 80)).shape == (1, 2)
    body, head = NETWORKS["resnet18-stride-1"](136, False)
    assert body.conv1(torch.zeros(1, 1, 64, 64)).shape == (1, 64, 64, 64)
    assert head(body(torch.zeros(1, 1, 64, 64))).shape == (1, 136)


def test_imms_mirror_table_and_framing(data):
    recipe = classic.imm58(data / "imm", replace(classic.IMM_DEFAULTS, validation=0), options())
    twins = recipe.data.mirrored
    assert twins[:13].tolist() == [*range(12, -1, -1)] and twins[52] == 52
    assert set(twins[13:21]) == {*range(21, 29)} and set(twins[29:34]) == {*range(34, 39)}
    # The frame is that of IMM's own photos, shrunk to 240×180.
    labels = np.mean([face.points for face in recipe.data.training], axis=0)
    assert recipe.framing.mean_shape == pytest.approx(labels * 240 / 640, abs=1.5)


def test_the_whole_photo_is_only_shrunk(tiny_imm):
    recipe = classic.nose(tiny_imm, classic.IMM_DEFAULTS, options(whole_photo=True))
    face = recipe.data.training[0]
    picture, points = recipe.sample(recipe.training[0], np.random.default_rng(0))
    plain = cv2.resize(facelab.read_image(face.path), (80, 60), interpolation=cv2.INTER_AREA)
    assert points == pytest.approx(face.points / 4, abs=0.5)
    assert np.abs(picture.astype(int) - plain).mean() < 10


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "must define network"),
        ("network = lambda n: nn.Sequential(nn.Linear(5, n))", "fails on grey 80×60"),
        ("network = lambda n: nn.Sequential(nn.Flatten(), nn.LazyLinear(7))", "2 numbers"),
    ],
)
def test_a_students_mistake_is_named(tiny_imm, tmp_path, text, cause):
    (file := tmp_path / "mine.py").write_text(f"from torch import nn\n{text}")
    recipe = classic.nose(tiny_imm, classic.IMM_DEFAULTS, options(network=str(file)))
    with pytest.raises(facelab.InputError, match=cause):
        recipe.network(False)
