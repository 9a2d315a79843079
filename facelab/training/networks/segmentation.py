"""The segmentation network."""

from torch import Tensor, nn
from torch.nn import functional

from facelab.models.segmentation.views import PARTS
from facelab.training.networks.backbones import MOBILENET, Float32Conv, conv, normalised


class SegmentationNetwork(nn.Module):
    """A U-Net on MobileNetV4. Two position channels after the colours say whose mask is wanted."""

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        (first, self.to_16, self.to_32), (at_8, at_16, at_32) = MOBILENET.stages(pretrained)
        *stem, self.to_8 = first.children()
        self.to_4 = nn.Sequential(*stem)
        # It starts at zero, so that it doesn't disturb the pretrained layers.
        self.position = nn.Sequential(conv(2, 32, 1), nn.Conv2d(32, at_8, 1))
        for weight in self.position[1].parameters():
            nn.init.normal_(weight, std=1e-3)
        self.from_32, self.mix_32 = conv(at_32, 128, 1), conv(128, 96, 3)
        self.context = nn.Conv2d(at_32, 128, 1)
        self.from_16, self.mix_16 = conv(at_16, 96, 1), conv(96, 64, 3)
        self.from_8, self.mix_8 = conv(at_8, 64, 1), nn.Sequential(conv(64, 64, 3), conv(64, 32, 1))
        self.from_4, self.mix_4 = conv(32, 32, 1), conv(32, 32, 3)
        self.head = Float32Conv(32, 4 * (1 + len(PARTS)), 1)

    def forward(self, images: Tensor) -> Tensor:
        """`(B, 1 + parts, H / 2, W / 2)`: the person's logit, then each part's."""
        at_4 = self.to_4(normalised(images[..., :3]))
        at_8 = self.to_8(at_4) + self.position(normalised(images[:, 4::8, 4::8, 3:]))
        at_16 = self.to_16(at_8)
        at_32 = self.to_32(at_16)
        top = self.mix_32(self.from_32(at_32) + self.context(at_32.mean((2, 3), keepdim=True)))
        top = self.mix_16(_doubled(top) + self.from_16(at_16))
        top = self.mix_8(_doubled(top) + self.from_8(at_8))
        top = self.mix_4(_doubled(top) + self.from_4(at_4))
        return functional.pixel_shuffle(self.head(top), 2)


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")
