import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import facelab
from facelab import cli
from facelab.ui import photos

ROOT = Path(__file__).parents[1]
NO_DATA = "needs the data sets in ../shared/data"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
    return report


def pytest_terminal_summary(terminalreporter):
    skipped = [r for r in terminalreporter.stats.get("skipped", []) if NO_DATA in str(r.longrepr)]
    if skipped:
        terminalreporter.section("Not checked", yellow=True)
        terminalreporter.line(
            f"{len(skipped)} tests need the data sets in ../shared/data, and didn't run. So the "
            "models' scores, and the results on real photos and files, are unchecked:"
        )
        for report in sorted({r.nodeid.partition("[")[0] for r in skipped}):
            terminalreporter.line(f"  {report}")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(NO_DATA)
    return folder


@pytest.fixture(scope="session")
def cases(data):
    return data.with_name("cases")


def read_only(path):
    """Any code that writes into its input fails on these."""
    image = facelab.read_image(path)
    image.flags.writeable = False
    return image


@pytest.fixture(scope="session")
def astronaut():
    return read_only(photos.ASTRONAUT)


@pytest.fixture(scope="session")
def hopper():
    return read_only(photos.HOPPER)


@pytest.fixture
def run(tmp_path):
    shutil.copy(photos.HOPPER, tmp_path / "a.jpg")
    facelab.write_image(tmp_path / "blank.png", np.zeros((50, 50, 3), np.uint8))

    def facelab_command(*arguments):
        command = [sys.executable, "-m", "facelab", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return facelab_command


@pytest.fixture
def command(run, tmp_path, monkeypatch, capsys):
    """As `run`, but in this process, which saves a second. Takes a line of words, then more."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("facelab.cli.commands._clean_up_when_stopped", lambda: None)

    def facelab_command(line, *more):
        with pytest.raises(SystemExit) as stop:
            cli.main([*line.split(), *map(str, more)])
        return subprocess.CompletedProcess(line, stop.value.code or 0, *capsys.readouterr())

    return facelab_command


@pytest.fixture(scope="session")
def hidden_face(hopper):
    """Still a face to the detector, with little left to place points on."""
    image = cv2.GaussianBlur(hopper, (0, 0), 9)
    image[270:400, 120:400] = (40, 90, 160)
    return image
