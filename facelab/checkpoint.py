"""Running a checkpoint: an ONNX network with a JSON record beside it."""

import json
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from facelab.arrays import Floats, Image
from facelab.errors import CheckpointError

FORMAT_VERSION = 1

# Takes a batch of images, uint8 (B, H, W, 3).
Network = Callable[[Image], Floats]

_PACKAGE = Path(__file__).parent
# A wheel holds the checkpoints inside the package, and a checkout beside it.
SHIPPED = (_PACKAGE if (_PACKAGE / "checkpoints").is_dir() else _PACKAGE.parent) / "checkpoints"


def named(name: str) -> Network:
    """The model `name`: from the folder in FACELAB_CHECKPOINTS if it is there, else as shipped."""
    file = f"{name}.onnx"
    if folder := os.environ.get("FACELAB_CHECKPOINTS"):
        if not Path(folder).is_dir():
            raise CheckpointError(f"{folder}: FACELAB_CHECKPOINTS must name a folder")
        if Path(folder, file).exists():
            return _load(Path(folder, file))
    return _load(SHIPPED / file)


@cache
def _load(path: Path) -> Network:
    record = path.with_suffix(".json")
    try:
        version = int(json.loads(record.read_bytes())["format_version"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise CheckpointError(f"{record}: the checkpoint's record is missing or damaged") from error
    if version > FORMAT_VERSION:
        raise CheckpointError(f"{record}: format version {version} needs a newer facelab")
    return open_network(path)


def open_network(path: Path) -> Network:
    # Its builds report usage to Microsoft unless this is set before it loads.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime  # Slow to import, and not every job runs a network.

    options = onnxruntime.SessionOptions()
    # A spinning pool would take the cores from the other network and from OpenCV.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        session = onnxruntime.InferenceSession(
            path.read_bytes(), options, providers=["CPUExecutionProvider"]
        )
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise CheckpointError(f"{path}: the checkpoint is missing or damaged") from error

    def run(images: Image) -> Floats:
        return session.run(None, {"images": images})[0]

    return run
