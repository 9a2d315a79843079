"""What facelab does to the program that imports it."""

import subprocess
import sys

import pytest

from facelab.ui import photos

FORKING = """
import os, signal, sys
import cv2, facelab

def points():
    return facelab.landmarks(sys.argv[1])[0].points

cv2.setNumThreads(4)  # With one core there would be no threads to lose.
before, model = points(), facelab.Tracker()
for works in (False, True):
    if not (child := os.fork()):
        signal.alarm(60)
        if works:
            assert (points() == before).all() and model(facelab.read_image(sys.argv[1]))
            facelab.write_video(sys.argv[2], facelab.morph([sys.argv[1]] * 2, 3, (64, 64)))
        sys.exit()
    assert os.waitpid(child, 0)[1] == 0
    assert (points() == before).all()
"""

WATCHING_IMPORTS = """
import os, sys

def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)

sys.addaudithook(watch)
import facelab.training.quantising
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_a_forked_child_works_and_exits(tmp_path):
    command = [sys.executable, "-c", FORKING, photos.HOPPER, tmp_path / "a.mp4"]
    subprocess.run(command, check=True)


def test_training_turns_telemetry_off_before_onnx_runtime_loads(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    command = [sys.executable, "-c", WATCHING_IMPORTS]
    assert subprocess.check_output(command, text=True).strip() == "1"


@pytest.mark.parametrize("limit", [1000, None, 10**9])
def test_the_hosts_own_pixel_limit_stays(limit):
    program = f"import PIL.Image as I; I.MAX_IMAGE_PIXELS = {limit}; import facelab"
    printed = subprocess.check_output(
        [sys.executable, "-c", f"{program}; print(I.MAX_IMAGE_PIXELS)"]
    )
    assert printed.decode().strip() == str(limit)
