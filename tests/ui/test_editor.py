"""The point editor, and where its corrections show."""

import json
import shutil

import cv2
import numpy as np
import pytest
from browsing import alike
from playwright.sync_api import expect

import facelab

CHIN, NOSE_TIP = 8, 30


def test_a_correction_shows_in_every_tab_and_download(visit, photos):
    visitor = visit("68 landmarks", photos.a, photos.b)
    visitor.edit()
    expected = facelab.landmarks(photos.a)[0].points.copy()
    assert visitor.points() == pytest.approx(expected, abs=0.01)
    visitor.nudge(NOSE_TIP)
    expected[NOSE_TIP, 1] += 10
    saved = visitor.download("Save the points")
    assert facelab.read_points(saved) == pytest.approx(expected, abs=0.01)
    visitor.press("Done")

    assert facelab.read_points(visitor.download("Face 1 (.pts)")) == pytest.approx(
        expected, abs=0.01
    )
    [nose] = visitor.open("Nose").faces()
    assert nose["points"][0] == pytest.approx(expected[NOSE_TIP], abs=0.01)
    morphed = facelab.read_points(visitor.open("Morph").save_as("Points as .json (zip)") / "a.json")
    assert len(morphed) > 68 and morphed[:68] == pytest.approx(expected, abs=0.01)
    visitor.open("Batch").choose("Job", "landmarks")
    listed = facelab.read_points(visitor.unzipped("Download (zip)") / "a.pts")
    assert listed == pytest.approx(expected, abs=0.01)
    picture = visitor.open("Average and transform").download("Picture (PNG)")
    assert not alike(facelab.read_image(picture), facelab.caricature(photos.a))


def test_the_poor_face_opens_in_its_models_scheme_and_keeps_its_corrections(visit, photos):
    visitor = visit("68 landmarks", photos.two)
    visitor.tick("grace_hopper.jpg", False)
    expect(visitor.status).to_contain_text("The points of face 2 may be off")
    visitor.edit()
    expect(visitor.editor).to_contain_text("1 of 2, worst fit first")
    assert visitor.points() == pytest.approx(facelab.landmarks(photos.two)[1].points, abs=0.01)
    visitor.nudge(CHIN)
    corrected = visitor.points()
    visitor.press("Next")
    expect(visitor.editor.locator("figcaption")).to_contain_text("two.png, face 1")
    visitor.press("Done")
    expect(visitor.status).not_to_contain_text("may be off")
    for number in (2, 1, 2):
        visitor.press(f"Face {number}")
    assert visitor.faces()[1]["points"] == pytest.approx(corrected, abs=0.01)
    visitor.choose("Model", "imm58")
    visitor.edit()
    assert len(visitor.points()) == 58


def test_drag_nudge_zoom_undo_and_reset_on_a_large_photo(visit, tmp_path, hopper):
    facelab.write_image(large := tmp_path / "large.jpg", cv2.resize(hopper[:420], None, fx=6, fy=6))
    visitor = visit("68 landmarks", large)
    page = visitor.page
    visitor.edit()
    before = visitor.points()
    start, end = (visitor.on_screen(before[CHIN] + step) for step in ((0, 0), (60, 90)))
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
    dragged = visitor.points()
    assert dragged[CHIN] == pytest.approx(before[CHIN] + (60, 90), abs=4)
    visitor.press("Zoom in")
    assert visitor.on_screen(before[0])[0] < start[0] - 1.5 * 60
    for key in ("ArrowRight", "ArrowRight", "Shift+ArrowUp"):
        page.keyboard.press(key)
    assert visitor.points()[CHIN] == pytest.approx(dragged[CHIN] + (2, -10), abs=0.01)

    visitor.press("Done")
    visitor.press("Later")  # Reordering keeps the history.
    visitor.edit()
    visitor.press("Undo")
    assert visitor.points()[CHIN] == pytest.approx(dragged[CHIN] + (2, 0), abs=0.01)
    visitor.press("Reset")
    assert np.array_equal(visitor.points(), before)
    page.keyboard.press("Control+z")
    assert visitor.points()[CHIN] == pytest.approx(dragged[CHIN] + (2, 0), abs=0.01)


