"""The Morph tab."""

import av
import cv2
import numpy as np
import PIL.Image
from browsing import alike
from playwright.sync_api import expect

import facelab
from facelab.ui.photos import CAMERAMAN


def test_the_morph_plays_and_downloads(visit, photos):
    visitor, pair = visit("Morph", photos.a, photos.b), [photos.a, photos.b]
    visitor.unfold("Timing")
    visitor.enter("Frames", 6)
    visitor.enter("Hold", "1 2")
    expect(visitor.tab.locator("[data-panel=playing]")).to_contain_text("9 frames, 0.3 seconds")
    expect(visitor.tab.locator("video")).to_have_js_property("readyState", 4)
    with av.open(visitor.download("Download")) as container:
        assert container.streams.video[0].frames == 9
    expected = facelab.morph(pair, 6, hold=[1, 2])
    saved = sorted(visitor.save_as("Numbered PNGs (zip)").iterdir())
    assert np.array_equal([*map(facelab.read_image, saved)], [*expected])
    for kind, name in (
        ("Animated WebP", "WEBP"),
        ("Contact strip (PNG)", "PNG"),
        ("Meshes (PNG)", "PNG"),
    ):
        with PIL.Image.open(visitor.save_as(kind)) as picture:
            assert picture.format == name

    visitor.enter("Hold", "1 2 3")
    cause = "Hold must be one whole number, or one for each of the 2 photos."
    visitor.choose("Save as", "GIF")
    visitor.press("Download")
    expect(visitor.tab.locator(".failure:visible")).to_have_text(cause)
    visitor.enter("Hold", "")
    expect(visitor.tab.get_by_text(cause)).to_have_count(0)


def test_sliders_transitions_and_the_look(visit, photos):
    visitor = visit("Morph", photos.a, photos.b, photos.c)
    visitor.unfold("Timing")
    visitor.enter("Frames", 2)
    visitor.enter("Shape", 0.9)
    visitor.enter("Transition", 2)
    visitor.unfold("Look")
    visitor.enter("Size", "200x240")
    visitor.choose("Model", "fast")
    visitor.choose("Show", "person")
    visitor.enter("Zoom", 1.2)
    morph = facelab.Morph(
        [photos.a, photos.b, photos.c], (200, 240), model="fast", show="person", zoom=1.2
    )
    assert alike(visitor.picture(), morph.midway(0.9, 0.5, 1))
    assert np.array_equal(visitor.midway(), morph.midway(0.9, 0.5, 1))
    visitor.tick("c.png", False)
    expect(visitor.status).to_have_text("From a.png to b.png.")


def test_heads_that_are_turned_apart_get_an_offer_to_mirror(visit, tmp_path):
    turned = facelab.read_image(CAMERAMAN)[40:260, 140:360]
    paths = [tmp_path / "right.png", tmp_path / "left.png"]
    for path, picture in zip(paths, (turned, turned[:, ::-1]), strict=True):
        facelab.write_image(path, picture)
    visitor = visit("Morph", *paths)
    expect(visitor.status).to_contain_text("are turned opposite ways")
    visitor.press("Mirror left.png")
    expect(visitor.status).not_to_contain_text("turned")
    assert np.array_equal(visitor.midway(), facelab.Morph(paths, mirror=[1]).midway())


def test_the_usual_gif_of_large_photos_is_small(visit, photos, tmp_path):
    for path in (photos.a, photos.c):
        large = cv2.resize(facelab.read_image(path), None, fx=4, fy=4)
        facelab.write_image(tmp_path / f"{path.stem}.jpg", large)
    visitor = visit("Morph", tmp_path / "a.jpg", tmp_path / "c.jpg")
    with PIL.Image.open(path := visitor.save_as("GIF")) as gif:
        assert (max(gif.size), gif.n_frames) == (480, 45) and path.stat().st_size < 8e6


def test_effects_stack_through_the_tray(visit, photos):
    visitor = visit("Average and transform", photos.a, photos.b)
    visitor.choose("Show", "Shift between groups")
    visitor.keep()
    visitor.choose("Show", "Caricature")
    visitor.keep()
    assert visitor.names(ticked=True) == ["a-shift-caricature.png", "b.png"]
    london = facelab.Population.load()
    stacked = facelab.caricature(facelab.transform(london.portrait_of(photos.a)))
    visitor.open("Morph").enter("Shape", 0)
    visitor.enter("Colour", 0)
    points = facelab.read_points(
        visitor.save_as("Points as .json (zip)") / "a-shift-caricature.json"
    )
    assert np.allclose(points, stacked.points, atol=0.01)
    assert alike(visitor.picture(), facelab.midway([stacked, london.portrait_of(photos.b)], 0, 0))
