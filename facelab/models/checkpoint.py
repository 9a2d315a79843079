"""Finding and running a checkpoint: ONNX or `.npz` weights, with a JSON record beside them."""

import json
import os
import sys
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image
from facelab.core.errors import CheckpointError, InputError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

FORMAT_VERSION = 1
MOST_THREADS = 8
SMALL_WEIGHTS = "facelab.weights_within_64"  # A key in the metadata of a quantised ONNX file.
GPU_PROVIDERS = [f"{name}ExecutionProvider" for name in ("CUDA", "MIGraphX", "Dml", "CoreML")]

# Takes a batch of images, uint8 (B, H, W, 3).
Network = Callable[[Image], Floats]
Record = dict[str, Any]

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the checkpoints inside the package, and a checkout beside it.
SHIPPED = (_PACKAGE if (_PACKAGE / "checkpoints").is_dir() else _PACKAGE.parent) / "checkpoints"


def locate(file: str) -> Path:
    """A model's file: in the folder in FACELAB_CHECKPOINTS if it is there, else as shipped."""
    if folder := os.environ.get("FACELAB_CHECKPOINTS"):
        if not Path(folder).is_dir():
            raise CheckpointError(f"{folder}: FACELAB_CHECKPOINTS must name a folder")
        if Path(folder, file).exists():
            return Path(folder, file)
    return SHIPPED / file


def load(path: Path) -> Network:
    return _load(path, modified(path))


def modified(path: Path) -> int:
    """Part of a cache's key, so that a retrained model replaces the one in memory."""
    try:
        return path.stat().st_mtime_ns
    except OSError as error:
        raise CheckpointError(f"{path}: {error.strerror}") from error


def read_record(path: Path) -> Record:
    """The record that lies beside the checkpoint `path`."""
    path = path.with_suffix(".json")
    try:
        record = json.loads(path.read_bytes())
        version = int(record["format_version"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise CheckpointError(f"{path}: the checkpoint's record is missing or damaged") from error
    if version > FORMAT_VERSION:
        raise CheckpointError(f"{path}: format version {version} needs a newer facelab")
    return record


def score_title(name: str) -> str:
    """The name of a score in a record, as words."""
    words = {"nme": "NME", "ap": "AP", "mae": "mean absolute error", "wider": "WIDER"}
    words |= {"px": "(px)", "percent": "(%)", "cmumit": "CMU+MIT"}
    title = " ".join(words.get(w, w) for w in name.replace("cmu_mit", "cmumit").split("_"))
    return title[:1].upper() + title[1:]


@lru_cache(maxsize=16)
def _load(path: Path, _modified: int) -> Network:
    read_record(path)
    return open_network(path)


def disable_telemetry() -> None:
    """ONNX Runtime's builds report usage to Microsoft unless this is called before it loads."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def open_network(path: Path) -> Network:
    try:
        return _OnnxNetwork(path.read_bytes())
    except (ImportError, InputError):
        raise  # The checkpoint is not to blame.
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise CheckpointError(f"{path}: the checkpoint is missing or damaged") from error


class _OnnxNetwork:
    def __init__(self, model: bytes) -> None:
        self._model = model
        self._session()

    def __call__(self, images: Image) -> Floats:
        return self._session().run(None, {"images": images})[0]

    def _session(self) -> "InferenceSession":
        return _sessions.get(self) or _sessions.setdefault(self, _open_session(self._model))


_sessions: WeakKeyDictionary[_OnnxNetwork, "InferenceSession"] = WeakKeyDictionary()
if sys.platform != "win32":
    # A child has none of a session's threads, and would wait for them at exit. So sessions
    # close before a fork, and each process opens its own again.
    os.register_at_fork(before=_sessions.clear)


def _open_session(model: bytes) -> "InferenceSession":
    disable_telemetry()
    import onnxruntime  # Slow to import, and not every job runs a network.

    options = onnxruntime.SessionOptions()
    # OpenCV's count follows a container's share of the cores. These networks can't use many.
    options.intra_op_num_threads = min(cv2.getNumThreads(), MOST_THREADS)
    # A spinning pool would take the cores from the other network and from OpenCV.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    extensions = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    if not {"AVX512_CLX", "AVX512_ICL"} & {*extensions} and SMALL_WEIGHTS.encode() not in model:
        # On x86 without their VNNI, the quickest sums overflow with full 8-bit weights. This picks
        # exact ones. It must be set before the session can tell its metadata.
        options.add_session_config_entry("session.x64quantprecision", "1")
    providers = _providers(onnxruntime.get_available_providers())
    return onnxruntime.InferenceSession(model, options, providers=providers)


def _providers(available: list[str]) -> list[str]:
    """A GPU is used only on request, since its first run takes seconds."""
    device = os.environ.get("FACELAB_DEVICE") or "cpu"
    if device not in ("cpu", "gpu"):
        raise InputError(f"FACELAB_DEVICE must be cpu or gpu, not {device!r}")
    gpus = [name for name in GPU_PROVIDERS if name in available and device == "gpu"]
    if device == "gpu" and not gpus:
        raise InputError(
            "FACELAB_DEVICE=gpu: this ONNX Runtime has none; replace it with onnxruntime-gpu"
        )
    return [*gpus[:1], "CPUExecutionProvider"]
