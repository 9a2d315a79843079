"""The classic keypoint networks, by name or from a student's file."""

import runpy
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

import timm
import torch
import torchvision
from torch import Tensor, nn

from facelab.core.arrays import Size
from facelab.core.errors import InputError
from facelab.models.keypoints.framing import Framing
from facelab.training.networks.backbones import normalised

# A network's body and last layer, given the number of outputs and whether to start from ImageNet.
Layers = Callable[[int, bool], tuple[nn.Module, nn.Linear]]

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


def _nose(outputs: int, _: bool, wide: bool = False) -> tuple[nn.Module, nn.Linear]:
    """For 80×60 pictures. `wide` doubles the channels and adds a linear layer."""
    channels = [16, 32, 48, 64] if wide else [8, 16, 24, 32]
    pools = [nn.MaxPool2d(2) for _ in channels]  # They leave 2×1 cells.
    return _plain(channels, [7, 5, 3, 3], pools, [*([128] * wide), 64, 32, outputs])


def _imm58(outputs: int, _: bool) -> tuple[nn.Module, nn.Linear]:
    """For 240×180 pictures."""
    # Four halvings leave 10×7 cells, two convolutions 6×3, and the last pool 2×2.
    pools = [*(nn.MaxPool2d(2) for _ in range(4)), nn.Identity(), nn.MaxPool2d((2, 3), (1, 3))]
    return _plain([4, 8, 16, 24, 32, 64], [7, 7, 5, 5, 3, 3], pools, [256, 512, outputs])


def _resnet18(outputs: int, pretrained: bool, first_stride: int = 2) -> tuple[nn.Module, nn.Linear]:
    body = torchvision.models.resnet18()
    if pretrained:
        body.load_state_dict(timm.create_model(RESNET_WEIGHTS, pretrained=True).state_dict())
    colour_filters = body.conv1.weight.detach()
    body.conv1 = nn.Conv2d(1, 64, 7, first_stride, padding=3, bias=False)
    body.conv1.weight = nn.Parameter(colour_filters.sum(1, keepdim=True))
    body.fc = nn.Identity()
    return body, nn.Linear(512, outputs)


NETWORKS: dict[str, Layers] = {
    "nose": _nose,
    "nose-wide": partial(_nose, wide=True),
    "imm58": _imm58,
    "resnet18": _resnet18,
    "resnet18-stride-1": partial(_resnet18, first_stride=1),
}


def regressor(network: str, framing: Framing, pretrained: bool) -> Regressor:
    """`network` is a name in NETWORKS, or a Python file that defines `network(outputs)`."""
    outputs = framing.mean_shape.size
    layers = (
        NETWORKS[network](outputs, pretrained) if network in NETWORKS else _own(network, outputs)
    )
    _check(network, nn.Sequential(*layers), framing.size, outputs)
    return Regressor(*layers, framing)


def _own(file: str, outputs: int) -> tuple[nn.Module, nn.Linear]:
    if not Path(file).is_file():
        raise InputError(f"{file}: a network is a Python file, or one of {', '.join(NETWORKS)}")
    make = runpy.run_path(file).get("network")
    layers = make(outputs) if callable(make) else None
    if not (isinstance(layers, nn.Sequential) and isinstance(head := layers[-1], nn.Linear)):
        raise InputError(
            f"{file}: it must define network(outputs), which returns an nn.Sequential "
            "that ends in nn.Linear(features, outputs)"
        )
    return nn.Sequential(*list(layers)[:-1]), head


@torch.no_grad()
def _check(name: str, layers: nn.Module, size: Size, outputs: int) -> None:
    """This also gives lazy layers their sizes."""
    try:
        shape = layers.eval()(torch.zeros(2, 1, *size[::-1])).shape
    except RuntimeError as error:
        raise InputError(
            f"{name}: it fails on grey {size[0]}×{size[1]} pictures: {error}"
        ) from error
    if shape != (2, outputs):
        raise InputError(f"{name}: it must give {outputs} numbers a picture, not {list(shape[1:])}")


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
