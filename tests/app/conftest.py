"""The app as a visitor meets it, in Chromium."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from urllib.parse import urlparse

import pytest
from playwright.sync_api import expect, sync_playwright

from facelab import checkpoint

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    for suffix in (".onnx", ".json"):
        shutil.copy(checkpoint.SHIPPED / f"landmarks-imm58{suffix}", folder / f"mine{suffix}")
    with subprocess.Popen(
        [sys.executable, "-um", "facelab", "serve", "--port", str(port), "--model", "mine.onnx"],
        cwd=folder,
        env=os.environ | {"GRADIO_TEMP_DIR": str(folder / "cache")},
        stdout=subprocess.PIPE,
        text=True,
        # A shell's background job ignores Ctrl+C, and so would the server.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as server:
        assert any("Running on" in line for line in server.stdout)
        yield f"http://127.0.0.1:{port}"
        server.send_signal(signal.SIGINT)
        server.communicate()
    assert not list(folder.rglob("*.mp4")) + list(folder.rglob("*.pts")), "left after shutdown"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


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
