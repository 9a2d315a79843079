"""The detectors' networks. For a cell or a crop: a score's logit, a shift, and a log size."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from facelab.models.detection.checking import CROP_SIDE
from facelab.training.networks.backbones import MOBILENET, Features, Float32Conv, conv, order_blind


class DetectorNetwork(nn.Module):
    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.features = Features(MOBILENET, 64, pretrained)
        self.mix = conv(64, 32, 3)
        self.head = _head(32, -4)  # Faces are rare.

    def forward(self, images: Tensor) -> Tensor:
        return self.head(self.mix(self.features(images)))  # (B, 5, H / 8, W / 8)


class SlimDetectorNetwork(nn.Module):
    """A third of the work, in plain 3×3 convolutions, which processors run fastest."""

    def __init__(self) -> None:
        super().__init__()
        self.to_8 = nn.Sequential(
            conv(3, 16, 3, 2), conv(16, 16, 3, 2), conv(16, 32, 3, 2), _Residual(32)
        )
        self.to_16 = nn.Sequential(conv(32, 64, 3, 2), _Residual(64))
        self.to_32 = nn.Sequential(conv(64, 96, 3, 2), _Residual(96))
        self.from_32, self.mix_16, self.mix_8 = conv(96, 64, 1), conv(64, 32, 3), conv(32, 32, 3)
        self.head = _head(32, -4)

    def forward(self, images: Tensor) -> Tensor:
        at_8 = self.to_8(order_blind(images))
        at_16 = self.to_16(at_8)
        top = functional.interpolate(self.from_32(self.to_32(at_16)), scale_factor=2.0)
        top = functional.interpolate(self.mix_16(top + at_16), scale_factor=2.0)
        return self.head(self.mix_8(top + at_8))


class CheckerNetwork(nn.Module):
    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        stages, widths = MOBILENET.stages(pretrained)
        self.features = nn.Sequential(*stages)
        self.mix = nn.Sequential(nn.Conv2d(widths[-1], 256, CROP_SIDE // 32), nn.ReLU())
        self.head = _head(256, -1)

    def forward(self, crops: Tensor) -> Tensor:
        return self.head(self.mix(self.features(order_blind(crops)))).flatten(1)  # (B, 5)


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.change = nn.Sequential(conv(width, width, 3), *conv(width, width, 3)[:2])

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(features + self.change(features))


def _head(width: int, logit: float) -> nn.Conv2d:
    head = Float32Conv(width, 5, 1)
    nn.init.normal_(head.weight, std=0.01)
    head.bias = nn.Parameter(torch.tensor([float(logit), 0, 0, 0, 0]))
    return head
