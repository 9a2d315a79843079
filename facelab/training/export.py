"""The end of a run: an ONNX checkpoint that is checked against torch, its record and its report."""

import copy
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn

from facelab.core.arrays import Image
from facelab.core.errors import CheckpointError
from facelab.io.files import replacing
from facelab.models import checkpoint
from facelab.training.evaluation import report
from facelab.training.loop import Run, as_network
from facelab.training.quantising import quantise

TOLERANCE = 0.01  # Of the outputs' standard deviation. Half precision stays far below it.
LEAST_WEIGHTS_TO_HALVE = 4096
CALIBRATION_SAMPLES = 256
INT8_TOLERANCE = 0.01  # The share of the validation score that 8 bits may cost.


def export(run: Run, command: str, folders: Sequence[Path]) -> dict[str, float]:
    """Write the checkpoint, its record, files and report. `folders` hold the data."""
    recipe, settings = run.recipe, run.settings
    path = settings.out / f"{recipe.name}.onnx"
    module = copy.deepcopy(run.network).cpu().eval()
    rng = np.random.default_rng(settings.seed)
    chosen = rng.integers(len(recipe.training), size=report.SAMPLES).tolist()
    samples = [recipe.sample(recipe.training[index], rng) for index in chosen]
    images = np.stack([sample[0] for sample in samples])
    with replacing(path) as scratch:
        model = _to_onnx(module, images[:2], recipe.any_size)
        onnx.save(_halved(copy.deepcopy(model)), scratch)
        network, expected = checkpoint.open_network(scratch), as_network(module)(images)
        difference = float(np.abs(network(images) - expected).mean())
        if not difference <= TOLERANCE * max(expected.std(), 1):
            raise CheckpointError(f"{path}: ONNX differs from torch by {difference:.3g}")
        validation = recipe.validate(network) if recipe.validation else {}
        if settings.int8:
            chosen = rng.integers(len(recipe.training), size=CALIBRATION_SAMPLES).tolist()
            quantise(model, [recipe.sample(recipe.training[n], rng)[0] for n in chosen], scratch)
            network = checkpoint.open_network(scratch)
            validation = (
                within_int8_tolerance(validation, recipe.validate(network)) if validation else {}
            )
        evaluation = recipe.test(network)
        evaluation = replace(evaluation, scores=validation | evaluation.scores)
    local = ("out", "resume", "workers", "epochs" if settings.minutes else "minutes")
    layers = [layer for layer in module.modules() if isinstance(layer, nn.Conv2d)][:2]
    entries = {
        "command": command,
        "seed": settings.seed,
        "settings": {k: v for k, v in asdict(settings).items() if k not in local}
        | {**recipe.options},
        "data": {
            "credit": recipe.data_credit,
            "training_items": len(recipe.training),
            "validation_items": len(recipe.validation),
        },
        "terms": recipe.terms,
        "trained": {"epochs": run.epochs, "minutes": run.history.seconds / 60},
        "torch": str(torch.__version__),
        **recipe.record_entries,
        "augmentation": dict(recipe.augmentation),
        "layers": layer_list(module, images[:1]),
        "curves": run.history.curve,
        "filters": [
            report.filter_entry(number, layer.weight.detach().numpy())
            for number, layer in enumerate(layers, 1)
        ],
    }
    if warning := worse_than_baseline(validation):
        entries["warning"] = warning
        print(f"warning: {warning}", file=sys.stderr)
    report.write_files(path, recipe.files, folders)
    report.write(path, entries, [recipe.draw(sample) for sample in samples], evaluation)
    return evaluation.scores


def layer_list(module: nn.Module, images: Image) -> list[str]:
    """Each layer as it runs, with its output's shape."""
    lines = []

    def note(layer: nn.Module, _: Any, output: torch.Tensor) -> None:
        kind, shape = type(layer).__name__, "×".join(map(str, output.shape[1:]))
        lines.append(f"{kind}({layer.extra_repr().split(', eps')[0]}) → {shape}")

    leaves = [
        layer
        for layer in module.modules()
        if (layer._parameters or not layer._modules) and not isinstance(layer, nn.Identity)
    ]
    hooks = [layer.register_forward_hook(note) for layer in leaves]
    as_network(module)(images)
    for hook in hooks:
        hook.remove()
    return lines


def worse_than_baseline(scores: dict[str, float]) -> str:
    for name, score in scores.items():
        if score >= (baseline := scores.get(f"{name}_baseline", np.inf)):
            return (
                f"this model is no better than the mean shape: its {name} is {score:.3g}, and "
                f"the mean shape's {baseline:.3g}. Train for longer, or on more faces"
            )
    return ""


def within_int8_tolerance(before: dict[str, float], after: dict[str, float]) -> dict[str, float]:
    """The validation scores with 8 bits, beside the main one without."""
    name, score = next(iter(before.items()))
    loss = score - after[name] if name.endswith("_ap") else after[name] - score
    if loss > INT8_TOLERANCE * score:
        raise CheckpointError(
            f"--int8 takes {name} from {score:.4g} to {after[name]:.4g}; "
            "export again with --resume, and without it"
        )
    return after | {f"{name}_before_int8": score}


def _to_onnx(module: nn.Module, images: Image, any_size: bool) -> onnx.ModelProto:
    free = dict.fromkeys((0, 1, 2) if any_size else (0,), torch.export.Dim.DYNAMIC)
    program = torch.onnx.export(
        module,
        (torch.from_numpy(images),),
        input_names=["images"],
        dynamic_shapes=(free,),
        opset_version=18,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    # The exporter notes stack traces, which would publish the trainer's folder names.
    graph = model.graph
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output):
        part.ClearField("metadata_props")
    return model


def _halved(model: onnx.ModelProto) -> onnx.ModelProto:
    """Store the large weights in half precision. ONNX Runtime widens them once, on loading."""
    for stored in model.graph.initializer:
        weights, name = numpy_helper.to_array(stored), stored.name
        large = weights.dtype == np.float32 and weights.size >= LEAST_WEIGHTS_TO_HALVE
        if large and np.abs(weights).max() < np.finfo(np.float16).max:
            stored.CopyFrom(numpy_helper.from_array(weights.astype(np.float16), f"{name}.half"))
            widen = helper.make_node("Cast", [stored.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, widen)
    return model
