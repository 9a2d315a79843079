"""The detector's networks. For each cell: a score's logit, the way to the centre, the log size."""

import torch
from torch import Tensor, nn

from facelab.training.networks.backbones import MOBILENET, Features, conv

_START = torch.tensor([-4.0, 0, 0, 0, 0])  # Faces are rare.


class DetectorNetwork(nn.Module):
    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.features = Features(MOBILENET, 64, pretrained)
        self.mix = conv(64, 32, 3)
        self.head = _head(32, _START)

    def forward(self, images: Tensor) -> Tensor:
        return self.head(self.mix(self.features(images)))  # (B, 5, H / 8, W / 8)