def test_a_finger_drags_and_two_zoom(visit, browser):
    phone = browser.new_context(viewport={"width": 390, "height": 800}, has_touch=True)
    visitor = visit("68 landmarks", within=phone)
    visitor.edit()
    session, before = phone.new_cdp_session(visitor.page), visitor.points()

    def gesture(*steps):
        kinds = ["touchStart", *["touchMove"] * (len(steps) - 1), "touchEnd"]
        for kind, fingers in zip(kinds, (*steps, []), strict=True):
            touches = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(fingers)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

    x, y = visitor.on_screen(before[CHIN])
    gesture([(x, y + 8)], [(x + 20, y + 8)], [(x + 40, y + 8)])
    dragged = visitor.points()
    assert visitor.on_screen(dragged[CHIN]) == pytest.approx([x + 40, y], abs=1)
    width = visitor.on_screen(before[16])[0] - visitor.on_screen(before[0])[0]
    gesture(*([(195 - gap, y - 150), (195 + gap, y - 150)] for gap in (40, 60, 80)))
    assert np.array_equal(visitor.points(), dragged)
    assert visitor.on_screen(before[16])[0] - visitor.on_screen(before[0])[0] > 1.8 * width


def test_a_london_tem_keeps_its_44_lines(visit, data):
    photo, tem = (min((data / "london").rglob(f"001_03{suffix}")) for suffix in (".jpg", ".tem"))
    visitor = visit(None, photo, tem)
    visitor.edit("Edit points")
    expect(visitor.panes.locator("path")).to_have_count(44)
    visitor.nudge(chin := 129)
    saved, expected = visitor.download("Save the points"), facelab.read_points(tem)
    expected[chin, 1] += 10
    assert saved.name == tem.name
    assert facelab.read_points(saved) == pytest.approx(expected, abs=0.01)
    assert facelab.Template.load(saved).lines == facelab.Template.load(tem).lines


def test_saved_pairs_give_the_same_morph_and_a_third_photo_joins(visit, photos):
    visitor = visit("Morph", photos.a, photos.b)
    visitor.edit()
    count = len(visitor.points())
    visitor.click(visitor.points()[CHIN])
    visitor.press("Delete pair")
    visitor.add_pair((165, 120), (115, 85))
    assert visitor.points(1)[count] == pytest.approx((115, 85), abs=1)
    visitor.press("Done")
    edited, folder = visitor.midway(), visitor.save_as("Points as .pts (zip)")
    files = [folder / f"{name}.pts" for name in "ab"]
    again = facelab.midway([photos.a, photos.b], points=files)
    assert np.abs(again.astype(int) - edited).mean() < 0.1

    visitor.add(shutil.make_archive(folder, "zip", folder))
    expect(visitor.notices).to_be_hidden()
    assert np.abs(visitor.midway().astype(int) - edited).mean() < 0.1
    visitor.add(photos.c, photos.wall)
    expect(visitor.status).to_contain_text("No face found in wall.png, so it is left out")
    for file in sorted(visitor.save_as("Points as .json (zip)").iterdir()):
        entry = json.loads(file.read_text())
        assert len(entry["points"]) == count + 1 and entry["template"]["unused"] == [CHIN]
    assert file.name == "c.json"


def test_pictures_without_faces_morph_by_pairs(visit, tmp_path):
    corners = np.array([[(40, 40), (150, 50), (90, 160)], [(70, 30), (170, 90), (50, 150)]])
    paths = [tmp_path / "first.png", tmp_path / "second.png"]
    for path, own in zip(paths, corners, strict=True):
        facelab.write_image(
            path, cv2.fillPoly(np.zeros((200, 200, 3), np.uint8), [own], (255,) * 3)
        )
    visitor = visit("Morph", *paths)
    expect(visitor.status).to_contain_text("No face found in first.png, second.png")
    visitor.edit("Add pairs of points")
    for pair in zip(*corners, strict=True):
        visitor.add_pair(*pair)
    placed = [visitor.points(pane) for pane in (0, 1)]
    assert np.allclose(placed, corners, atol=0.5)
    visitor.press("Done")
    assert np.array_equal(visitor.midway(), facelab.midway(paths, points=placed))
