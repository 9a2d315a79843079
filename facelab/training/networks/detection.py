"""The detector's networks. They answer a score's logit, the way to the centre and the log size."""

import torch
from torch import Tensor, nn

from facelab.models.detection.cnn import BASE_CELLS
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


class CheckerNetwork(DetectorNetwork):
    """The mean of a crop's four middle cells, so that it can start from the detector's weights."""

    def forward(self, crops: Tensor) -> Tensor:
        middle = super().forward(crops)[..., 3:5, 3:5].mean(dim=(2, 3))  # (B, 5)
        return torch.cat([middle[:, :1], middle[:, 1:3] / BASE_CELLS, middle[:, 3:]], dim=1)
