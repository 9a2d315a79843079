"""What goes into the tray, and what each file becomes."""

import base64
import shutil
import unicodedata

import numpy as np
import pytest
from browsing import zipped
from playwright.sync_api import expect

import facelab

EXAMPLES = ["grace_hopper.jpg", "astronaut.png", "camera.png"]
HAND_OVER = """([kind, name, text]) => {
  const data = new DataTransfer();
  data.items.add(new File([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))], name));
  const event = kind === "drop" ? new DragEvent(kind, { dataTransfer: data })
    : new ClipboardEvent(kind, { clipboardData: data });
  document.dispatchEvent(event);
}"""


def groups(visitor):
    titles = visitor.tray.locator(".cards li").evaluate_all("(all) => all.map((own) => own.title)")
    return {place: own for place, *own in (title.split(", ") for title in titles) if own}


def test_photos_come_by_drop_paste_and_camera_and_are_ordered(visit, photos):
    visitor = visit()
    assert visitor.names() == EXAMPLES
    for kind, path in (("drop", photos.a), ("paste", photos.b)):
        content = base64.b64encode(path.read_bytes()).decode()
        visitor.page.evaluate(HAND_OVER, [kind, path.name, content])
    visitor.press("Camera")
    visitor.press("Take the photo")
    expect(visitor.status).to_have_text("Found 1 face in camera.jpg.")
    assert visitor.names(ticked=True) == ["a.png", "b.png", "camera.jpg"]
    visitor.press("Earlier")
    cards = visitor.tray.locator(".cards li")
    expect(cards.nth(1)).to_have_text("camera.jpg")
    cards.nth(2).drag_to(cards.first)
    assert visitor.names() == ["b.png", "a.png", "camera.jpg", *EXAMPLES]
    visitor.press("Remove the ticked")
    assert visitor.names() == EXAMPLES


def test_labels_and_folders_become_groups_and_the_rest_is_named(visit, photos, tmp_path):
    jose = unicodedata.normalize("NFD", "José.png")
    entries = {"study/day10/a.png": photos.a, f"study/day2/{jose}": photos.b, "README.txt": "Hello"}
    entries |= {"study/labels.csv": "a.png,old\nJosé.png,young\n", ".DS_Store": "x"}
    entries["log.csv"] = "time,level\n1,0.5\n2,0.7\n"
    visitor = visit(None, zipped(tmp_path / "set.zip", entries))
    assert list(groups(visitor).items()) == [
        ("study/day2/José.png", ["day2", "young"]),
        ("study/day10/a.png", ["day10", "old"]),
    ]
    expect(visitor.notices.locator("li")).to_have_text(
        [
            "set.zip/log.csv: it names no photo in the tray, so it isn't used",
            "set.zip/README.txt: not a photo, so it isn't used",
        ]
    )


def test_two_zips_of_one_folder_each_are_two_groups(visit, photos, tmp_path):
    visitor = visit(None, zipped(tmp_path / "1.zip", {"men/a.png": photos.a}))
    assert groups(visitor) == {}
    visitor.add(zipped(tmp_path / "2.zip", {"women/a.png": photos.b}))
    assert groups(visitor) == {"men/a.png": ["men"], "women/a.png": ["women"]}


def test_zips_from_other_programs(visit, data):
    for name, expected in (
        ("utf8_names_without_flag.zip", {"Männer", "Frauen"}),
        ("backslash_folders.zip", {"one", "two"}),
    ):
        visitor = visit(None, data.parent / "cases" / name)
        assert {group for own in groups(visitor).values() for group in own} == expected


def test_namesakes_keep_their_own_points(visit, photos, tmp_path):
    visitor, given = visit("68 landmarks"), {}
    for shown, photo in (("image.png", photos.a), ("image-2.png", photos.c)):
        (folder := tmp_path / photo.stem).mkdir()
        given[shown] = facelab.landmarks(photo)[0].points + 1.5
        facelab.write_points(folder / "image.pts", given[shown])
        visitor.add(shutil.copy(photo, folder / "image.png"))
    for folder in "ca":  # Each finds its photo by where its points lie.
        visitor.add(tmp_path / folder / "image.pts")
    for shown, points in given.items():
        visitor.show(shown)
        assert visitor.faces()[0]["points"] == pytest.approx(points, abs=0.01)


def test_a_replacement_takes_the_place_and_not_the_points(visit, photos, tmp_path):
    facelab.write_points(file := tmp_path / "a.pts", facelab.landmarks(photos.a)[0].points + 2)
    visitor = visit("68 landmarks", photos.a, photos.b, file)
    (tmp_path / "new").mkdir()
    new = shutil.copy(photos.c, tmp_path / "new/a.png")
    visitor.page.locator("#tray-replacement").set_input_files(new)
    assert visitor.names(ticked=True) == ["a.png", "b.png"]
    assert visitor.faces()[0]["points"] == pytest.approx(facelab.landmarks(new)[0].points, abs=0.01)
    expect(visitor.open("Morph").status).to_have_text("From a.png to b.png.")


def test_points_of_another_photo_are_refused_with_the_cause(visit, photos, tmp_path):
    facelab.write_points(tmp_path / "a.json", facelab.Portrait.open(photos.b))
    facelab.write_points(tmp_path / "b.pts", facelab.landmarks(photos.b)[0].points + 900)
    visitor = visit(None, photos.a, photos.b, tmp_path / "a.json", tmp_path / "b.pts")
    causes = ["a.json: its points are for a photo of 220×260", "the points in b.pts lie outside"]
    expect(visitor.notices.locator("li")).to_contain_text(causes)
    expect(visitor.tray.locator(".has-points")).to_have_count(0)


def test_every_face_of_a_crowd_can_be_picked(visit, tmp_path, hopper):
    crowd = np.tile(hopper[60:380:4, 100:420:4], (5, 6, 1))
    facelab.write_image(path := tmp_path / "crowd.png", crowd)
    faces = facelab.landmarks(path)
    visitor = visit("68 landmarks", path)
    expect(visitor.tray.locator(".faces button")).to_have_count(len(faces))
    assert len(faces) > 24
    visitor.press(f"Face {len(faces)}")
    saved = visitor.download(f"Face {len(faces)} (.pts)")
    assert facelab.read_points(saved) == pytest.approx(faces[-1].points, abs=0.01)


def test_names_stay_text(visit, photos, tmp_path):
    name = "=1+1 <img src=x onerror=alert(1)> ${7*7} {{x}} **b**"
    entries = {f"{name}.jpg": "not a photo", f"{name}.png": photos.a}
    visitor = visit(None, zipped(tmp_path / "a.zip", entries))
    expect(visitor.notices).to_contain_text(f"{name}.jpg")
    expect(visitor.status).to_contain_text(f"{name}.png")
    assert visitor.download("CSV").read_text().splitlines()[1].startswith("'=1+1")
