import csv
import json
import shutil

import av
import numpy as np
import pytest

import facelab
from facelab.ui.photos import ASTRONAUT, HOPPER


def test_landmarks_agree_with_the_api_in_every_format(run, tmp_path, hopper):
    result = run("landmarks", "a.jpg", "--json", "-o", "b.pts", "-o", "b.png", "-o", "b.csv")
    faces = facelab.landmarks(hopper)
    expected = pytest.approx(faces[0].points, abs=0.006)
    [printed] = json.loads(result.stdout)["faces"]
    [row] = csv.DictReader((tmp_path / "b.csv").read_text().splitlines())
    assert np.array(printed["points"]) == expected
    assert np.array([[row[f"x_{i}"], row[f"y_{i}"]] for i in range(68)], float) == expected
    assert facelab.read_points(tmp_path / "b.pts") == expected
    assert (facelab.read_image(tmp_path / "b.png") == facelab.draw_faces(hopper, faces)).all()


def test_a_batch_goes_on_past_a_bad_file_and_names_stay_text(run, tmp_path):
    shutil.copy(HOPPER, tmp_path / '=1+1,"x".jpg')
    result = run("detect", "gone.jpg", "blank.png", "a.jpg", '=1+1,"x".jpg')
    assert result.returncode == 1
    assert "gone.jpg: No such file" in result.stderr and "blank.png: no face" in result.stderr
    rows = csv.DictReader(result.stdout.splitlines())
    assert [row["image"] for row in rows] == ["a.jpg", '\'=1+1,"x".jpg']


def test_no_face_is_not_an_error(run):
    result = run("detect", "blank.png", "--json")
    assert result.returncode == 0 and json.loads(result.stdout)["faces"] == []


def test_morph(run, tmp_path):
    result = run("morph", "a.jpg", ASTRONAUT, "-o", "m.mp4", "--frames", "7", "--size", "200x161")
    assert (result.returncode, result.stdout) == (0, "")
    with av.open(tmp_path / "m.mp4") as container:
        assert [(f.width, f.height) for f in container.decode(video=0)] == [(200, 162)] * 7


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("morph a.jpg blank.png -o m.mp4", "blank.png: no face"),
        ("morph a.jpg a.jpg -o m.avi", "must end in .mp4"),
        ("morph a.jpg a.jpg -o m.mp4 --size big", "1280x720"),
        ("morph a.jpg a.jpg -o a.jpg/m.mp4", "can't be written"),
        ("morph a.jpg a.jpg", "--output"),
        ("landmarks a.jpg -o ./a.jpg", "overwrite"),
        ("landmarks a.jpg -o b.xyz", "must end in"),
        ("detect a.jpg --threshold 7", "threshold"),
    ],
)
def test_an_error_is_one_line_and_writes_nothing(run, tmp_path, command, cause):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run(*command.split())
    [line] = result.stderr.splitlines()
    assert result.returncode != 0 and cause in line
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
