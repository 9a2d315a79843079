import numpy as np
import pytest

import facelab

CLEAN = "version: 1\nn_points: 2\n{\n1 1\n11.5 21\n}\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.upper(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(" ", "\t").replace("\n", " \n\n"),
    ],
)
def test_pts_is_one_based_however_it_was_saved(tmp_path, text):
    (tmp_path / "a.PTS").write_bytes(text.encode())
    assert facelab.read_points(tmp_path / "a.PTS").tolist() == [[0, 0], [10.5, 20]]


def test_round_trip(tmp_path):
    points = np.random.default_rng(0).uniform(-50, 5000, (68, 2))
    facelab.write_points(tmp_path / "a.pts", points)
    assert facelab.read_points(tmp_path / "a.pts") == pytest.approx(points, abs=5e-4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a .pts file"),
        (CLEAN[:-3], "not a .pts file"),
        (CLEAN * 2, "not a .pts file"),
        (CLEAN.replace(": 2", ": 3"), "says 3 points"),
        (CLEAN.replace("11.5", "11,5"), "11,5"),
        (CLEAN.replace("11.5", "nan"), "NaN"),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, text, cause):
    (tmp_path / "a.pts").write_text(text)
    with pytest.raises(facelab.InputError, match=f"a.pts: .*{cause}"):
        facelab.read_points(tmp_path / "a.pts")
