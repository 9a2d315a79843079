"""Uploads and downloads behind a reverse proxy with a root path and a password."""

import re

import httpx
import numpy as np
from browsing import alike
from hosting import program, proxying, serving
from playwright.sync_api import expect

import facelab


def upload_correct_and_download(visitor, photos):
    visitor.add(photos.a, photos.b)
    visitor.open("68 landmarks").edit()
    visitor.nudge(8)
    visitor.press("Done")
    expected = facelab.landmarks(photos.a)[0].points.copy()
    expected[8, 1] += 10
    assert np.allclose(visitor.faces()[0]["points"], expected, atol=0.01)
    expect(visitor.tray.locator(".cards img").first).to_have_js_property("naturalHeight", 176)
    visitor.open("Morph").unfold("Timing")
    visitor.enter("Frames", 3)
    assert alike(visitor.picture(), midway := visitor.midway())
    saved = visitor.download("Save workspace")
    visitor.press("Delete everything")
    visitor.add(saved)
    visitor.page.reload()
    assert np.array_equal(visitor.midway(), midway)


def test_behind_a_proxy_with_a_password(visit, browser, photos, root, tmp_path):
    manual, nginx = (root / "docs/hosting.md").read_text(), program("nginx", "/usr/sbin/nginx")
    [location] = re.findall(r"```nginx\n(.*?)```", manual, re.DOTALL)
    settings = {"GRADIO_ROOT_PATH": "/lab", "FACELAB_PASSWORD": "sesame"}
    with (
        serving(tmp_path, "-m", "facelab", "serve", environment=settings) as inner,
        proxying(nginx, tmp_path, location.replace("http://127.0.0.1:7860", inner)) as outer,
    ):
        assert httpx.post(f"{outer}/lab/workspace/open").status_code == 401
        context = browser.new_context(viewport={"width": 1360, "height": 900})
        visitor = visit(within=context, at=f"{outer}/lab/")

        def sign_in_without_a_name():
            visitor.page.locator("input[type=password]").fill("sesame")
            visitor.press("Login")

        sign_in_without_a_name()
        upload_correct_and_download(visitor, photos)
        context.clear_cookies()
        visitor.enter("Shape", 0.7)
        expect(visitor.page.locator(".banner")).to_contain_text("You are signed out")
        visitor.press("Sign in")
        sign_in_without_a_name()
        expect(visitor.status).to_have_text("From a.png to b.png.")
        visitor.page.close()
