"""The morph studio, with real drags in the point editor."""

import zipfile

import av
import cv2
import numpy as np
import pytest
from browsing import choose, download, live_image, set_slider, unfold, until, upload
from playwright.sync_api import expect

import facelab
from facelab.ui.photos import ASTRONAUT, HOPPER


def test_the_morph_plays_and_downloads(visit, tmp_path):
    page = visit("Morph")
    upload(page, "morph-first", ASTRONAUT)
    expect(page.locator("#morph-status")).to_contain_text("other photo")
    upload(page, "morph-second", HOPPER)
    expect(page.locator("#morph-status")).to_contain_text("45 frames")
    page.wait_for_function("document.querySelector('#morph-result video')?.currentTime > 0.2")
    with av.open(download(page, "Download", tmp_path)) as container:
        frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    for frame, expected in zip(frames, facelab.morph([ASTRONAUT, HOPPER]), strict=True):
        height, width, _ = expected.shape
        assert np.abs(frame[:height, :width].astype(int) - expected).mean() < 5


def open_editor(visit, first, second, **options):
    page = visit("Morph", **options)
    upload(page, "morph-first", first)
    upload(page, "morph-second", second)
    expect(page.locator("#morph-status")).to_contain_text("45 frames")
    unfold(page, "Point editor")
    page.locator("#morph-editor .panes").scroll_into_view_if_needed()
    return page


def dot(page, photo, index):
    return page.locator("#morph-editor svg").nth(photo).locator("circle").nth(index)


def place_of(circle):
    return np.array([float(circle.get_attribute(name)) for name in ("cx", "cy")])


def on_screen(element):
    box = element.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def saved_points(page, folder):
    page.wait_for_timeout(300)  # The editor gathers a burst of changes before it sends them.
    choose(page, "Save as", "Points as .json (zip)")
    with zipfile.ZipFile(download(page, "Download", folder)) as archive:
        return [facelab.read_points(archive.extract(name, folder)) for name in archive.namelist()]


def test_sliders_order_and_faces(visit, tmp_path, astronaut, hopper):
    facelab.write_image(pair := tmp_path / "pair.png", np.hstack([astronaut, hopper[:512]]))
    page = visit("Morph")
    upload(page, "morph-first", ASTRONAUT)
    upload(page, "morph-second", pair)
    expect(page.locator("#morph-status")).to_contain_text("2 faces; the largest is used")
    set_slider(page, "Shape", 1)
    set_slider(page, "Colour", 0)

    def shows(photos, **options):
        expected = facelab.midway(photos, 1, 0, max_side=512, **options)
        until(
            page,
            lambda: (
                (seen := live_image(page, "morph-midway")).shape == expected.shape
                and cv2.absdiff(seen, expected).mean() < 3
            ),
        )

    shows([ASTRONAUT, pair])
    page.get_by_label("Move Second photo earlier").click()
    shows([pair, ASTRONAUT])
    page.get_by_label("Face 2 of Second photo").click()
    shows([pair, ASTRONAUT], faces=[1, 0])
    unfold(page, "More photos")
    upload(page, "morph-more", [HOPPER])
    expect(page.locator("#morph-status")).to_have_text("89 frames, 3.0 seconds.")


def test_drag_nudge_zoom_undo_and_reset_on_a_large_photo(visit, tmp_path, hopper):
    facelab.write_image(large := tmp_path / "large.jpg", cv2.resize(hopper, None, fx=8, fy=8))
    page = open_editor(visit, large, ASTRONAUT)
    chin, before = dot(page, 0, 8), live_image(page, "morph-midway")
    start, grabbed = place_of(chin), on_screen(chin)
    assert start == pytest.approx(facelab.landmarks(large)[0].points[8], abs=0.01)
    scale = np.linalg.norm(place_of(dot(page, 0, 27)) - start)
    scale /= np.linalg.norm(on_screen(dot(page, 0, 27)) - grabbed)

    page.mouse.move(*grabbed)
    page.mouse.down()
    page.mouse.move(*(np.add(grabbed, (-10, 30))), steps=5)
    page.mouse.up()
    dragged = start + scale * np.array([-10, 30])
    assert place_of(chin) == pytest.approx(dragged, abs=1.5)
    until(page, lambda: not np.array_equal(live_image(page, "morph-midway"), before))

    dragged, under_mouse, eye = place_of(chin), on_screen(chin), on_screen(dot(page, 0, 36))
    page.mouse.wheel(0, -100)
    until(page, lambda: on_screen(dot(page, 0, 36))[1] < eye[1] - 20)
    assert on_screen(chin) == pytest.approx(under_mouse, abs=1)
    for key in ("ArrowRight", "Shift+ArrowUp", "ArrowLeft", "Control+z"):
        page.keyboard.press(key)
    assert saved_points(page, tmp_path)[1][8] == pytest.approx(np.add(dragged, (1, -10)), abs=0.01)

    page.get_by_role("button", name="Delete pair").click()
    assert [len(points) for points in saved_points(page, tmp_path)] == [99, 99]
    page.locator("#morph-editor").get_by_role("button", name="Reset").click()
    assert saved_points(page, tmp_path)[1][8] == pytest.approx(start, abs=0.01)


