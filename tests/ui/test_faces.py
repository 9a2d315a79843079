"""The app as a visitor meets it, in Chromium."""

import json
import zipfile

import numpy as np
import PIL.Image
import pytest
from browsing import download, set_slider, unfold, upload
from playwright.sync_api import expect

import facelab
from facelab.models.keypoints import MODELS
from facelab.ui.photos import ASTRONAUT, HOPPER


def test_detection_of_a_sideways_phone_photo(visit, tmp_path, hopper, astronaut):
    pair, exif = np.hstack([astronaut, hopper[:512]]), PIL.Image.Exif()
    exif[274] = 6
    PIL.Image.fromarray(np.rot90(pair)).save(tmp_path / "phone.jpg", exif=exif)
    page = visit("Face detection")
    upload(page, "faces-photo", tmp_path / "phone.jpg")
    expect(page.locator("#faces-status")).to_have_text("Found 2 faces.")
    expect(page.locator("#faces-result img")).to_have_js_property("naturalWidth", 1200)
    expect(page.locator("#faces-faces img")).to_have_count(2)
    saved = json.loads(download(page, "JSON", tmp_path).read_text())
    expected = [face.box for face in facelab.detect(tmp_path / "phone.jpg")]
    assert np.allclose([face["box"] for face in saved["faces"]], expected, atol=0.01)
    with PIL.Image.open(download(page, "Picture (PNG)", tmp_path)) as overlay:
        assert (overlay.format, overlay.size, dict(overlay.getexif())) == ("PNG", (1024, 512), {})


@pytest.mark.parametrize("name", ["deep.png", "deep.tif", "phone.heic"])
def test_landmarks_get_the_raw_upload(visit, tmp_path, hopper, name):
    pixels = hopper[..., 1].astype(np.uint16) * 257 if "deep" in name else hopper
    PIL.Image.fromarray(pixels).save(tmp_path / name)
    page = visit("68 landmarks")
    upload(page, "landmarks-photo", tmp_path / name)
    expect(page.locator("#landmarks-photo img")).to_have_js_property("naturalWidth", 512)
    expect(page.locator("#landmarks-status")).to_have_text("Found 1 face.")
    page.wait_for_timeout(1500)  # A format that browsers can't show is swapped, and runs again.
    saved = download(page, "Face 1 (.pts)", tmp_path)
    assert saved.name == f"{name.split('.')[0]}-landmarks.pts"
    points = facelab.read_points(saved)
    assert points == pytest.approx(facelab.landmarks(tmp_path / name)[0].points, abs=0.01)


def test_the_nose_tab_shows_both_answers(visit, tmp_path, astronaut, hopper):
    facelab.write_image(tmp_path / "pair.png", np.hstack([astronaut, hopper[:512]]))
    page = visit("Nose")
    upload(page, "nose-photo", tmp_path / "pair.png")
    expect(page.locator("#nose-classic img")).to_have_js_property("naturalWidth", 1200)
    saved = json.loads(download(page, "JSON", tmp_path).read_text())["faces"]
    expected = [face.points for face in facelab.nose(tmp_path / "pair.png")]
    assert len(saved) == 2 and np.allclose([face["points"] for face in saved], expected, atol=0.01)


def test_landmark_models_can_be_chosen_compared_and_explained(visit, tmp_path):
    page = visit("68 landmarks")
    page.locator("#landmarks-model").get_by_label("mine").check()
    upload(page, "landmarks-photo", HOPPER)
    points = facelab.read_points(download(page, "Face 1 (.pts)", tmp_path))
    assert points == pytest.approx(facelab.landmarks(HOPPER, "imm58")[0].points, abs=0.01)
    page.get_by_label("Compare all models").check()
    expect(page.locator("#landmarks-comparison img")).to_have_count(len(MODELS) + 1)
    page.get_by_role("button", name="How this model was trained").click()
    card = page.locator("#landmarks-training")
    expect(card).to_contain_text("train/imm58.py")
    expect(card.locator("img")).to_have_count(3)  # The curves, and two layers' filters.
    page.locator("#landmarks-model").get_by_label("resnet18").check()
    expect(card).to_contain_text("train/resnet18.py")


def test_detectors_can_be_compared_and_looked_into(visit, tmp_path, hopper, astronaut):
    facelab.write_image(path := tmp_path / "pair.png", np.hstack([astronaut, hopper[:512]]))
    page = visit("Face detection")
    page.locator("#faces-model").get_by_label("hog-svm").check()
    page.get_by_label("Compare all three").check()
    upload(page, "faces-photo", path)
    captions = page.locator("#faces-comparison .caption-label")
    models = ("cnn", "hog-svm", "hog-mlp")
    expect(captions).to_contain_text([f"{m}: {len(facelab.detect(path, m))} faces" for m in models])
    times = [text.split(",")[1] for text in captions.all_inner_texts()]

    set_slider(page, "Threshold", 0.95)
    expect(captions.first).to_contain_text("no face")
    assert [text.split(",")[1] for text in captions.all_inner_texts()] == times, "it ran again"
    saved = json.loads(download(page, "JSON", tmp_path).read_text())["faces"]
    expected = [face.box for face in facelab.detect(path, "hog-svm", 0.95)]
    assert np.allclose([face["box"] for face in saved], expected, atol=0.01)

    unfold(page, "What the detectors see")
    for picture, width in (("heat", 1200), ("template", 252), ("curves", 1012)):
        expect(page.locator(f"#faces-{picture} img")).to_have_js_property("naturalWidth", width)


