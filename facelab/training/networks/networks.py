"""The networks. Each takes `uint8` images `(B, H, W, 3)`, so exported graphs need no set-up."""

import timm
import torch
from timm.models.resnet import BasicBlock
from torch import Tensor, nn
from torch.nn import functional

from facelab.core.geometry import PADDING_GREY

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
BACKBONE_CREDIT = "Backbone started from timm's ImageNet-1k weights for MobileNetV4 (Apache 2.0)"
LARGE_BACKBONE = "resnet18.a1_in1k"
LARGE_BACKBONE_CREDIT = BACKBONE_CREDIT.replace("MobileNetV4", "ResNet-18")
PIXEL_SPREAD = 58.0  # ImageNet's standard deviation


def normalised(images: Tensor) -> Tensor:
    return (images.permute(0, 3, 1, 2).float() - PADDING_GREY) / PIXEL_SPREAD


def conv(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Float32Conv(nn.Conv2d):
    """A convolution that mixed precision leaves alone."""

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast(input.device.type, enabled=False):
            return super().forward(input.float())


Stages = tuple[list[nn.Module], tuple[int, int, int]]  # To strides 8, 16 and 32, and their widths.


def small_stages(pretrained: bool) -> Stages:
    """MobileNetV4 without its last block."""
    layers = dict(timm.create_model(BACKBONE, pretrained=pretrained).named_modules())
    for layer in layers.values():
        if isinstance(layer, nn.Conv2d) and layer.groups > 1:
            layer.__class__ = Float32Conv  # On a CPU, bfloat16 makes these ten times slower.
    first = nn.Sequential(*(layers[n] for n in ("conv_stem", "bn1", "blocks.0", "blocks.1")))
    return [first, layers["blocks.2"], layers["blocks.3"]], (64, 96, 128)


def _large_stages(pretrained: bool) -> Stages:
    """ResNet-18. Its last stage has three quarters of its weights, and gives way to a slim one."""
    layers = dict(timm.create_model(LARGE_BACKBONE, pretrained=pretrained).named_modules())
    names = ("conv1", "bn1", "act1", "maxpool", "layer1", "layer2")
    last = nn.Sequential(conv(256, 160, 3, stride=2), BasicBlock(160, 160), BasicBlock(160, 160))
    return [nn.Sequential(*(layers[n] for n in names)), layers["layer3"], last], (128, 256, 160)


class Features(nn.Module):
    """A backbone and a top-down path to stride 8. The input's sides must be multiples of 32."""

    def __init__(self, width: int, pretrained: bool, large: bool = False) -> None:
        super().__init__()
        stages, widths = (_large_stages if large else small_stages)(pretrained)
        self.to_8, self.to_16, self.to_32 = stages
        self.from_8, self.from_16, self.from_32 = (conv(n, width, 1) for n in widths)
        self.mix_16, self.mix_8 = conv(width, width, 3), conv(width, width, 3)

    def forward(self, images: Tensor) -> Tensor:
        at_8 = self.to_8(normalised(images))
        at_16 = self.to_16(at_8)
        top = functional.interpolate(self.from_32(self.to_32(at_16)), scale_factor=2.0)
        top = functional.interpolate(self.mix_16(top + self.from_16(at_16)), scale_factor=2.0)
        return self.mix_8(top + self.from_8(at_8))  # (B, width, H / 8, W / 8)


class DetectorNetwork(nn.Module):
    """For each cell: a score's logit, the way to the face's centre, and its log size."""

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.features = Features(64, pretrained)
        self.mix = conv(64, 32, 3)
        self.head = Float32Conv(32, 5, 1)
        nn.init.normal_(self.head.weight, std=0.01)
        self.head.bias = nn.Parameter(torch.tensor([-4.0, 0, 0, 0, 0]))  # Faces are rare.

    def forward(self, images: Tensor) -> Tensor:
        return self.head(self.mix(self.features(images)))  # (B, 5, H / 8, W / 8)


class LandmarkNetwork(nn.Module):
    """For each point, every cell votes for a position and its error, and a heat map weighs them."""

    STRIDE = 8
    cells: Tensor

    def __init__(
        self, point_count: int, side: int, pretrained: bool = True, large: bool = False
    ) -> None:
        super().__init__()
        width = 128 if large else 80
        self.features = Features(width, pretrained, large)
        self.head = Float32Conv(width, 3 * point_count, 1)
        self.head_of_errors = Float32Conv(width, point_count, 1)
        for layer in (self.head, self.head_of_errors):
            nn.init.normal_(layer.weight, std=0.01)
        steps = (torch.arange(side // self.STRIDE) + 0.5) * self.STRIDE - 0.5
        cells = torch.stack(torch.meshgrid(steps, steps, indexing="xy")).flatten(1)
        self.register_buffer("cells", cells, persistent=False)  # (2, cells)

    def read(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Points `(B, N, 2)`, log errors `(B, N)`, and heat map logits `(B, N, cells)`."""
        features = self.features(images)
        logits, across, down = self.head(features).flatten(2).contiguous().chunk(3, dim=1)
        heat = logits.softmax(dim=-1)
        x = (heat * (self.cells[0] + across * self.STRIDE)).sum(-1)
        y = (heat * (self.cells[1] + down * self.STRIDE)).sum(-1)
        log_errors = (heat.detach() * self.head_of_errors(features).flatten(2)).sum(-1)
        return torch.stack([x, y], dim=-1), log_errors, logits

    def forward(self, images: Tensor) -> Tensor:
        """`(B, N, 3)`: x, y, and the expected distance to the true point."""
        points, log_errors, _ = self.read(images)
        return torch.cat([points, log_errors.exp()[..., None]], dim=-1)
