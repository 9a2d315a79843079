"""The heat-map network behind "fast", "accurate", the head outline and users' own points."""

import math

import torch
from torch import Tensor, nn

from facelab.core.arrays import Floats
from facelab.training.networks.backbones import MOBILENET, Backbone, Features, Float32Conv

PRIOR_SPREAD = 0.12  # Of the crop's side.
FIRST_ERROR = 0.05  # Of the crop's side: an untrained network has no confidence.


class LandmarkNetwork(nn.Module):
    """For each point, every cell votes for a position and its error, and a heat map weighs them."""

    STRIDE = 8
    cells: Tensor
    prior: Tensor | None

    def __init__(
        self,
        point_count: int,
        side: int,
        pretrained: bool = True,
        backbone: Backbone = MOBILENET,
        visibility: bool = False,
    ) -> None:
        super().__init__()
        width, self.side = backbone.landmark_width, side
        self.features = Features(backbone, width, pretrained)
        self.head = _head(width, 3 * point_count, 0)
        self.head_of_errors = _head(width, point_count, math.log(FIRST_ERROR * side))
        self.head_of_visibility = _head(width, point_count, 2) if visibility else None
        steps = (torch.arange(side // self.STRIDE) + 0.5) * self.STRIDE - 0.5
        cells = torch.stack(torch.meshgrid(steps, steps, indexing="xy")).flatten(1)
        self.register_buffer("cells", cells, persistent=False)  # (2, cells)
        self.register_buffer("prior", None, persistent=False)

    @torch.no_grad()
    def start_at(self, mean_shape: Floats) -> None:
        """Answer the mean shape until trained, by a Gaussian prior on each heat map."""
        shape = torch.tensor(mean_shape, dtype=torch.float32)
        squares = (shape[..., None] - self.cells).square().sum(1)
        self.prior = -squares / (2 * (PRIOR_SPREAD * self.side) ** 2)
        # The crop's edge cuts a prior off, which moves its mean.
        remainder = shape - self.prior.softmax(-1) @ self.cells.T
        self.head.weight.mul_(0.1)
        self.head.get_parameter("bias")[len(shape) :] = remainder.T.flatten() / self.STRIDE

    def read(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor | None]:
        """Points `(B, N, 2)`, log errors, heat map logits `(B, N, cells)`, visibility logits."""
        features = self.features(images)
        logits, across, down = self.head(features).flatten(2).contiguous().chunk(3, dim=1)
        logits = logits if self.prior is None else logits + self.prior
        heat = logits.softmax(dim=-1)
        x = (heat * (self.cells[0] + across * self.STRIDE)).sum(-1)
        y = (heat * (self.cells[1] + down * self.STRIDE)).sum(-1)

        def at_points(head: nn.Module) -> Tensor:
            return (heat.detach() * head(features).flatten(2)).sum(-1)

        visible = None if self.head_of_visibility is None else at_points(self.head_of_visibility)
        return torch.stack([x, y], dim=-1), at_points(self.head_of_errors), logits, visible

    def forward(self, images: Tensor) -> Tensor:
        """`(B, N, 3 or 4)`: x, y, the expected distance to the true point, and its visibility."""
        points, log_errors, _, visible = self.read(images)
        more = [log_errors.exp()] if visible is None else [log_errors.exp(), visible.sigmoid()]
        return torch.cat([points, torch.stack(more, dim=-1)], dim=-1)


def _head(width: int, outputs: int, bias: float) -> nn.Conv2d:
    head = Float32Conv(width, outputs, 1)
    nn.init.normal_(head.weight, std=0.01)
    head.bias = nn.Parameter(torch.full((outputs,), float(bias)))
    return head
