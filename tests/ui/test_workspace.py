"""A workspace lasts, belongs to one browser tab, and can be saved and deleted."""

import json
import shutil
from contextlib import closing
from http.client import HTTPConnection

import httpx
import numpy as np
import PIL.Image
import pytest
from browsing import zipped
from PIL.ExifTags import Base
from playwright.sync_api import expect

import facelab
from facelab.ui.workspace import registry
from facelab.ui.workspace.saving import MANIFEST_NAME


def test_work_survives_a_network_cut_a_reload_and_back(visit, photos, address):
    visitor = visit("68 landmarks", photos.a)
    page, banner = visitor.page, visitor.page.locator(".banner")
    visitor.choose("Model", "fast")
    visitor.edit()
    page.evaluate("window.isTheSamePage = true")
    expected = visitor.points()
    page.context.set_offline(True)
    try:
        visitor.nudge(8)
        expect(banner).to_contain_text("can't be reached")
        page.wait_for_timeout(2500)
    finally:
        page.context.set_offline(False)
    expected[8, 1] += 10
    assert visitor.points() == pytest.approx(expected, abs=0.01)
    assert page.evaluate("window.isTheSamePage") and banner.is_hidden()
    visitor.press("Done")

    page.reload()
    expect(visitor.control("Model").get_by_label("fast")).to_be_checked()
    page.goto(f"{address}/gradio_api/app_id")
    page.go_back()
    assert visitor.faces()[0]["points"] == pytest.approx(expected, abs=0.01)


def test_a_command_whose_answer_is_lost_runs_once(visit, photos):
    visitor = visit()
    visitor.settle()

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    visitor.page.route("**/workspace/command", lose_the_answer, times=1)
    visitor.add(photos.a)
    assert visitor.names().count("a.png") == 1 and len(visitor.names()) == 4
    expect(visitor.notices).to_be_hidden()


def test_a_workspace_is_one_tabs_and_can_be_deleted(
    visit, photos, address, server_folder, tmp_path
):
    visitor, other = visit(None, shutil.copy(photos.a, tmp_path / "private.png")), visit()
    assert "private.png" not in other.names()
    thumbnail = visitor.tray.locator(".cards img").first.get_attribute("src")
    assert httpx.get(thumbnail).status_code == 200
    # A picture's address opens nothing else.
    for token in ("", thumbnail.split("/")[-3]):
        answer = httpx.post(f"{address}/workspace/command", headers={"x-workspace": token}, json={})
        assert answer.status_code == 410
    visitor.download("JSON")
    assert len(list(server_folder.rglob("private*"))) == 2
    visitor.press("Delete everything")
    expect(visitor.notices).to_have_text("Everything is deleted.")
    assert "private.png" not in visitor.names() and not list(server_folder.rglob("private*"))
    assert httpx.get(thumbnail).status_code == 410


def test_the_page_warns_before_it_expires_and_says_when_it_has(visit, browser, photos, address):
    (context := browser.new_context()).clock.install()
    visitor = visit(None, photos.a, within=context)
    page, banner = visitor.page, visitor.page.locator(".banner")
    visitor.settle()
    page.clock.fast_forward("56:10")
    expect(banner).to_contain_text("will be deleted in")
    visitor.press("Keep it")
    expect(banner).to_be_hidden()
    token = page.evaluate("JSON.parse(sessionStorage.getItem('/workspace/token'))")
    httpx.post(f"{address}/workspace/delete", headers={"x-workspace": token})
    visitor.enter("Threshold", 0.6)
    expect(visitor.notices).to_contain_text("Your workspace has expired")
    expect(visitor.status).to_have_text("Found 1 face in grace_hopper.jpg.")


def test_a_workspace_expires_an_hour_after_its_last_use(tmp_path):
    now = 0
    workspaces = registry.Workspaces(tmp_path, lambda: now)
    folder = workspaces.use(token := workspaces.open()).folder
    for now in (3500, 7000, 10_500):  # noqa: B007
        workspaces.sweep()
        assert workspaces.use(token).folder.is_dir()
    now += 3601
    assert workspaces.use(token) is None
    workspaces.sweep()
    assert not folder.exists()


