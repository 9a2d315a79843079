"""The detector's networks. For each cell: a score's logit, the way to the centre, the log size."""

import torch
from timm.models.resnet import BasicBlock
from torch import Tensor, nn
from torch.nn import functional

from facelab.training.networks.backbones import MOBILENET, Features, Float32Conv, conv, order_blind

_START = torch.tensor([-4.0, 0, 0, 0, 0])  # Faces are rare.


class DetectorNetwork(nn.Module):
    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.features = Features(MOBILENET, 64, pretrained)
        self.mix = conv(64, 32, 3)
        self.head = _head(32, _START)

    def forward(self, images: Tensor) -> Tensor:
        return self.head(self.mix(self.features(images)))  # (B, 5, H / 8, W / 8)


class ProposalNetwork(nn.Module):
    """An eighth of the detector's work. It only says where the detector should look."""

    def __init__(self) -> None:
        super().__init__()
        stem = [nn.Conv2d(3, 16, 6, 4, padding=1, bias=False), nn.BatchNorm2d(16), nn.ReLU(True)]
        self.body = nn.Sequential(*stem, conv(16, 32, 3, 2), conv(32, 64, 3, 2), BasicBlock(64, 64))
        self.head = _head(64, _START.repeat_interleave(4))

    def forward(self, images: Tensor) -> Tensor:
        return functional.pixel_shuffle(self.head(self.body(order_blind(images))), 2)


def _head(width: int, bias: Tensor) -> nn.Conv2d:
    head = Float32Conv(width, len(bias), 1)
    nn.init.normal_(head.weight, std=0.01)
    head.bias = nn.Parameter(bias.clone())
    return head
