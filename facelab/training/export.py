"""The end of a run: an ONNX checkpoint that is checked against torch, and its record."""

import copy
import json
from dataclasses import asdict

import numpy as np
import onnx
import torch
from torch import nn

from facelab import checkpoint
from facelab.arrays import Image
from facelab.errors import CheckpointError
from facelab.io.files import replacing, write_text
from facelab.training.loop import Run, as_network

TOLERANCE = 0.01


def export(run: Run, command: str) -> dict[str, float]:
    """Write NAME.onnx and NAME.json into the run's folder, and return the test scores."""
    recipe, settings = run.recipe, run.settings
    path = settings.out / f"{recipe.name}.onnx"
    module = copy.deepcopy(run.network).cpu().eval()
    rng = np.random.default_rng(settings.seed)
    images = np.stack([recipe.sample(0, rng)[0] for _ in range(2)])
    with replacing(path) as scratch:
        onnx.save(_to_onnx(module, images, recipe.any_size), scratch)
        network = checkpoint.open_network(scratch)
        difference = float(np.abs(network(images) - as_network(module)(images)).max())
        if not difference < TOLERANCE:
            raise CheckpointError(f"{path}: ONNX differs from torch by {difference:.3g}")
        scores = recipe.test(network)
        if recipe.validation:
            scores = recipe.validate(network) | scores
    local = ("out", "resume", "workers")
    record = {
        "format_version": checkpoint.FORMAT_VERSION,
        "name": recipe.name,
        "command": command,
        "seed": settings.seed,
        "settings": {key: value for key, value in asdict(settings).items() if key not in local},
        "data": {
            "credit": recipe.data_credit,
            "training_items": len(recipe.training),
            "validation_items": len(recipe.validation),
        },
        "terms": recipe.terms,
        "trained": _rounded({"epochs": run.epochs, "minutes": run.history.seconds / 60}),
        "torch": str(torch.__version__),
        "curves": [_rounded(point) for point in run.history.curve],
        "scores": _rounded(scores),
    }
    write_text(path.with_suffix(".json"), json.dumps(record, indent=2) + "\n")
    return scores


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


def _rounded(values: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 4) for name, value in values.items()}
