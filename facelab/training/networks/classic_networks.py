"""The classic keypoint networks. Each function gives a network's body and its last layer."""

from collections.abc import Sequence
from itertools import pairwise

import timm
import torch
import torchvision
from torch import Tensor, nn

from facelab.models.keypoints.framing import Framing
from facelab.training.networks.networks import normalised

RESNET_WEIGHTS = "resnet18.a1_in1k"
RESNET_CREDIT = "Started from timm's ImageNet-1k weights for ResNet-18 (Apache 2.0)"
LUMA = (0.299, 0.587, 0.114)


class Regressor(nn.Module):
    """Grey pixels in, coordinates out. It starts by answering the mean shape."""

    luma: Tensor
    mean_shape: Tensor

    def __init__(self, body: nn.Module, head: nn.Linear, framing: Framing) -> None:
        super().__init__()
        self.body, self.head = body, head
        self.unit = framing.size[0] / 16  # Pixels; it keeps the outputs near ±1.
        nn.init.normal_(head.weight, std=0.001)
        nn.init.zeros_(head.bias)
        self.register_buffer("luma", torch.tensor(LUMA).view(3, 1, 1), persistent=False)
        self.register_buffer("mean_shape", torch.tensor(framing.mean_shape, dtype=torch.float32))

    def forward(self, images: Tensor) -> Tensor:
        features = self.body((normalised(images) * self.luma).sum(1, keepdim=True))
        with torch.autocast(images.device.type, enabled=False):  # bfloat16 is too coarse for this.
            offsets = self.head(features.float()).unflatten(1, (-1, 2))
        return self.mean_shape + self.unit * offsets  # (B, N, 2)


def nose_layers(wide: bool) -> tuple[nn.Module, nn.Linear]:
    """For 80×60 pictures. `wide` doubles the channels and adds a linear layer."""
    channels = [16, 32, 48, 64] if wide else [8, 16, 24, 32]
    pools = [nn.MaxPool2d(2) for _ in channels]  # They leave 2×1 cells.
    return _plain(channels, [7, 5, 3, 3], pools, [128, 64, 32, 2] if wide else [64, 32, 2])


def imm58_layers() -> tuple[nn.Module, nn.Linear]:
    """For 240×180 pictures."""
    # Four halvings leave 10×7 cells, two convolutions 6×3, and the last pool 2×2.
    pools = [*(nn.MaxPool2d(2) for _ in range(4)), nn.Identity(), nn.MaxPool2d((2, 3), (1, 3))]
    return _plain([4, 8, 16, 24, 32, 64], [7, 7, 5, 5, 3, 3], pools, [256, 512, 116])


def resnet18_layers(
    outputs: int, first_stride: int, pretrained: bool
) -> tuple[nn.Module, nn.Linear]:
    body = torchvision.models.resnet18()
    if pretrained:
        body.load_state_dict(timm.create_model(RESNET_WEIGHTS, pretrained=True).state_dict())
    colour_filters = body.conv1.weight.detach()
    body.conv1 = nn.Conv2d(1, 64, 7, first_stride, padding=3, bias=False)
    body.conv1.weight = nn.Parameter(colour_filters.sum(1, keepdim=True))
    body.fc = nn.Identity()
    return body, nn.Linear(512, outputs)


def _plain(
    channels: list[int], kernels: list[int], pools: Sequence[nn.Module], features: list[int]
) -> tuple[nn.Module, nn.Linear]:
    layers: list[nn.Module] = []
    for (inputs, outputs), kernel, pool in zip(
        pairwise([1, *channels]), kernels, pools, strict=True
    ):
        # Pooling before the ReLU gives the same result from a quarter of the work.
        layers += [nn.Conv2d(inputs, outputs, kernel), pool, nn.ReLU()]
    layers.append(nn.Flatten())
    for inputs, outputs in pairwise(features[:-1]):
        layers += [nn.Linear(inputs, outputs), nn.ReLU()]
    # With torch's default the signal fades on the way, and training stays at the mean shape.
    for layer in layers:
        if isinstance(layer, nn.Conv2d | nn.Linear):
            nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
    return nn.Sequential(*layers), nn.Linear(features[-2], features[-1])
