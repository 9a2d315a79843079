import os
from pathlib import Path

import pytest

import facelab
from facelab.ui import photos

ROOT = Path(__file__).parents[1]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the data sets in ../shared/data")
    return folder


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
