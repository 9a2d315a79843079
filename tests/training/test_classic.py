"""The classic networks are the course's."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from facelab.training.networks import classic_networks
from facelab.training.recipes import classic


def layout(body, head):
    convolutions = [(c.out_channels, c.kernel_size[0]) for c in body if isinstance(c, nn.Conv2d)]
    linear = [layer for layer in (*body, head) if isinstance(layer, nn.Linear)]
    return convolutions, [linear[0].in_features, *(layer.out_features for layer in linear)]


def test_the_layers():
    nose = [(8, 7), (16, 5), (24, 3), (32, 3)], [64, 32, 2]
    imm58 = [(4, 7), (8, 7), (16, 5), (24, 5), (32, 3), (64, 3)], [256, 512, 116]
    assert layout(*classic_networks.nose_layers(wide=False)) == nose
    assert layout(*classic_networks.imm58_layers()) == imm58


def test_the_options_run():
    wide = nn.Sequential(*classic_networks.nose_layers(wide=True))
    assert wide(torch.zeros(1, 1, 60, 80)).shape == (1, 2)
    body, head = classic_networks.resnet18_layers(136, first_stride=1, pretrained=False)
    assert body.conv1(torch.zeros(1, 1, 64, 64)).shape == (1, 64, 64, 64)
    assert head(body(torch.zeros(1, 1, 64, 64))).shape == (1, 136)


def test_imms_mirror_table_and_framing(data):
    recipe = classic.imm58(data / "imm", replace(classic.IMM_DEFAULTS, validation=0), "none")
    twins = recipe.data.mirrored
    assert twins[:13].tolist() == [*range(12, -1, -1)] and twins[52] == 52
    assert set(twins[13:21]) == {*range(21, 29)} and set(twins[29:34]) == {*range(34, 39)}
    # The frame is that of IMM's own photos, shrunk to 240×180.
    labels = np.mean([face.points for face in recipe.data.training], axis=0)
    assert recipe.framing.mean_shape == pytest.approx(labels * 240 / 640, abs=1.5)
