import pytest
import torch

from facelab.training.optimizer import Muon


@pytest.mark.parametrize("shape", [(8, 24), (24, 8)])
def test_muon_steps_as_torchs_own_does(shape):
    torch.manual_seed(0)
    ours, theirs = torch.ones(shape), torch.ones(shape)
    optimizers = [
        Muon([ours], weight_decay=0.1),
        torch.optim.Muon([theirs], lr=0.05, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
    ]
    optimizers[0].param_groups[0]["lr"] = 0.05
    for gradient in torch.randn(4, *shape):
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        for optimizer in optimizers:
            optimizer.step()
    # torch's rounds to bfloat16.
    assert (ours - theirs).norm() < 0.03 * (theirs - 1).norm()