@pytest.mark.parametrize(
    ("tab", "job", "result"),
    [
        ("Face detection", "faces", "Found 1 face"),
        ("Nose", "nose", "Found 1 face"),
        ("68 landmarks", "landmarks", "Found 1 face"),
        ("Morph", "morph", "45 frames"),
    ],
)
def test_an_example_takes_one_click(visit, tab, job, result):
    page = visit(tab)
    page.locator(f"#{job}-examples img").first.click()
    expect(page.locator(f"#{job}-status")).to_contain_text(result)


@pytest.mark.parametrize(
    ("tab", "job", "element"),
    [
        ("Face detection", "faces", "faces-photo"),
        ("Nose", "nose", "nose-photo"),
        ("68 landmarks", "landmarks", "landmarks-photo"),
        ("Morph", "morph", "morph-second"),
    ],
)
def test_plain_messages(visit, tmp_path, tab, job, element):
    facelab.write_image(tmp_path / "wall.png", np.full((300, 400, 3), 180, np.uint8))
    (tmp_path / "notes.jpg").write_text("not a photo")
    page = visit(tab)
    status = page.locator(f"#{job}-status")
    upload(page, element, tmp_path / "wall.png")
    expect(status).to_contain_text("No face found")
    page.locator(f"#{element}").get_by_label("Remove Image").click()
    expect(status).to_contain_text("Upload")
    upload(page, element, tmp_path / "notes.jpg")
    expect(status).to_contain_text("not an image")
    expect(status).not_to_contain_text("/")


def test_visitors_get_their_own_results(visit, tmp_path):
    pages = {path: visit("68 landmarks") for path in (ASTRONAUT, HOPPER)}
    for path, page in pages.items():
        upload(page, "landmarks-photo", path)
    for path, page in pages.items():
        points = facelab.read_points(download(page, "Face 1 (.pts)", tmp_path))
        assert points == pytest.approx(facelab.landmarks(path)[0].points, abs=0.01)


def test_a_photo_is_carried_to_other_tabs(visit, tmp_path, hopper):
    PIL.Image.fromarray(hopper[..., 1].astype(np.uint16) * 257).save(path := tmp_path / "deep.png")
    page = visit("Face detection")
    carry = page.get_by_role("button", name="Use my last photo")
    expect(carry).to_have_count(0)
    upload(page, "faces-photo", path)
    expect(page.locator("#faces-status")).to_have_text("Found 1 face.")
    page.get_by_role("tab", name="68 landmarks").click()
    expect(page.locator("#landmarks-photo")).to_be_visible()
    carry.click()
    points = facelab.read_points(download(page, "Face 1 (.pts)", tmp_path))
    assert points == pytest.approx(facelab.landmarks(path)[0].points, abs=0.01)


def test_a_poor_fit_is_named_and_leads_to_the_editor(visit, tmp_path, hidden_face):
    facelab.write_image(path := tmp_path / "hidden.png", hidden_face)
    page = visit("68 landmarks")
    upload(page, "landmarks-photo", path)
    expect(page.locator("#landmarks-status")).to_contain_text("may be off")
    page.get_by_role("button", name="Correct the points").click()
    expect(page.locator("#morph-editor circle")).to_have_count(100)
    expect(page.locator("#morph-editor")).to_be_in_viewport()


def test_the_page_that_explains_the_endpoints_stays_on_this_site(visit):
    page = visit("Nose")
    page.get_by_role("button", name="Use via API").click()
    expect(page.get_by_text('api_name="/caricature"').first).to_be_visible()


def test_file_names_stay_text(visit, tmp_path):
    name = "=1+1 <img src=x onerror=alert(1)> ${7*7} {{x}} **b**.jpg"
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(name, "not a photo")
    page = visit("Batch")
    upload(page, "batch-files", tmp_path / "a.zip")
    expect(page.locator("#batch-files")).to_contain_text(".zip")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#batch-status")).to_contain_text(name)


@pytest.mark.parametrize("tab", ["Face detection", "68 landmarks"])
def test_a_phone_needs_no_sideways_scrolling(visit, tab):
    page = visit(tab)
    page.set_viewport_size({"width": 380, "height": 800})
    page.locator(".gallery-item img:visible").first.click()
    expect(page.locator(".status:visible").first).to_contain_text("Found")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    for name in ("Face detection", "Average and transform", "Batch"):
        expect(page.get_by_role("tab", name=name)).to_be_visible()
