import json
import os
import shutil
import subprocess
import sys

import pytest

import facelab
from facelab.models import checkpoint
from facelab.models.keypoints import NOSE_MODELS


def test_the_api_loads_no_heavy_library(tmp_path):
    program = (
        "import sys, numpy, facelab; facelab.landmarks(numpy.zeros((64, 64, 3), 'uint8'));"
        "print([m for m in ('torch', 'gradio', 'matplotlib', 'scipy') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


@pytest.mark.parametrize(
    "name", ["detector-cnn", "detector-checker", "segmentation", *NOSE_MODELS.values()]
)
def test_a_shipped_checkpoint_has_its_record(name):
    record = json.loads((checkpoint.SHIPPED / f"{name}.json").read_text())
    assert record["format_version"] == 1
    assert record["command"].startswith("python train/")
    assert "research only" in record["terms"].lower()
    assert record["curves"] and record["filters"] and record["scores"] and record["data"]["credit"]
    assert (checkpoint.SHIPPED / f"{name}.onnx").stat().st_size < 25e6


@pytest.mark.parametrize(
    ("suffix", "content", "message"),
    [
        (".onnx", "junk", "damaged"),
        (".json", "{", "damaged"),
        (".json", '{"format_version": 99}', "newer facelab"),
    ],
)
def test_a_bad_checkpoint_is_named(tmp_path, monkeypatch, hopper, suffix, content, message):
    shutil.copytree(checkpoint.SHIPPED, tmp_path, dirs_exist_ok=True)
    (tmp_path / f"detector-cnn{suffix}").write_text(content)
    monkeypatch.setenv("FACELAB_CHECKPOINTS", str(tmp_path))
    with pytest.raises(facelab.CheckpointError, match=f"detector-cnn.*{message}"):
        facelab.detect(hopper)


def test_the_checkpoints_stay_within_60_mb():
    assert sum(path.stat().st_size for path in checkpoint.SHIPPED.iterdir()) < 60e6


def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    environment = os.environ | {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    for name in ("ORT_DISABLE_TELEMETRY", "CI"):
        environment.pop(name, None)
    program = "import numpy, facelab; facelab.detect(numpy.zeros((64, 64, 3), 'uint8'))"
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("device", "offered", "used"),
    [("", ["CUDA", "CPU"], ["CPU"]), ("gpu", ["Tensorrt", "CUDA", "CPU"], ["CUDA", "CPU"])],
)
def test_a_gpu_is_used_only_on_request(monkeypatch, device, offered, used):
    monkeypatch.setenv("FACELAB_DEVICE", device)
    chosen = checkpoint._providers([f"{name}ExecutionProvider" for name in offered])
    assert chosen == [f"{name}ExecutionProvider" for name in used]


def test_a_missing_gpu_is_named(monkeypatch):
    monkeypatch.setenv("FACELAB_DEVICE", "gpu")
    with pytest.raises(facelab.InputError, match="onnxruntime-gpu"):
        checkpoint._providers(["CPUExecutionProvider"])
