"""The Average and transform tab, and the PCA tab."""

import numpy as np
from browsing import alike, zipped
from playwright.sync_api import expect

import facelab


def saved(visitor):
    return facelab.read_image(visitor.download("Picture (PNG)"))


def test_means_and_transforms(visit, photos):
    visitor = visit("Average and transform", photos.a)
    assert alike(visitor.picture(), facelab.caricature(photos.a))
    visitor.choose("Show", "Shift between groups")
    visitor.enter("Texture", 0.5)
    expected = facelab.transform(photos.a, texture=0.5)
    assert alike(visitor.picture(), expected) and np.array_equal(saved(visitor), expected)
    visitor.unfold("Continuum")
    visitor.enter("Steps", 3)
    steps = sorted(visitor.unzipped("Continuum (zip)").iterdir())
    assert len(steps) == 3 and np.array_equal(facelab.read_image(steps[-1]), expected)
    visitor.tab.locator(".tile", has_text="smiling (").click()
    assert np.array_equal(saved(visitor), facelab.Population.load().mean("smiling"))


def test_a_shift_between_two_photos_in_a_region(visit, photos):
    visitor = visit("Average and transform", photos.a, photos.b, photos.c)
    visitor.choose("Show", "Shift between groups")
    visitor.choose("From", "c.png")
    visitor.choose("To", "b.png")
    visitor.enter("Colour", 0.3)
    visitor.unfold("Region")
    visitor.choose("What changes", "head")
    expected = facelab.transform(photos.a, photos.c, photos.b, colour=0.3, region=["face", "head"])
    assert np.array_equal(saved(visitor), expected)


def test_the_face_follows_typed_values_resets_and_kinds(visit):
    visitor, london = visit("PCA"), facelab.Population.load()
    expect(visitor.tab.locator(".slider img")).to_have_count(6)
    visitor.enter("Component 1 (SD)", 3)
    assert alike(visitor.picture(), london.vary({"colour": [3]}))
    visitor.choose("Components", "Aligned shape modes")
    visitor.settle()
    expect(visitor.control("Component 1 (SD)")).to_have_value("0")
    visitor.enter("Component 2 (SD)", -3)
    expected = london.vary({"colour": [3], "procrustes": [0, -3]})
    assert alike(visitor.picture(), expected) and np.array_equal(saved(visitor), expected)
    assert visitor.download("Loadings (CSV)").read_text().count("\n") > len(london.template)
    visitor.press("Reset Component 2 (SD)")
    assert alike(visitor.picture(), london.vary({"colour": [3]}))

    visitor.choose("Components", "Classic eigenfaces")
    visitor.settle()
    visitor.enter("Component 1 (SD)", 2)
    assert alike(visitor.picture(), london.vary({"classic": [2]}))
    visitor.choose("Components", "Colour eigenfaces")
    assert np.array_equal(saved(visitor), london.vary({"colour": [3]}))
    visitor.enter("Start at component", 0)
    expect(visitor.control("Start at component")).to_have_value("1")
    visitor.enter("Start at component", 4)
    assert visitor.download("First slider as a GIF").name == "colour-4.gif"


def test_a_random_face_is_a_face_even_among_classic_eigenfaces(visit):
    visitor = visit("PCA")
    visitor.choose("Components", "Classic eigenfaces")
    visitor.press("Random face")
    expect(visitor.control("Components")).to_have_value("Colour eigenfaces")
    [face] = facelab.landmarks(picture := saved(visitor))
    assert not face.fits_poorly and not alike(picture, facelab.Population.load().mean())
    visitor.choose("Vary", "The photo")
    visitor.unfold("Rebuild the photo")
    assert visitor.picture("rebuilt").shape == (600, 512, 3)


def test_a_population_is_the_ticked_photos_and_nothing_else(visit, photos, tmp_path):
    entries = {"set/<i>space/b.png": photos.b, "set/navy/a.png": photos.a}
    entries |= {"set/navy/c.png": photos.c, "set/navy/wall.png": photos.wall}
    visitor = visit("PCA", zipped(tmp_path / "set.zip", entries))
    about = visitor.tab.locator("[data-panel=about]")
    visitor.choose("Population", "The ticked photos")
    expect(about).to_contain_text("Groups: <i>space (1), navy (2).skipped wall.png: no face found")
    expect(visitor.tab.locator("[data-panel=charts]")).to_contain_text("1: set/<i>space/b.png")
    file = visitor.download("Save the population (.npz)")
    expected = facelab.Population.build([photos.b, photos.a, photos.c])
    assert np.array_equal(facelab.Population.load(file).mean(), expected.mean())

    visitor.tick("b.png", False)
    expect(about).to_contain_text("2 photos")
    visitor.open("Average and transform").choose("Show", "Shift between groups")
    expect(visitor.status).to_contain_text("A shift needs two groups or photos")
    visitor.unfold("Continuum")
    visitor.press("Continuum (zip)")
    expect(visitor.tab.locator(".failure:visible")).to_contain_text("needs two groups or photos")
    expect(visitor.tab.locator("input[type=file]")).to_have_count(0)

    visitor.add(file)  # It is one more choice, and the ticked photos are still theirs.
    expect(visitor.control("Population").get_by_label("population.npz")).to_be_checked()
    expect(about).to_contain_text("3 photos")
    visitor.choose("Population", "The ticked photos")
    expect(about).to_contain_text("2 photos")
    visitor.press("Remove the ticked")
    expect(visitor.status).to_contain_text("at least two ticked photos")
