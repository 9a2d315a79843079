import json

import numpy as np
import pytest

import facelab
from facelab import Portrait, Template
from facelab.core.geometry import spread
from facelab.core.template import shipped
from facelab.io.points import SUFFIXES


@pytest.fixture(scope="module")
def face(hopper):
    return facelab.landmarks(hopper)[0]


@pytest.mark.parametrize("name", [name for name, own in shipped().items() if own.mirror_pairs])
def test_a_shipped_templates_pairs_mirror_its_shape_and_its_names(name):
    template = Template.load(name)
    shape = template.shape - template.shape.mean(axis=0)
    assert np.abs(shape[template.twins] * (-1, 1) - shape).max() < 0.07 * spread(shape)
    assert (
        template.select(shape, "left_eye_outer")[0]
        < template.select(shape, "left_eye_inner")[0]
        < 0
    )
    assert template.twins[template.indices("left_mouth_corner")] == template.indices(
        "right_mouth_corner"
    )
    assert Template.guess(3 * shape[:, ::-1] * (1, -1)) == template


def test_points_have_names(face):
    assert np.array_equal(face["left_eye"], face.points[36:42])
    assert np.array_equal(face["mouth"], face.points[48:68])
    assert np.array_equal(face["nose_tip"], face.points[30])
    assert json.loads(json.dumps(face.to_dict()))["points"][0] == pytest.approx(
        face.points[0], abs=0.01
    )
    with pytest.raises(facelab.InputError, match=r"no point or region 'tail'.*left_eye"):
        face["tail"]


def test_hard_faces_are_still_guessed_right(data):
    for photo in sorted(data.glob("300w/ibug/*.webp"))[::3]:
        labels = facelab.read_points(photo.with_suffix(".pts"))
        [face] = facelab.landmarks(photo, "fast", np.r_[labels.min(0), labels.max(0)], head=True)
        assert (Template.guess(labels).name, Template.guess(face.points).name) == (
            "ibug68",
            "head100",
        )


def test_a_london_file_keeps_its_lines(data, tmp_path):
    source = data / "london/neutral/001_03.tem"
    (tmp_path / "in.tem").write_text(f"# By WebMorph\n{source.read_text()}")
    facelab.align(Portrait.open(source.with_suffix(".jpg"), tmp_path / "in.tem")).save(
        tmp_path / "a.png"
    )
    assert (tmp_path / "a.tem").read_text().split()[379:] == source.read_text().split()[379:]
    assert {path.name for path in tmp_path.iterdir()} == {"in.tem", "a.png", "a.tem"}


def test_own_lines_and_own_templates_are_kept(tmp_path):
    (tmp_path / "a.tem").write_text("3\n0 0\n9 0\n4 7\n1\n1\n3\n0 1 2\n")
    template = Template.load(tmp_path / "a.tem")
    assert list(template.lines.values()) == [(0, 1, 2, 0)]
    template.save(tmp_path / "own.json")
    assert Template.load(tmp_path / "own.json") == template
    (tmp_path / "own.json").write_text('{"points": ["a", "b"], "regions": {"both": [0, 2]}}')
    with pytest.raises(facelab.InputError, match=r"own\.json: .*no point 2"):
        Template.load(tmp_path / "own.json")


def test_any_100_points_are_no_head(tmp_path, hopper, face):
    rng = np.random.default_rng(0)
    facelab.write_points(tmp_path / "a.tem", rng.uniform(0, 99, (100, 2)))
    assert (tmp_path / "a.tem").read_text().split()[-1] == "0"
    added = np.vstack([face.points, rng.uniform((50, 450), (450, 590), (32, 2))])
    alone, plain = (
        facelab.midway([hopper] * 2, points=[points] * 2, background="transparent")[..., 3]
        for points in (added, face.points)
    )
    assert np.array_equal(alone, plain)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_saved_edits_give_the_same_morph(tmp_path, hopper, astronaut, suffix):
    portraits = []
    for name, photo in (("a", hopper), ("b", astronaut)):
        found = Portrait.open(photo)
        points = np.vstack([found.points, found.points[8] + (40, 60)]).round()
        portraits.append(Portrait(photo, points, found.template.extended(1).without([3, 70])))
        portraits[-1].save(tmp_path / f"{name}.png", suffix)
    again = [Portrait.open(tmp_path / f"{name}.png") for name in "ab"]
    assert again[0].template == portraits[0].template
    before, after = (facelab.midway(pair, size=(200, 200)).image for pair in (portraits, again))
    assert np.abs(before.astype(int) - after).mean() < 0.1