def test_what_one_visitor_and_all_may_hold_is_bounded(tmp_path, monkeypatch):
    for name, value in {
        "MOST_WORKSPACES": 2,
        "MOST_BYTES": 10**6,
        "MOST_BYTES_IN_ALL": 1.5e6,
    }.items():
        monkeypatch.setattr(registry, name, value)
    workspaces = registry.Workspaces(tmp_path)
    first, idle = workspaces.use(workspaces.open()), workspaces.open()
    first.change(lambda tray: tray.updated([]))
    second = workspaces.use(workspaces.open())
    assert workspaces.use(idle) is None, "a workspace without work makes room"
    second.change(lambda tray: tray.updated([]))
    with pytest.raises(facelab.InputError, match="too many visitors"):
        workspaces.open()
    first.reserve("upload", 900_000)
    with pytest.raises(facelab.InputError, match="holds up to 1 MB"):
        first.reserve("upload", 200_000)
    with pytest.raises(facelab.InputError, match="the server is full"):
        second.reserve("upload", 700_000)
    with pytest.raises(facelab.InputError, match="holds up to 1,100 files"):
        second.check_room(1101, 0)


def test_a_saved_workspace_opens_to_the_same_results(visit, photos, tmp_path):
    exif = PIL.Image.Exif()
    exif[Base.DateTime] = "2020:02:03 04:05:06"
    PIL.Image.open(photos.a).save(phone := tmp_path / "phone.jpg", exif=exif)
    visitor = visit("Morph", phone, photos.two, photos.b)
    visitor.unfold("Timing")
    visitor.enter("Frames", 2)
    visitor.tick("b.png", False)
    visitor.tray.get_by_label("Groups").fill("navy, old")
    visitor.show("two.png")
    visitor.press("Face 2")
    visitor.edit()
    visitor.nudge(8)
    visitor.add_pair((165, 120), visitor.points(1)[27] - (0, 25))
    visitor.settle()
    visitor.press("Done")
    visitor.enter("Shape", 0.8)
    midway, folder = visitor.midway(), visitor.unzipped("Save workspace")

    assert json.loads((folder / MANIFEST_NAME).read_text())["format_version"] == 1
    with PIL.Image.open(folder / "photos/phone.png") as picture:
        assert not picture.getexif() and np.array_equal(picture, facelab.read_image(phone))
    portraits = [facelab.Portrait.open(folder / f"photos/{name}.png") for name in ("phone", "two")]
    assert np.array_equal(facelab.midway(portraits, 0.8), midway)
    other = visit("Morph", folder.with_suffix(".zip"))
    assert (other.names(), other.names(True)) == (visitor.names(), visitor.names(True))
    expect(other.control("Shape")).to_have_value("0.8")
    expect(other.tray.locator(".cards li").first).to_have_attribute("title", "phone.jpg, navy, old")
    assert np.array_equal(facelab.read_image(other.download("Download")), midway)
    again = json.loads((other.unzipped("Save workspace") / MANIFEST_NAME).read_text())
    assert again["photos"][0]["taken"] == "2020-02-03T04:05:06"


def test_a_newer_or_damaged_saved_workspace_is_refused(visit, tmp_path):
    outside = {"format_version": 1, "settings": {}, "files": [], "photos": [{"file": "../a.png"}]}
    visitor = visit(
        None,
        zipped(tmp_path / "new.zip", {MANIFEST_NAME: '{"format_version": 2}'}),
        zipped(tmp_path / "bad.zip", {MANIFEST_NAME: json.dumps(outside)}),
    )
    expect(visitor.notices.locator("li")).to_have_text(
        [
            "new.zip: format version 2 needs a newer facelab",
            "bad.zip: the saved workspace is damaged",
        ]
    )
    assert len(visitor.names()) == 3


def test_a_huge_upload_or_message_is_refused_from_its_header(address):
    token = httpx.post(f"{address}/workspace/open").json()["token"]
    for route, cause in (("upload?name=a.mov", "over the limit of 1,000"), ("panel", "too large")):
        with closing(HTTPConnection(address.removeprefix("http://"))) as connection:
            headers = {"x-workspace": token, "content-length": str(2 * 10**9)}
            connection.request("POST", f"/workspace/{route}", headers=headers)
            assert cause in connection.getresponse().read().decode()
