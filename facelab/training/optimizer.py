"""The optimiser: Muon for the hidden layers' weight matrices, and AdamW for the rest."""

from typing import Any

import torch
from torch import Tensor, nn

MAX_GRADIENT_NORM = 5.0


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
            self.parts.append(
                torch.optim.Muon(
                    self.matrices, weight_decay=weight_decay, adjust_lr_fn="match_rms_adamw"
                )
            )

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
