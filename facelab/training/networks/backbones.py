"""What the networks share. Each takes `uint8` images `(B, H, W, 3)`, and so needs no set-up."""

from collections.abc import Callable
from dataclasses import dataclass

import timm
import torch
from timm.models.resnet import BasicBlock
from torch import Tensor, nn
from torch.nn import functional

from facelab.core.geometry import PADDING_GREY

PIXEL_SPREAD = 58.0  # ImageNet's standard deviation


def normalised(images: Tensor) -> Tensor:
    return (images.permute(0, 3, 1, 2).float() - PADDING_GREY) / PIXEL_SPREAD


def order_blind(images: Tensor) -> Tensor:
    """As `normalised`, but the same for RGB and BGR. Skin is redder than blue, and stays as is."""
    red, green, blue = images.split(1, dim=3)
    return normalised(torch.cat([torch.maximum(red, blue), green, torch.minimum(red, blue)], dim=3))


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


def _mobilenet(pretrained: bool) -> Stages:
    """MobileNetV4 without its last block."""
    layers = dict(
        timm.create_model("mobilenetv4_conv_small.e2400_r224_in1k", pretrained).named_modules()
    )
    for layer in layers.values():
        if isinstance(layer, nn.Conv2d) and layer.groups > 1:
            layer.__class__ = Float32Conv  # On a CPU, bfloat16 makes these ten times slower.
    first = nn.Sequential(*(layers[n] for n in ("conv_stem", "bn1", "blocks.0", "blocks.1")))
    return [first, layers["blocks.2"], layers["blocks.3"]], (64, 96, 128)


def _resnet(pretrained: bool) -> Stages:
    """ResNet-18. Its last stage has three quarters of its weights, and gives way to a slim one."""
    layers = dict(timm.create_model("resnet18.a1_in1k", pretrained).named_modules())
    names = ("conv1", "bn1", "act1", "maxpool", "layer1", "layer2")
    last = nn.Sequential(conv(256, 160, 3, stride=2), BasicBlock(160, 160), BasicBlock(160, 160))
    return [nn.Sequential(*(layers[n] for n in names)), layers["layer3"], last], (128, 256, 160)


@dataclass(frozen=True)
class Backbone:
    title: str
    stages: Callable[[bool], Stages]  # Its argument says whether to load ImageNet's weights.
    landmark_width: int

    @property
    def credit(self) -> str:
        return f"Backbone started from timm's ImageNet-1k weights for {self.title} (Apache 2.0)"


MOBILENET, RESNET = Backbone("MobileNetV4", _mobilenet, 80), Backbone("ResNet-18", _resnet, 128)
BACKBONES = {"fast": MOBILENET, "accurate": RESNET}


class Features(nn.Module):
    """A backbone and a top-down path to stride 8. The input's sides must be multiples of 32."""

    def __init__(self, backbone: Backbone, width: int, pretrained: bool) -> None:
        super().__init__()
        stages, widths = backbone.stages(pretrained)
        self.to_8, self.to_16, self.to_32 = stages
        self.from_8, self.from_16, self.from_32 = (conv(n, width, 1) for n in widths)
        self.mix_16, self.mix_8 = conv(width, width, 3), conv(width, width, 3)

    def forward(self, images: Tensor) -> Tensor:
        at_8 = self.to_8(order_blind(images))
        at_16 = self.to_16(at_8)
        top = functional.interpolate(self.from_32(self.to_32(at_16)), scale_factor=2.0)
        top = functional.interpolate(self.mix_16(top + self.from_16(at_16)), scale_factor=2.0)
        return self.mix_8(top + self.from_8(at_8))  # (B, width, H / 8, W / 8)
