"""Starting a run from a checkpoint's weights."""

from collections.abc import Sequence
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from facelab.core.arrays import Image
from facelab.core.errors import CheckpointError


@torch.no_grad()
def take_weights(
    network: nn.Module, path: Path, images: Image, others: Sequence[Path] = ()
) -> None:
    """Make `network` answer as the checkpoint does. A head that it lacks stays new.

    So does a head for another number of points. With `others`, the weights are the mean of all,
    which works between the stages of one training (Wortsman et al., Model soups, 2022).

    A checkpoint has each batch norm folded into the convolution before it. So the batch norm is
    set to pass its input through, at the statistics that it meets in `images`.
    """
    stored = _mean_weights(path, others)
    layers = [
        (name, layer)
        for name, layer in network.named_modules()
        if isinstance(layer, nn.Conv2d | nn.Linear | nn.BatchNorm2d)
    ]
    biases: dict[nn.Module, Tensor] = {}
    for (name, layer), (_, following) in zip(layers, [*layers[1:], ("", None)], strict=True):
        if isinstance(layer, nn.BatchNorm2d):
            continue
        weight, folded = stored.get(f"{name}.weight"), stored.get(f"{name}.weight_bias")
        if weight is None or weight.shape != layer.weight.shape:
            if name.startswith("head"):
                continue
            raise CheckpointError(f"{path}: it is another network, whose layer {name} differs")
        if folded is not None and following is not None:
            # Optimisers step all kernels alike, so each gets back to a usual length.
            length = weight.flatten(1).norm(dim=1).clamp(min=1e-6)
            weight, biases[following] = (
                weight / length.view(-1, 1, 1, 1),
                torch.stack([length, folded]),
            )
        elif layer.bias is not None:
            layer.bias.copy_(stored[f"{name}.bias"])
        layer.weight.copy_(weight)

    def pass_through(norm: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        assert isinstance(norm, nn.BatchNorm2d)
        assert norm.running_mean is not None and norm.running_var is not None
        variance, mean = torch.var_mean(inputs[0], dim=(0, 2, 3))
        length, bias = biases[norm]
        norm.running_mean.copy_(mean)
        norm.running_var.copy_(variance)
        norm.weight.copy_(length * (variance + norm.eps).sqrt())
        norm.bias.copy_(length * mean + bias)

    hooks = [norm.register_forward_pre_hook(pass_through) for norm in biases]
    network.eval()(torch.from_numpy(images))
    for hook in hooks:
        hook.remove()


def _mean_weights(path: Path, others: Sequence[Path]) -> dict[str, Tensor]:
    own = stored_weights(path)
    # The rest are the graph's constants, which differ between exports.
    found = {name: [own[name]] for name in own if name.endswith((".weight", "bias"))}
    for other in others:
        more = stored_weights(other)
        for name, values in found.items():
            if name in more and more[name].shape == values[0].shape:
                values.append(more[name])
            elif not name.startswith("head"):
                raise CheckpointError(f"{other}: it is another network than {path}")
    return {name: torch.stack(values).mean(dim=0) for name, values in found.items()}


def stored_weights(path: Path) -> dict[str, Tensor]:
    try:
        graph = onnx.load(path).graph
    except Exception as error:  # Protobuf's errors share no base with the system's.
        raise CheckpointError(f"{path}: the checkpoint is missing or damaged") from error
    stored = {
        entry.name.removesuffix(".half"): torch.tensor(numpy_helper.to_array(entry)).float()
        for entry in graph.initializer
    }
    for node in graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in stored:
            levels, scale = stored[node.input[0]], stored[node.input[1]]  # Weights have no offset.
            name = node.input[0].removesuffix("_quantized")
            stored[name] = levels * scale.view(-1, *[1] * (levels.ndim - 1))
    return stored
