"""Jobs as commands, and the processes that run them."""

import inspect
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import typer

import facelab
from facelab.cli.commands import command_for
from facelab.core import options
from facelab.jobs import all_jobs
from facelab.jobs._job import Job
from facelab.jobs._pictures import PHOTO_OPTIONS, PICTURES, each_picture
from facelab.models.checkpoint import SHIPPED


def test_a_job_is_one_declaration(command, tmp_path, hopper):
    level = options.Whole("level", 9, "What to add.", 0, 99)

    def brighten(request):
        """Brighten photos."""
        each_picture(request, lambda p: p.changed(p.image // 2 + request[level]))

    app = typer.Typer()
    app.command()(command_for(Job("brighten", brighten, "each", [level, *PHOTO_OPTIONS], PICTURES)))
    assert app(["a.jpg", "-o", "out"], standalone_mode=False) == 0
    assert np.array_equal(facelab.read_image("out/a.png"), hopper // 2 + 9)
    with pytest.raises(facelab.InputError, match="level must be a whole number from 0 to 99"):
        app(["a.jpg", "-o", "more", "--level", "100"], standalone_mode=False)


@pytest.mark.parametrize("name", [name for name in all_jobs() if hasattr(facelab, name)])
def test_a_command_has_the_apis_defaults(name):
    parameters = inspect.signature(getattr(facelab, name)).parameters
    shared = [option for option in all_jobs()[name].options if option.name in parameters]
    assert shared or list(parameters) == ["image"]
    for option in shared:  # None leaves the choice to the job.
        default = parameters[option.name].default
        assert option.default == default or None in (option.default, default)


@pytest.mark.parametrize(
    "line",
    ["align a.jpg", "morph a.jpg a.jpg", "average a.jpg", "caricature a.jpg", "transform a.jpg"],
)
def test_every_job_takes_an_own_model(command, tmp_path, line):
    for suffix in (".onnx", ".json"):
        shutil.copy(SHIPPED / f"landmarks-imm58{suffix}", tmp_path / f"own{suffix}")
    assert command(f"{line} --model own.onnx -o own.png").returncode == 0
    assert "gone.onnx" in command(f"{line} --model gone.onnx -o gone.png").stderr


def test_the_version(command):
    assert command("--version").stdout == f"facelab {facelab.__version__}\n"


def test_too_large_a_canvas_is_refused_before_any_photo_is_read(command):
    result = command("morph gone.jpg lost.jpg --size 16384x16384 -o x.png")
    assert "269 megapixels is over the limit" in result.stderr


def test_names_survive_a_legacy_code_page(run, tmp_path):
    shutil.copy(tmp_path / "a.jpg", tmp_path / "Łukasz.jpg")
    words = [sys.executable, "-m", "facelab", "detect", "Łukasz.jpg", "a.jpg"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    result = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, check=True)
    assert "\nŁukasz.jpg," in result.stdout.decode()


def test_typer_reads_the_arguments_itself(monkeypatch):
    """Only then does it expand *.jpg on Windows."""
    monkeypatch.setattr(sys, "argv", ["facelab", "detect", "*.jpg"])
    monkeypatch.setattr(facelab.cli, "app", lambda words, **_: repr(words))
    with pytest.raises(SystemExit, match="None"):
        facelab.cli.main()


@pytest.mark.parametrize("output", ["frames", "frames/a.mp4"])
def test_a_stop_signal_leaves_no_picture(run, tmp_path, output):
    words = ["morph", "a.jpg", "a.jpg", "--frames", "9000", "-o", output]
    with subprocess.Popen([sys.executable, "-m", "facelab", *words], cwd=tmp_path) as process:
        while process.poll() is None and not list(tmp_path.glob("frames/.facelab-*/*")):
            time.sleep(0.05)
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert list((tmp_path / "frames").iterdir()) == []
