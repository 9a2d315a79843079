"""The networks. Each takes `uint8` images `(B, H, W, 3)`, so exported graphs need no set-up."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from facelab.geometry import PADDING_GREY

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
BACKBONE_CREDIT = "Backbone started from timm's ImageNet-1k weights for MobileNetV4 (Apache 2.0)"
PIXEL_SPREAD = 58.0  # ImageNet's standard deviation


def normalised(images: Tensor) -> Tensor:
    return (images.permute(0, 3, 1, 2).float() - PADDING_GREY) / PIXEL_SPREAD


def _conv(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Float32Conv(nn.Conv2d):
    """A convolution that mixed precision leaves alone."""

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast(input.device.type, enabled=False):
            return super().forward(input.float())


class Features(nn.Module):
    """MobileNetV4 without its last block, and a top-down path to stride 8.

    The input's height and width must be multiples of 32.
    """

    def __init__(self, width: int, pretrained: bool) -> None:
        super().__init__()
        layers = dict(timm.create_model(BACKBONE, pretrained=pretrained).named_modules())
        for layer in layers.values():
            if isinstance(layer, nn.Conv2d) and layer.groups > 1:
                layer.__class__ = Float32Conv  # On a CPU, bfloat16 makes these ten times slower.
        self.to_8 = nn.Sequential(
            *(layers[n] for n in ("conv_stem", "bn1", "blocks.0", "blocks.1"))
        )
        self.to_16, self.to_32 = layers["blocks.2"], layers["blocks.3"]
        self.from_8, self.from_16, self.from_32 = (_conv(n, width, 1) for n in (64, 96, 128))
        self.mix_16, self.mix_8 = _conv(width, width, 3), _conv(width, width, 3)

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
        self.mix = _conv(64, 32, 3)
        self.head = Float32Conv(32, 5, 1)
        nn.init.normal_(self.head.weight, std=0.01)
        self.head.bias = nn.Parameter(torch.tensor([-4.0, 0, 0, 0, 0]))  # Faces are rare.

    def forward(self, images: Tensor) -> Tensor:
        return self.head(self.mix(self.features(images)))  # (B, 5, H / 8, W / 8)


class LandmarkNetwork(nn.Module):
    """For each point, every cell votes for a position, and a heat map weighs the votes."""

    STRIDE = 8
    cells: Tensor

    def __init__(self, point_count: int, side: int, pretrained: bool = True) -> None:
        super().__init__()
        self.features = Features(80, pretrained)
        self.head = Float32Conv(80, 3 * point_count, 1)
        nn.init.normal_(self.head.weight, std=0.01)
        steps = (torch.arange(side // self.STRIDE) + 0.5) * self.STRIDE - 0.5
        cells = torch.stack(torch.meshgrid(steps, steps, indexing="xy")).flatten(1)
        self.register_buffer("cells", cells, persistent=False)  # (2, cells)

    def read(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Points `(B, N, 2)` by soft-argmax, and heat map logits `(B, N, cells)`."""
        maps = self.head(self.features(images)).flatten(2).contiguous()
        logits, across, down = maps.chunk(3, dim=1)
        heat = logits.softmax(dim=-1)
        x = (heat * (self.cells[0] + across * self.STRIDE)).sum(-1)
        y = (heat * (self.cells[1] + down * self.STRIDE)).sum(-1)
        return torch.stack([x, y], dim=-1), logits

    def forward(self, images: Tensor) -> Tensor:
        return self.read(images)[0]
