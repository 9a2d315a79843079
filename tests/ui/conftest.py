"""The app as a visitor meets it, in Chromium."""

import shutil
from urllib.parse import urlparse

import PIL.Image
import pytest
from hosting import serving
from playwright.sync_api import expect, sync_playwright

from facelab.models import checkpoint

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    for suffix in (".onnx", ".json"):
        shutil.copy(checkpoint.SHIPPED / f"landmarks-imm58{suffix}", folder / f"mine{suffix}")
    with serving(folder, "-m", "facelab", "serve", "--model", "mine.onnx") as url:
        yield url


@pytest.fixture(scope="module")
def browser(tmp_path_factory, hopper):
    """Its camera shows a portrait that drifts to and fro."""
    camera = tmp_path_factory.mktemp("camera") / "camera.mjpeg"
    with camera.open("wb") as file:
        for step in [*range(20), *range(20, 0, -1)]:
            PIL.Image.fromarray(hopper[step : step + 384]).resize((640, 480)).save(file, "JPEG")
    flags = ["device-for-media-stream", "ui-for-media-stream"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=[
                *(f"--use-fake-{f}" for f in flags),
                f"--use-file-for-fake-video-capture={camera}",
            ],
        )


@pytest.fixture
def visit(browser, address):
    pages, hosts, errors = [], set(), []

    def open_tab(name, **options):
        page = browser.new_page(viewport={"width": 1280, "height": 1000}, **options)
        pages.append(page)
        page.on("pageerror", errors.append)
        page.on("request", lambda request: hosts.add(urlparse(request.url).hostname))
        page.goto(address)
        page.get_by_role("tab", name=name, exact=True).click()
        return page

    yield open_tab
    for page in pages:
        page.close()
    assert hosts <= {"127.0.0.1", None} and not errors
