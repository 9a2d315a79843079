from xml.etree import ElementTree

import numpy as np
import PIL.Image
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


@pytest.mark.parametrize("count", [1, 58, 68, 189])
@pytest.mark.parametrize(
    ("suffix", "precision"),
    [(".asf", 1e-4), (".tem", 5e-4), (".xml", 0.5), (".json", 5e-4), (".csv", 5e-4)],
)
def test_round_trip_in_every_format_however_it_was_saved(tmp_path, suffix, precision, count):
    points, size = np.random.default_rng(count).uniform(-50, 5000, (count, 2)), (4000, 3000)
    path = tmp_path / f"a{suffix}"
    facelab.write_points(path, points, size)
    clean = path.read_text()
    for text in (clean, "\ufeff" + clean.replace("\n", "\r\n"), clean.replace("\n", " \n\n")):
        path.write_bytes(text.encode())
        assert facelab.read_points(path, size) == pytest.approx(points, abs=precision)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.asf", "# c\n2\n0 4 0.0 0.0 0 0 1\n0 4 0.105 0.4 1 0 1 0.00 0.00 0.00\n#\n01 a.jpg"),
        ("a.tem", "2\n0\t0\n10.5\t20\n1\n0\n2\n0 1\n"),
        ("a.tem", "2\n0 0\n10.5 20"),
        ("a.json", "[[0, 0], [10.5, 20]]"),
        ("a.csv", "0,0\n10.5,20"),
        ("a.csv", "0 0\n10.5  20"),
        ("a.csv", "My points;;\nNo;Y;X\n1;0;0\n2;20;10,5\n;;"),
        ("a.csv", "x\ty\n0\t0\n10.5\t20"),
        (
            "a.xml",
            "<dataset><images><image file='a'><box top='0' left='0' width='9' height='9'>"
            "<part name='10' x='10.5' y='20'/><part name='9' x='0' y='0'/>"
            "</box></image></images></dataset>",
        ),
    ],
)
def test_each_formats_convention(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert facelab.read_points(tmp_path / name, (100, 50)).tolist() == [[0, 0], [10.5, 20]]


def test_dlib_can_sort_the_part_names_as_strings(tmp_path):
    facelab.write_points(tmp_path / "a.xml", np.zeros((189, 2)))
    names = [part.get("name") for part in ElementTree.parse(tmp_path / "a.xml").iter("part")]
    assert names == sorted(names) and [*map(int, names)] == [*range(189)]


def test_real_labels_lie_on_their_faces(data):
    imm = facelab.read_points(data / "imm/01-1m.asf", (640, 480))
    london = facelab.read_points(data / "london/neutral/001_03.tem")
    for photo, labels in (("imm/01-1m.jpg", imm), ("london/neutral/001_03.jpg", london)):
        predicted = facelab.landmarks(data / photo)[0].points
        assert facelab.Template.guess(labels).eyes(labels) == pytest.approx(
            facelab.Template.load("ibug68").eyes(predicted), abs=6
        )


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.asf", "3\n0 4 0.1 0.1 0 0 1\na.jpg", "says 3 points"),
        ("a.tem", "3\n1 1\n2 2\n0\n", "says 3 points"),
        ("a.json", '{"points": [[1, 2, 3]]}', "rows of"),
        ("a.json", '{"format_version": 9, "points": []}', "newer"),
        ("a.json", '{"faces": []}', "no points"),
        ("a.csv", "1,2,3\n4,5,6", "3 cells"),
        ("a.csv", "1,2O\n4,5", "line 1"),
        ("a.csv", "x,y\n1,2\n3,", "line 3"),
        ("a.csv", "x_0,y_0", "no points"),
        ("a.csv", "face,image,x_0,y_0\n1", "line 2"),
        ("a.csv", "image,x,y\na.jpg,1,2\nb.jpg,3,4", "2 images"),
        ("a.txt", "1 2", "must end in"),
    ],
)
def test_other_bad_files_name_their_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(facelab.InputError, match=f"{name}: .*{cause}"):
        facelab.read_points(tmp_path / name, (10, 10))


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_painted_points(tmp_path, mode):
    canvas = PIL.Image.new("RGBA", (60, 40), (0, 0, 0, 0 if mode == "RGBA" else 255))
    blue, red = [(50, 3), (47, 20), (49, 38)], [(2, 9), (20, 5), (40, 7)]
    for colour, series in (((255, 0, 0), red), ((0, 0, 255), blue)):
        for place in series:
            canvas.putpixel(place, colour)
    canvas.convert(mode).save(path := tmp_path / "dots.png")
    assert facelab.read_points(path, (60, 40)).tolist() == [[*p] for p in blue + red]
    with pytest.raises(facelab.InputError, match="60×40, but the photo is 40×60"):
        facelab.read_points(path, (40, 60))
    canvas.paste((9, 9, 9, 255), (30, 30, 33, 33))
    canvas.save(path)
    with pytest.raises(facelab.InputError, match=r"\(31, 31\) is not a single pixel"):
        facelab.read_points(path)
