"""Folders and lists of pairs on the command line."""

import json
import zipfile

import numpy as np
import pytest

import facelab
from facelab.core import limits
from facelab.io import archives
from facelab.io.pairs import Pair, read_pairs
from facelab.training.data.labelled_faces import own_faces


@pytest.fixture
def folder(tmp_path, hopper, astronaut):
    for name, photo in (("x.jpg", hopper), ("x.PNG", astronaut), ("more/é y.png", hopper[50:])):
        facelab.write_image(tmp_path / "in" / name, photo)
    (tmp_path / "in/bad.jpg").write_text("junk")
    (tmp_path / "in/notes.txt").write_text("not a photo, and not named like one")
    return tmp_path / "in"


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_folder_gives_a_file_a_photo_and_the_same_every_time(run, folder):
    command = ["landmarks", "in", "-o", "in/out", "--format", "pts", "--format", "png"]
    result = run(*command)
    assert result.returncode == 1 and "in/bad.jpg: not an image" in result.stderr
    first = contents(folder / "out")
    assert {name for name in first if "pts" in name} == {"x.jpg.pts", "x.PNG.pts", "more/é y.pts"}
    expected = facelab.landmarks(folder / "x.PNG")[0].points
    assert facelab.read_points(folder / "out/x.PNG.pts") == pytest.approx(expected, abs=0.001)

    assert "--force" in run(*command).stderr
    assert "3 of 4 done" in run(*command, "--force").stderr
    assert contents(folder / "out") == first


@pytest.mark.parametrize("suffix", ["json", "csv", "xml"])
def test_one_list_holds_every_photo(run, folder, tmp_path, suffix):
    run("landmarks", "in", "-o", f"lists/all.{suffix}")
    path, photo = tmp_path / f"lists/all.{suffix}", folder / "more/é y.png"
    points = facelab.read_points(path, image=photo)
    assert points == pytest.approx(facelab.landmarks(photo)[0].points, abs=0.5)
    with pytest.raises(facelab.InputError, match="3 images"):
        facelab.read_points(path)
    if suffix == "xml":
        assert len(own_faces(path)) == 3
    if suffix == "json":
        assert len(json.loads(path.read_text())) == 3


def test_align_matches_the_api_and_never_overwrites_its_input(run, folder, tmp_path):
    result = run("align", "in", "blank.png", "-o", "out", "--size", "90x120", "--by", "procrustes")
    assert result.returncode == 1 and "blank.png: no face" in result.stderr
    expected = facelab.align(folder / "x.jpg", (90, 120), "procrustes")
    assert np.array_equal(facelab.read_image(tmp_path / "out/in/x.jpg.png"), expected)
    before = contents(folder)
    assert "overwrite an input" in run("align", "in", "-o", "in", "--force").stderr
    assert contents(folder) == before


def test_a_list_of_pairs(run, folder, tmp_path):
    rows = "My pairs;;\r\nFirst;Second;Name\r\nx.jpg;x.PNG;../../up\r\n"
    rows += "bad.jpg;x.jpg;\r\nx.PNG;more\\é y.png;"
    (folder / "pairs.csv").write_bytes(("\ufeff" + rows).encode())
    result = run("morph", "in/pairs.csv", "-o", "out", "--format", "midway", "--shape", "0.2")
    assert result.returncode == 1 and "bad.jpg" in result.stderr
    assert contents(tmp_path / "out").keys() == {"up.png", "x-é y.png"}
    expected = facelab.midway([folder / "x.jpg", folder / "x.PNG"], shape=0.2)
    assert np.array_equal(facelab.read_image(tmp_path / "out/up.png"), expected)


def test_bad_rows_and_empty_folders_stop_nothing_and_lose_nothing(run, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "pairs.csv").write_text("a.jpg,a.jpg,1\na.jpg\na.jpg,a.jpg,3")
    assert "line 2 must" in run("morph", "pairs.csv", "-o", "out", "--format", "midway").stderr
    assert contents(tmp_path / "out").keys() == {"1.png", "3.png"}
    assert "1 of 2 done" in run("detect", "empty", "a.jpg", "-o", "all.csv").stderr
    assert run("detect", "gone.jpg", "lost.jpg", "-o", "all.csv", "--force").returncode == 1
    assert "a.jpg" in (tmp_path / "all.csv").read_text()


def test_point_files_beside_photos_of_one_name_are_found_again(run, folder):
    run("landmarks", "in", "-o", "in")
    assert "3 of 4 done" in run("align", "in", "-o", "out", "--own-points").stderr


def test_the_api_runs_a_batch(folder):
    outcomes = dict(facelab.batch(facelab.detect, folder))
    assert isinstance(outcomes.pop(folder / "bad.jpg"), facelab.InputError)
    assert [len(faces) for faces in outcomes.values()] == [1, 1, 1]


def test_a_zip_stays_in_its_folder_and_within_its_limit(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("../up.txt", "/root.txt", "C:\\in\\win.txt", "up.txt", "__MACOSX/._up.txt"):
            archive.writestr(name, name)
    archives.unpack(tmp_path / "a.zip", tmp_path / "out")
    names = {"a.zip", "out/up.txt", "out/up (2).txt", "out/root.txt", "out/in/win.txt"}
    assert contents(tmp_path).keys() == names
    monkeypatch.setattr(limits, "ZIP_BYTES", 20)
    with pytest.raises(facelab.InputError, match=r"unpacked: .* over the limit"):
        archives.unpack(tmp_path / "a.zip", tmp_path / "other")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("a.jpg,b.jpg", "a-b"),
        ("a.jpg\tb.jpg\tmix.mp4", "mix"),
        ("Output,From,To,Note\nmix.png,a.jpg,b.jpg,checked", "mix"),
        ("first,second,note\na.jpg,b.jpg,checked", "a-b"),
    ],
)
def test_a_lists_columns_may_come_in_any_order(tmp_path, text, name):
    (tmp_path / "pairs.csv").write_text(text)
    assert read_pairs(tmp_path / "pairs.csv") == [
        Pair(tmp_path / "a.jpg", tmp_path / "b.jpg", name)
    ]
