"""The app as a visitor meets it, in a browser."""

import shutil
from types import SimpleNamespace
from urllib.parse import urlparse

import numpy as np
import PIL.Image
import pytest
from browsing import Visitor
from hosting import connect, serving
from playwright.sync_api import expect, sync_playwright

import facelab
from facelab.models import checkpoint

TIMEOUT = 60_000
expect.set_options(timeout=TIMEOUT)


@pytest.fixture(scope="session")
def server_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="session")
def address(server_folder):
    for suffix in (".onnx", ".json"):
        shutil.copy(
            checkpoint.SHIPPED / f"landmarks-imm58{suffix}", server_folder / f"mine{suffix}"
        )
    with serving(server_folder, "-m", "facelab", "serve", "--model", "mine.onnx") as url:
        yield url


@pytest.fixture(scope="module")
def client(address, tmp_path_factory):
    client = connect(address, tmp_path_factory.mktemp("downloads"))
    yield client
    client.close()


@pytest.fixture(scope="session")
def photos(tmp_path_factory, astronaut, hopper, hidden_face):
    """Small files: three portraits, two faces of which the second fits poorly, and no face."""
    folder, first, second = (
        tmp_path_factory.mktemp("photos"),
        hopper[40:420, 100:420],
        astronaut[:260, 110:330],
    )
    pictures = {
        "a": first,
        "b": second,
        "c": first[10:, ::-1],
        "two": np.hstack([hopper, np.pad(hidden_face[::2, ::2], ((150, 150), (0, 0), (0, 0)))]),
        "wall": np.full((200, 240, 3), 180, np.uint8),
    }
    for name, picture in pictures.items():
        facelab.write_image(folder / f"{name}.png", picture)
    return SimpleNamespace(**{name: folder / f"{name}.png" for name in pictures})


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as own:
        yield own


@pytest.fixture(scope="module")
def browser(playwright, tmp_path_factory, hopper):
    """Its camera shows a portrait that drifts to and fro."""
    camera = tmp_path_factory.mktemp("camera") / "camera.mjpeg"
    with camera.open("wb") as file:
        for step in [*range(20), *range(20, 0, -1)]:
            PIL.Image.fromarray(hopper[step : step + 384]).resize((640, 480)).save(file, "JPEG")
    flags = [f"--use-fake-{part}-for-media-stream" for part in ("device", "ui")]
    flags.append(f"--use-file-for-fake-video-capture={camera}")
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture(scope="module")
def context(browser):
    """Its pages share a cache, and each has a workspace of its own."""
    return browser.new_context(viewport={"width": 1360, "height": 900})


@pytest.fixture
def visit(context, address, tmp_path):
    pages, hosts, errors = [], set(), []

    def opened(title=None, *files, within=context, at=address):
        pages.append(page := within.new_page())
        page.set_default_timeout(TIMEOUT)
        page.on("pageerror", errors.append)
        page.on("request", lambda request: hosts.add(urlparse(request.url).hostname))
        page.on("response", lambda own: own.status == 500 and errors.append(own.url))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(at)
        visitor = Visitor(page, tmp_path / f"visitor-{len(pages)}")
        if files:
            visitor.add(*files)
        return visitor.open(title) if title else visitor

    yield opened
    for page in pages:
        page.close()
    assert hosts <= {"127.0.0.1", None} and not errors
