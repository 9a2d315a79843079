"""The loss of the heat-map network."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from facelab.core.arrays import Floats
from facelab.core.template import IBUG68, Template
from facelab.training.networks.landmarks import LandmarkNetwork

HEAT_SIGMA = 5.0  # crop pixels
LOST_ERROR = 30.0  # What a crop without an upright face must report, in crop pixels.
# Labellers agree on where an outline runs, and less on where a point lies along it
# (Huang et al., ADNet, 2021).
ALONG_WEIGHT, ACROSS_WEIGHT = 0.7, 1.25
# The gaps between the 68 points' lids and inner lips say whether eyes and mouth are shut.
UPPER, LOWER, GAP_WEIGHT = [37, 38, 43, 44, 61, 62, 63], [41, 40, 47, 46, 67, 66, 65], 0.25


class PointLoss:
    """A batch is pictures, points, each point's weight, and perhaps how visible each is.

    A picture whose weights are all 0 shows no face, and teaches only a large expected error.
    """

    def __init__(self, mean_shape: Floats, template: Template) -> None:
        self.neighbours = torch.tensor(outline_neighbours(mean_shape, template))
        self.has_gaps = template == IBUG68

    def __call__(self, network: LandmarkNetwork, batch: Sequence[Tensor]) -> Tensor:
        images, labels, weights = batch[:3]
        points, log_errors, logits, visibility = network.read(images)
        miss, has_face = points - labels, weights.any(dim=1, keepdim=True)
        fit = self._distance(miss, labels) + 0.5 * _cross_entropy(network, logits, labels)
        errors = torch.where(has_face, _length(miss.detach()), LOST_ERROR)
        surprise = functional.smooth_l1_loss(log_errors, errors.log(), reduction="none")
        loss = (fit * weights + surprise * ((weights > 0) | ~has_face)).mean()
        if self.has_gaps:
            loss += (
                GAP_WEIGHT * (_length(miss[:, UPPER] - miss[:, LOWER]) * weights[:, UPPER]).mean()
            )
        if visibility is not None:
            # A visibility between 0 and 1 is an assumption, and counts for less.
            sureness = torch.where(batch[3] % 1 == 0, 1, 0.15)
            loss += functional.binary_cross_entropy_with_logits(visibility, batch[3], sureness)
        return loss

    def _distance(self, miss: Tensor, labels: Tensor) -> Tensor:
        before, after = labels[:, self.neighbours.to(labels.device)].unbind(2)
        along = (miss * functional.normalize(after - before, dim=-1)).sum(-1).square()
        square = miss.square().sum(-1)
        uneven = ALONG_WEIGHT**2 * along + ACROSS_WEIGHT**2 * (square - along)
        return (torch.where((before != after).any(-1), uneven, square) + 0.04).sqrt()


def _length(vectors: Tensor) -> Tensor:
    """Rounded off near 0, where a length has no gradient."""
    return (vectors.square().sum(-1) + 0.04).sqrt()


def _cross_entropy(network: LandmarkNetwork, logits: Tensor, labels: Tensor) -> Tensor:
    """Of each heat map with a Gaussian on its label. That is separable, which spares much work."""
    steps = network.cells[0, : network.side // network.STRIDE]
    exponents = -(labels[..., None] - steps).square() / (2 * HEAT_SIGMA**2)
    across, down = exponents.softmax(-1).unbind(2)
    wanted = torch.flatten(down[..., :, None] * across[..., None, :], 2)
    return -(wanted * logits.log_softmax(-1)).sum(-1)


def outline_neighbours(mean_shape: Floats, template: Template) -> list[tuple[int, int]]:
    """The points before and after each one on its outline. At an end or a corner, itself twice."""
    pairs = [(point, point) for point in range(len(mean_shape))]
    for line in template.lines.values():
        for before, point, after in zip(line, line[1:], line[2:], strict=False):
            if (mean_shape[point] - mean_shape[before]) @ (
                mean_shape[after] - mean_shape[point]
            ) > 0:
                pairs[point] = (before, after)
    return pairs
