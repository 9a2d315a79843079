import zipfile

import cv2
import gradio as gr
import numpy as np
from browsing import download, live_image, set_slider, unfold, until, upload
from playwright.sync_api import expect

import facelab
from facelab.ui.layout import build_app
from facelab.ui.photos import ASTRONAUT, HOPPER


def shows(page, element, expected):
    def alike():
        seen = live_image(page, element)
        if seen.shape != expected.shape:
            return False
        # Blurring removes the preview's JPEG noise, and leaves a changed face.
        return cv2.absdiff(*(cv2.blur(image, (9, 9)) for image in (seen, expected))).max() < 8

    until(page, alike)


def saved_picture(page, folder):
    return facelab.read_image(download(page, "Picture (PNG)", folder))


def test_means_and_transforms(visit, tmp_path):
    page = visit("Average and transform")
    shows(page, "transform-result", facelab.Population.load().mean())
    expect(page.locator("#transform-means img")).to_have_count(5)
    upload(page, "transform-photo", HOPPER)
    page.get_by_label("Shift between groups").check()
    set_slider(page, "Texture", 0.5)
    expected = facelab.transform(HOPPER, texture=0.5)
    shows(page, "transform-result", expected)
    assert np.array_equal(saved_picture(page, tmp_path), expected)
    with zipfile.ZipFile(download(page, "Continuum (zip)", tmp_path)) as archive:
        assert len(archive.namelist()) == 11


def test_a_photo_takes_the_place_of_the_mean_face(visit):
    page = visit("Average and transform")
    upload(page, "transform-photo", HOPPER)
    shows(page, "transform-result", facelab.caricature(HOPPER, 0.6))


def test_no_event_writes_back_a_choice_that_it_read():
    """The answer would land on top of a newer choice."""
    for event in build_app().fns.values():
        echoed = set(event.inputs) & set(event.outputs)
        assert not [c for c in echoed if isinstance(c, gr.Radio | gr.Slider | gr.Dropdown)]


def test_sliders_of_two_kinds_add_up(visit, tmp_path):
    page, london = visit("PCA"), facelab.Population.load()
    expect(page.locator("#pca-gallery img")).to_have_count(20)
    shows(page, "pca-result", london.vary({"colour": [0]}))
    set_slider(page, "Component 1 (SD)", 3)
    shows(page, "pca-result", london.vary({"colour": [3]}))
    page.get_by_label("Aligned shape modes").check()
    expect(page.locator("#pca-slider-1 input[type=number]")).to_have_value("0")
    set_slider(page, "Component 2 (SD)", -3)
    expected = london.vary({"colour": [3], "procrustes": [0, -3]})
    shows(page, "pca-result", expected)
    assert np.array_equal(saved_picture(page, tmp_path), expected)
    upload(page, "pca-photo", HOPPER)
    shows(page, "pca-rebuilt", london.reconstruct(HOPPER, 10, "procrustes"))
    assert download(page, "First slider as a GIF", tmp_path).name == "procrustes-1.gif"


def test_a_population_of_ones_own_stays_ones_own(visit, tmp_path, hopper):
    facelab.write_image(tmp_path / "flipped.png", hopper[:, ::-1])
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.write(ASTRONAUT, "set/<i>space/a.png")
        archive.write(HOPPER, "set/navy/b.jpg")
        archive.write(tmp_path / "flipped.png", "set/navy/c.png")
        archive.writestr("set/navy/d.jpg", "junk")
    page, other = visit("PCA"), visit("PCA")
    unfold(page, "Build your own population")
    upload(page, "pca-files", [tmp_path / "set.zip"])
    expect(page.locator("#pca-files")).to_contain_text("MB")
    page.get_by_role("button", name="Build", exact=True).click()
    expect(page.locator("#pca-built")).to_contain_text(
        "Groups: <i>space (1), navy (2).skipped navy/d.jpg"
    )
    expect(page.locator("#pca-drivers")).to_contain_text("Component 1: <i>space/a.png")
    expect(page.locator("#pca-gallery img")).to_have_count(2)
    assert len(facelab.Population.load(download(page, "Save it (.npz)", tmp_path))) == 3
    page.get_by_role("tab", name="Average and transform").click()
    expect(page.locator("#transform-means img")).to_have_count(3)
    unfold(other, "Build your own population")
    other.get_by_role("button", name="Save it (.npz)").click()
    expect(other.get_by_text("build a population first")).to_be_visible()