def test_a_finger_drags_and_two_zoom(visit):
    page = open_editor(visit, HOPPER, ASTRONAUT, has_touch=True)
    screen = page.context.new_cdp_session(page)

    def swipe(start, end):
        steps = [("touchStart", start), *(("touchMove", p) for p in np.linspace(start, end, 4)[1:])]
        for kind, places in (*steps, ("touchEnd", [])):
            touches = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(places)]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

    chin, eye = dot(page, 1, 8), dot(page, 1, 36)
    start = on_screen(chin)
    swipe([start], [np.add(start, (0, 40))])
    until(page, lambda: np.allclose(on_screen(chin), np.add(start, (0, 40)), atol=1))
    placed, apart = place_of(chin), np.linalg.norm(on_screen(chin) - on_screen(eye))
    swipe(
        [np.add(start, (-40, 0)), np.add(start, (40, 0))],
        [np.add(start, (-80, 0)), np.add(start, (80, 0))],
    )
    until(page, lambda: np.linalg.norm(on_screen(chin) - on_screen(eye)) > 1.8 * apart)
    assert (place_of(chin) == placed).all()


def test_pictures_without_faces_morph_by_pairs(visit, tmp_path):
    page = visit("Morph")
    for element, colour in (("first", (255, 0, 0)), ("second", (0, 0, 255))):
        facelab.write_image(tmp_path / f"{element}.png", np.full((200, 200, 3), colour, np.uint8))
        upload(page, f"morph-{element}", tmp_path / f"{element}.png")
    panes = page.locator("#morph-editor svg")
    expect(panes).to_have_count(2)
    side = panes.first.bounding_box()["width"]
    for x, y in ((0.3, 0.3), (0.7, 0.3), (0.5, 0.7)):
        panes.first.click(position={"x": x * side, "y": y * side})
        panes.last.click(position={"x": (x + 0.1) * side, "y": y * side})
    expect(page.locator("#morph-status")).to_contain_text("45 frames")
    assert live_image(page, "morph-midway").mean(axis=(0, 1)) == pytest.approx([128, 0, 128], abs=3)
    first, second = saved_points(page, tmp_path)
    assert second - first == pytest.approx(np.tile((20.4, 0), (3, 1)), abs=1)


def test_point_files_replace_the_predicted_points(visit, tmp_path):
    page = open_editor(visit, HOPPER, ASTRONAUT)
    facelab.write_points(files := tmp_path / "astronaut.tem", [(200, 100), (250, 100), (225, 150)])
    unfold(page, "More photos")
    upload(page, "morph-points", [files])
    expect(page.locator("#morph-status")).to_contain_text("68 points, but Second photo has 3")


def test_a_batch(visit, tmp_path):
    (tmp_path / "<b>.jpg").write_text("junk")
    page = visit("Batch")
    upload(page, "batch-files", [HOPPER, tmp_path / "<b>.jpg"])
    expect(page.locator("#batch-files")).to_contain_text("grace_hopper")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#batch-status")).to_contain_text("1 of 2 done")
    with page.expect_download() as started:
        page.locator("#batch-result a").click()
    with zipfile.ZipFile(started.value.path()) as archive:
        points = facelab.read_points(archive.extract("grace_hopper.pts", tmp_path))
    assert points == pytest.approx(facelab.landmarks(HOPPER)[0].points, abs=0.01)
