"""Labels and pairs, as people write them."""

import unicodedata
from pathlib import Path

import pytest

import facelab
from facelab.io.labels import read_labels
from facelab.io.pairs import read_pairs
from facelab.io.tables import format_rows

LONDON = ["001_03.jpg", "002_03.jpg"]


def labels(folder, text, names, encoding="utf-8"):
    (folder / "labels.csv").write_text(text, encoding)
    return read_labels(folder / "labels.csv", [folder / name for name in names], lambda _: None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("text", "names", "groups", "weights"),
    [
        ("image,group,weight\nimage_1.jpg,f,0\nimage_2.jpg,m,1",
         ["image_1.jpg", "image_2.jpg"], "fm", [0, 1]),
        ("shot,group\nshot_1,f\nshot_2,m", ["shot_1.jpg", "shot_2.jpg"], "fm", None),
        ("id,file name,sex\n1,002_03.jpg,f\n2,001_03.jpg,m", LONDON, "mf", None),
        ("no,stimulus,sex\n1,002_03,f\n2,001_03,m", LONDON, "mf", None),
        ("row,person,sex\n1,2,f\n2,1,m", LONDON, "mf", None),
        ("a.jpg,painting\nb.jpg,photo", ["a.jpg", "b.jpg"], ["painting", "photo"], None),
        ("a,weight\nb,file", ["a.jpg", "b.jpg"], ["weight", "file"], None),
        ("sex,weight,who\nf,2,gone\nf,3,a\nm,4,b", ["a.jpg", "b.jpg"], "fm", [3, 4]),
        ('file,g,weight\na.jpg,f,"1,150"\nb.jpg,m,0.5', ["a.jpg", "b.jpg"], "fm", [1150, 0.5]),
        ('file,g,weight\na.jpg,f,"1,150"\nb.jpg,m,"0,5"', ["a.jpg", "b.jpg"], "fm", [1.15, 0.5]),
        ("file;g;weight\na.jpg;f;1.150\nb.jpg;m;0,5", ["a.jpg", "b.jpg"], "fm", [1150, 0.5]),
        ("image,group,weight\n,,-\na.jpg,f,1.5\nb.jpg,m,2", ["a.jpg", "b.jpg"], "fm", [1.5, 2]),
        ("José.jpg,m", [unicodedata.normalize("NFD", "José.jpg")], "m", None),
    ],
)  # fmt: skip
def test_labels_land_on_the_right_people(tmp_path, encoding, text, names, groups, weights):
    assert labels(tmp_path, text, names, encoding) == ([[group] for group in groups], weights)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b,sex\n1,2,f\n2,1,m", "columns 1 and 2 could name"),
        ('file,weight\n001_03.jpg,"1,150"', "line 2: .*could be 1150 or 1.15"),
        ("id,file,sex\n1,x.png,f\n2,y.png,m", "no row names"),
    ],
)
def test_an_ambiguous_list_is_refused(tmp_path, text, cause):
    with pytest.raises(facelab.InputError, match=cause):
        labels(tmp_path, text, LONDON)


def test_points_with_thousands(tmp_path):
    (tmp_path / "a.csv").write_text('x,y\n"1,150",20.5\n"2,000.25",7')
    assert facelab.read_points(tmp_path / "a.csv").tolist() == [[1150, 20.5], [2000.25, 7]]


@pytest.mark.parametrize(
    "row", ["001_03,002_03", "study/001_03.jpg,study\\002_03.JPG", "001_03.jpg,002_03"]
)
@pytest.mark.parametrize("place", ["pairs.csv", "study/pairs.csv"])
def test_no_pair_is_lost(tmp_path, row, place):
    (tmp_path / "study").mkdir()
    photos = [tmp_path / "study" / name for name in LONDON]
    for photo in photos:
        photo.touch()
    (tmp_path / place).write_text(f"{row}\n002_03.jpg,001_03.jpg")
    assert [pair.photos() for pair in read_pairs(tmp_path / place)] == [photos, photos[::-1]]


def test_a_confined_list_names_no_other_file(tmp_path):
    (tmp_path / "pairs.csv").write_text(f"a.jpg,{tmp_path / 'secret.jpg'}")
    (tmp_path / "secret.jpg").touch()
    [pair] = read_pairs(tmp_path / "pairs.csv", [Path(tmp_path / "a.jpg")])
    with pytest.raises(facelab.InputError, match="there is no photo"):
        pair.photos()


@pytest.mark.parametrize("name", ["=1+1", " =1+1", "a\r=1+1", "a\n=1+1", "a\t=1+1", "a;=1+1"])
def test_no_name_becomes_a_formula(name):
    [row] = format_rows([[name, "-1.5"]]).splitlines()
    cells = row.replace(";", ",").replace("\t", ",").split(",")
    assert cells[-1] == "-1.5" and not any(cell.strip('" ').startswith("=") for cell in cells)
