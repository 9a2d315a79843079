"""The detector's network. For each cell: a score's logit, the way to the centre, the log size."""

import torch
from torch import Tensor, nn

from facelab.training.networks.backbones import MOBILENET, Features, Float32Conv, conv


class DetectorNetwork(nn.Module):
    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.features = Features(MOBILENET, 64, pretrained)
        self.mix = conv(64, 32, 3)
        self.head = Float32Conv(32, 5, 1)
        nn.init.normal_(self.head.weight, std=0.01)
        self.head.bias = nn.Parameter(torch.tensor([-4.0, 0, 0, 0, 0]))  # Faces are rare.

    def forward(self, images: Tensor) -> Tensor:
        return self.head(self.mix(self.features(images)))  # (B, 5, H / 8, W / 8)
