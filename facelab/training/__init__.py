"""Training, export and scoring of every model. Needs the `train` extra."""

from facelab.models.checkpoint import disable_telemetry

disable_telemetry()  # Quantising and PyTorch's exporter import ONNX Runtime themselves.
