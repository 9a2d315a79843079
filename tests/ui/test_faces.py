"""The three tabs that mark one photo's faces."""

import numpy as np
import PIL.Image
import pytest
from browsing import alike
from playwright.sync_api import expect

import facelab
from facelab.models.keypoints import MODELS
from facelab.viz.parts import draw_parts


@pytest.fixture
def pair(tmp_path, astronaut, hopper):
    facelab.write_image(path := tmp_path / "pair.png", np.hstack([astronaut, hopper[:512]]))
    return path


def test_detection_of_a_sideways_phone_photo(visit, tmp_path, pair):
    exif = PIL.Image.Exif()
    exif[274] = 6
    turned = PIL.Image.fromarray(np.rot90(facelab.read_image(pair)))
    turned.save(phone := tmp_path / "phone.jpg", exif=exif)
    visitor = visit(None, phone)
    expect(visitor.status).to_have_text("Found 2 faces in phone.jpg.")
    expect(visitor.tab.locator("[data-panel=close_ups] img")).to_have_count(2)
    expected = [face.box for face in facelab.detect(phone)]
    assert np.allclose([face["box"] for face in visitor.faces()], expected, atol=0.01)
    with PIL.Image.open(visitor.download("Picture (PNG)")) as overlay:
        assert (overlay.format, overlay.size, dict(overlay.getexif())) == ("PNG", (1024, 512), {})


def test_deep_and_heic_photos_are_read_raw_and_keep_their_names(visit, tmp_path, hopper):
    visitor = visit("68 landmarks")
    for name in ("deep.png", "deep.tif", "IMG_0002.HEIC"):
        pixels = hopper[..., 1].astype(np.uint16) * 257 if "deep" in name else hopper
        PIL.Image.fromarray(pixels).save(path := tmp_path / name)
        visitor.add({"name": name, "mimeType": "", "buffer": path.read_bytes()})
        expect(visitor.status).to_have_text(f"Found 1 face in {name}.")
        thumbnail = visitor.tray.get_by_label(f"Show {name}").locator("img")
        expect(thumbnail).to_have_js_property("naturalHeight", 176)
        saved = visitor.download("Face 1 (.pts)")
        assert saved.name == f"{path.stem}-landmarks.pts"
        assert facelab.read_points(saved) == pytest.approx(
            facelab.landmarks(path)[0].points, abs=0.01
        )
    assert "IMG_0002.HEIC" in visitor.download("CSV").read_text()


def test_a_heic_is_sent_once_and_stays_away_once_removed(visit, photos, tmp_path):
    PIL.Image.open(photos.a).save(phone := tmp_path / "phone.heic")
    visitor, uploads = visit(), []
    visitor.page.on("request", lambda own: "/upload?" in own.url and uploads.append(own.url))
    visitor.add(phone)
    visitor.press("Remove")
    visitor.add(photos.b)
    visitor.settle()
    expect(visitor.status).to_have_text("Found 1 face in b.png.")
    assert "phone.heic" not in visitor.names() and len(uploads) == 2


def test_the_nose_tab_shows_both_answers(visit, pair):
    visitor = visit("Nose", pair)
    assert visitor.picture("classic").shape == (350, 700, 3)
    expected = [face.points for face in facelab.nose(pair)]
    assert np.allclose([face["points"] for face in visitor.faces()], expected, atol=0.01)


def test_landmark_models_can_be_chosen_compared_and_explained(visit, photos):
    visitor = visit("68 landmarks", photos.a)
    visitor.choose("Model", "mine")
    points = facelab.read_points(visitor.download("Face 1 (.pts)"))
    assert points == pytest.approx(facelab.landmarks(photos.a, "imm58")[0].points, abs=0.01)
    visitor.control("Compare all models side by side").check()
    expect(visitor.tab.locator("[data-panel=comparison] img")).to_have_count(len(MODELS) + 1)
    visitor.unfold("How this model was trained")
    card = visitor.tab.locator(".card")
    expect(card).to_contain_text("train/imm58.py")
    expect(card.locator("img")).to_have_count(3)  # The curves, and two layers' filters.


def test_detectors_can_be_compared_and_looked_into(visit, pair):
    visitor = visit(None, pair)
    visitor.control("Compare all three side by side").check()
    captions = visitor.tab.locator("[data-panel=comparison] .tile")
    models = ("cnn", "hog-svm", "hog-mlp")
    expect(captions).to_contain_text([f"{m}: {len(facelab.detect(pair, m))} faces" for m in models])
    times = [text.split(",")[1] for text in captions.all_inner_texts()]

    visitor.enter("Threshold", 0.95)
    expect(captions.first).to_contain_text("no face")
    expect(visitor.status).to_contain_text("No face reaches the threshold of 0.95; the best scores")
    assert [text.split(",")[1] for text in captions.all_inner_texts()] == times, "it ran again"
    visitor.choose("Detector", "hog-svm")
    expected = [face.box for face in facelab.detect(pair, "hog-svm", 0.95)]
    assert np.allclose([face["box"] for face in visitor.faces()], expected, atol=0.01)
    visitor.unfold("What the detectors see")
    expect(visitor.tab.locator("[data-panel=insights] img")).to_have_count(3)


def test_the_chosen_persons_parts_are_shown_also_in_a_batch(visit, pair):
    visitor, person = visit(None, pair), facelab.segment(pair, 1)
    visitor.press("Face 2")
    visitor.choose("Show", "The person's parts")
    assert alike(visitor.picture(), draw_parts(person))
    visitor.choose("Mask", "hair")
    saved = facelab.read_image(visitor.download("Picture (PNG)"))
    assert np.abs(saved[..., 0] - 255 * person.mask("hair")).max() <= 1
    visitor.open("Batch").choose("Job", "segment")
    batched = facelab.read_image(visitor.unzipped("Download (zip)") / "pair.png")
    assert np.array_equal(batched, draw_parts(person))


def test_a_download_is_never_the_previous_result(visit, photos):
    visitor = visit("68 landmarks", photos.a, photos.b)
    visitor.settle()
    held = []
    visitor.page.route("**/workspace/panel", lambda route: held.append(route))
    visitor.show("b.png")
    visitor.choose("Model", "fast")
    [face] = visitor.faces()
    assert face["points"] == pytest.approx(facelab.landmarks(photos.b, "fast")[0].points, abs=0.01)
    expect(visitor.tab).to_have_attribute("aria-busy", "true")
    for route in held:
        route.abort()


def test_messages_are_plain_and_go_with_their_cause(visit, photos, tmp_path):
    (tmp_path / "notes.jpg").write_text("not a photo")
    visitor = visit(None, photos.wall, tmp_path / "notes.jpg")
    expect(visitor.notices).to_have_text("notes.jpg: not an image in a format that facelab reads")
    expect(visitor.status).to_have_text("No face found in wall.png.")
    visitor.press("Remove")
    expect(visitor.notices).to_be_hidden()
    for label in ("Threshold", "Smallest face"):
        visitor.enter(label, 0.7)
        visitor.enter(label, "")
    visitor.settle()
    expect(visitor.status).to_have_text("Found 1 face in grace_hopper.jpg.")
    expect(visitor.control("Threshold")).to_have_value("0.5")
