"""The Batch and Stimuli tabs."""

import numpy as np
from browsing import zipped
from playwright.sync_api import expect

import facelab
from facelab.jobs import all_jobs


def test_batch_offers_and_runs_every_job_that_takes_photos(visit, photos):
    visitor = visit("Batch", photos.a, photos.b)
    wanted = [
        j.name for j in all_jobs().values() if j.hosted and j.takes in ("each", "set", "optional")
    ]
    expect(visitor.control("Job").locator("option")).to_have_text(wanted)
    for name in wanted:
        visitor.choose("Job", name)
        visitor.settle()
        for label, value in {"Frames": 2, "Add": "colour:1=2"}.items():
            if visitor.control(label).count():
                visitor.enter(label, value)
        visitor.settle()
        assert "problem" not in visitor.status.get_attribute("class"), (
            name,
            visitor.status.inner_text(),
        )


def test_a_batch_takes_its_options_and_names_what_it_skips(visit, photos):
    visitor = visit("Batch", photos.a, photos.wall)
    visitor.choose("Job", "align")
    visitor.enter("Size", "96x128")
    expect(visitor.status).to_have_text("1 file; 1 skipped.")
    folder = visitor.unzipped("Download (zip)")
    assert np.array_equal(facelab.read_image(folder / "a.png"), facelab.align(photos.a, (96, 128)))
    assert (folder / "notices.txt").read_text() == "error: wall.png: no face found\n"


def test_a_pairs_list_may_use_its_zips_own_paths(visit, photos, tmp_path):
    entries = {f"study/{path.name}": path for path in (photos.a, photos.b, photos.c)}
    entries["pairs.csv"] = "study/a.png,study/b.png\n"
    visitor = visit("Batch", zipped(tmp_path / "set.zip", entries))
    visitor.choose("Job", "morph")
    expect(visitor.control("Pairs").get_by_label("pairs.csv")).to_be_checked()
    visitor.choose("Format", "midway")
    folder = visitor.unzipped("Download (zip)")
    assert np.array_equal(
        facelab.read_image(folder / "a-b.png"), facelab.midway([photos.a, photos.b])
    )
    assert (folder / "notices.txt").read_text() == "study/c.png: no pair names it\n"


def test_stimuli_go_back_to_the_tray_with_their_points_and_groups(visit, photos):
    visitor = visit("Stimuli", photos.a, photos.b)
    visitor.choose("Job", "align")
    visitor.tray.get_by_label("Groups").fill("old")
    visitor.edit("Edit points")
    visitor.nudge(0)
    corrected = facelab.Portrait.open(photos.a, visitor.download("Save the points"))
    visitor.press("Done")
    visitor.keep()
    assert visitor.names(ticked=True) == ["a-align.png", "b-align.png"]
    visitor.edit("Edit points")
    assert np.allclose(visitor.points(), facelab.align(corrected).points, atol=0.01)
    visitor.press("Done")
    visitor.choose("Job", "measure")
    visitor.enter("Distance", "left_pupil,right_pupil")
    expect(visitor.tab.locator("th", has_text="left_pupil")).to_be_attached()
    visitor.choose("Job", "average")
    visitor.enter("Group", "old")
    mean = facelab.read_image(visitor.unzipped("Download (zip)") / "mean.png")
    assert np.abs(mean - facelab.average([facelab.align(corrected)]).image.astype(int)).mean() < 0.1
