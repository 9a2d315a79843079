"""8-bit weights and activations, for the layers between the input's scaling and the head."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnxruntime import quantization

from facelab.core.arrays import Image
from facelab.models.checkpoint import SMALL_WEIGHTS

BATCH = 4  # A range is the mean of the batches' extremes. Of 1, 2, 4 and 8, this errs least.


class _Pictures(quantization.CalibrationDataReader):
    def __init__(self, pictures: Sequence[Image]) -> None:
        self.batches = (pictures[n : n + BATCH] for n in range(0, len(pictures), BATCH))

    def get_next(self) -> dict[str, Image] | None:
        batch = next(self.batches, None)
        return None if batch is None else {"images": np.stack(batch)}


def quantise(model: onnx.ModelProto, pictures: Sequence[Image], path: Path) -> None:
    """Write `model` to `path`, with ranges that are measured on `pictures`.

    Weights stay within ±64. AVX2's quickest kernel adds two products in 16 bits, and they then fit.
    """
    onnx.helper.set_model_props(model, {SMALL_WEIGHTS: "true"})
    nodes = list(model.graph.node)
    convolutions = [place for place, node in enumerate(nodes) if node.op_type == "Conv"]
    heads = [place for place in convolutions if nodes[place].input[1].startswith("head")]
    body = nodes[convolutions[0] : heads[0] if heads else convolutions[-1]]
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, plain := Path(folder, "plain.onnx"))
        quantization.quantize_static(
            plain,
            path,
            _Pictures(pictures),
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            nodes_to_quantize=[node.name for node in body],
            # The mean of the batches' extremes spends no levels on a rare outlier.
            extra_options={"CalibMovingAverage": True},
        )
