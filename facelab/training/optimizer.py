"""The optimiser: Muon for the hidden layers' weight matrices, and AdamW for the rest."""

from typing import Any

import torch
from torch import Tensor, nn

MAX_GRADIENT_NORM = 5.0
MOMENTUM = 0.95


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, orthogonalised (Jordan et al., 2024), at the size of AdamW's steps.

    torch's own works in bfloat16, which on most processors takes longer than the rest of a step.
    """

    def __init__(self, matrices: list[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    def step(self, closure: Any = None) -> Any:
        [group] = self.param_groups
        for matrix in group["params"]:
            mean = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
            mean.lerp_(matrix.grad, 1 - MOMENTUM)
            update = _orthogonalised(matrix.grad.lerp(mean, MOMENTUM))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(update, alpha=0.2 * group["lr"] * max(matrix.shape) ** 0.5)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps, which bring every singular value near 1."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    result = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = result @ result.T
        result = 3.4445 * result + (2.0315 * gram @ gram - 4.775 * gram) @ result
    return result


class Optimizer:
    """The network must be in channels-last layout, and call its output layer `head`."""

    def __init__(self, network: nn.Module, weight_decay: float, muon: bool) -> None:
        self.network = network
        named = list(network.named_parameters())
        self.hidden = [
            weight
            for name, weight in named
            if muon and weight.ndim == 4 and weight.shape[1] > 3 and not name.startswith("head")
        ]
        rest = [w for _, w in named if all(w is not hidden for hidden in self.hidden)]
        groups = [
            {"params": [w for w in rest if w.ndim > 1], "weight_decay": weight_decay},
            {"params": [w for w in rest if w.ndim <= 1], "weight_decay": 0.0},
        ]
        self.parts: list[torch.optim.Optimizer] = [torch.optim.AdamW(groups, fused=True)]
        # torch's Muon takes matrices only, so it steps views that share the kernels' memory.
        self.matrices = [_as_matrix(weight.detach()) for weight in self.hidden]
        if self.matrices:
            self.parts.append(Muon(self.matrices, weight_decay))

    def step(self, loss: Tensor, rate: float) -> None:
        self.network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT_NORM, foreach=True)
        for matrix, weight in zip(self.matrices, self.hidden, strict=True):
            assert weight.grad is not None
            matrix.grad = _as_matrix(weight.grad)
        for part in self.parts:
            for group in part.param_groups:
                group["lr"] = rate
            part.step()

    def state(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self.parts]

    def restore(self, state: list[dict[str, Any]]) -> None:
        for part, saved in zip(self.parts, state, strict=True):
            part.load_state_dict(saved)


def _as_matrix(kernel: Tensor) -> Tensor:
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)
