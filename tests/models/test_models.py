"""The choice of keypoint model, the nose, and the competition's CSV."""

import csv
import shutil
import subprocess
import sys

import numpy as np
import pytest

import facelab
from facelab.core.geometry import apply, crop, similarity
from facelab.models import checkpoint

LIST = """<?xml version='1.0' encoding='ISO-8859-1'?>
<?xml-stylesheet type='text/xsl' href='image_metadata_stylesheet.xsl'?>
<dataset><images>
  <image file='photos\\b é.png'><box top='75' left='178' width='92' height='92'/></image>
  <image file='photos/a.png'><box top='-10' left='170' width='180' height='190'/></image>
</images></dataset>"""


@pytest.mark.parametrize(("model", "limit"), [("resnet18", 0.03), ("imm58", 0.1), ("classic", 0.1)])
@pytest.mark.parametrize(("scale", "place"), [(0.4, (80, 600)), (2.0, (900, 350))])
def test_every_model_finds_the_nose_wherever_the_face_is(hopper, model, limit, scale, place):
    points = facelab.landmarks(hopper)[0].points
    matrix = similarity(points[30], place, scale)
    face = facelab.nose(crop(hopper, matrix, (1200, 700)), model)[0]
    # IMM's nose point lies at the base of the nose, near point 33.
    expected = apply(matrix, points[30] if model == "resnet18" else points[[30, 33]].mean(axis=0))
    assert face.points.shape == (1, 2)
    assert np.linalg.norm(face.points[0] - expected) < limit * face.height


def test_the_default_nose_is_point_30_of_every_face(astronaut, hopper):
    pair = np.hstack([astronaut, hopper[:512]])
    tips = [face.points[0] for face in facelab.nose(pair)]
    assert len(tips) == 2 and np.array_equal(tips, [f.points[30] for f in facelab.landmarks(pair)])
    assert facelab.nose(np.zeros((99, 99, 3), np.uint8), "classic") == []


def test_a_replaced_checkpoint_is_loaded_again(tmp_path, hopper):
    for name, count in (("landmarks-imm58", 58), ("nose-classic", 1)):
        for suffix in (".onnx", ".json"):
            shutil.copy(checkpoint.SHIPPED / f"{name}{suffix}", tmp_path / f"mine{suffix}")
        assert len(facelab.landmarks(hopper, tmp_path / "mine.onnx")[0].points) == count


@pytest.mark.parametrize(
    ("network", "record", "cause"),
    [
        (None, "nose-classic", "No such file"),
        ("nose-classic", None, "record is missing"),
        ("detector-cnn", "detector-cnn", "not a keypoint model"),
        ("nose-classic", "landmarks-imm58", "another's"),
    ],
)
def test_a_wrong_checkpoint_is_named(tmp_path, hopper, network, record, cause):
    for name, suffix in ((network, ".onnx"), (record, ".json")):
        if name:
            shutil.copy(checkpoint.SHIPPED / f"{name}{suffix}", tmp_path / f"mine{suffix}")
    with pytest.raises(facelab.CheckpointError, match=f"mine.*{cause}"):
        facelab.landmarks(hopper, tmp_path / "mine.onnx")


@pytest.fixture
def listed(tmp_path, astronaut, hopper):
    photos = [astronaut, hopper[150:]]
    for name, photo in zip(("b é", "a"), photos, strict=True):
        facelab.write_image(tmp_path / f"photos/{name}.png", photo)
    return photos


def test_the_competition_csv(tmp_path, listed):
    (tmp_path / "list.xml").write_text(LIST, encoding="latin-1")
    words = ["predict", tmp_path / "list.xml", "-o", tmp_path / "out.csv", "--model", "resnet18"]
    subprocess.run([sys.executable, "-m", "facelab", *words], check=True)
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header == ["Id", "Predicted"] and [int(row[0]) for row in rows] == [*range(272)]
    for image, photo in enumerate(listed):
        [face] = facelab.landmarks(photo)
        for point, axis in ((8, 1), (30, 0), (45, 0), (57, 1)):
            value = float(rows[136 * image + 2 * point + axis][1])
            assert value == pytest.approx(face.points[point, axis], abs=0.06 * face.width)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("a.png", "gone.png", "gone.png: the image is missing"),
        ("height='92'/>", "height='92'/><box top='1' left='1' width='9' height='9'/>", "2 boxes"),
        ("width='92' ", "", "needs numbers"),
        ("</dataset>", "", "not valid XML"),
    ],
)
def test_a_bad_list_writes_nothing(tmp_path, listed, old, new, cause):
    (tmp_path / "list.xml").write_text(LIST.replace(old, new), encoding="latin-1")
    with pytest.raises(facelab.InputError, match=cause):
        facelab.predict_list(tmp_path / "list.xml", tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()
