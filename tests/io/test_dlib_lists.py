"""dlib itself reads what facelab writes, and the reverse."""

import dlib
import numpy as np
import PIL.Image
import pytest

import facelab

NAME = "Zoë & Łukasz.jpg"


def stored(path, upright, orientation):
    exif = PIL.Image.Exif()
    exif[274] = orientation
    undo = {1: None, 2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}[orientation]
    picture = PIL.Image.fromarray(upright)
    (picture if undo is None else picture.transpose(undo)).save(path, exif=exif, quality=98)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_both_ways(command, tmp_path, hopper, orientation):
    stored(tmp_path / NAME, hopper, orientation)
    assert command("landmarks -o ours.xml", NAME).returncode == 0
    listed = dlib.image_dataset_metadata.load_image_dataset_metadata("ours.xml")
    [image] = listed.images
    pixels, parts = dlib.load_rgb_image(image.filename), image.boxes[0].parts
    upright, points = facelab.read_image(NAME), facelab.landmarks(NAME)[0].points
    seen = np.array([pixels[parts[f"{n:02}"].y, parts[f"{n:02}"].x] for n in range(68)], int)
    x, y = points.round().astype(int).T
    assert np.abs(seen - upright[y, x]).mean() < 2

    dlib.image_dataset_metadata.save_image_dataset_metadata(listed, "theirs.xml")
    assert facelab.Portrait.open(NAME, "theirs.xml").points == pytest.approx(points, abs=0.5)
    assert facelab.read_points("theirs.xml") == pytest.approx(points, abs=0.5)


def test_a_version_1_list_is_in_the_upright_photo(tmp_path, hopper):
    stored(tmp_path / "a&b.jpg", hopper, 6)
    (tmp_path / "a.xml").write_text(
        "<?xml version='1.0' encoding='UTF-8'?>\n<dataset>\n  <images>\n"
        '    <image file="a&amp;b.jpg"><box top="1" left="1" width="9" height="9">'
        '<part name="00" x="3" y="5" /></box></image>\n  </images>\n</dataset>\n'
    )
    assert facelab.read_points(tmp_path / "a.xml").tolist() == [[3, 5]]


def test_a_name_that_xml_cannot_hold_skips_only_its_photo(command, tmp_path, hopper):
    facelab.write_image(tmp_path / "b\x01.png", hopper)
    result = command("landmarks a.jpg b\x01.png -o all.xml")
    assert result.returncode == 1 and r"b\x01.png: dlib's XML can't hold" in result.stderr
    assert len(dlib.image_dataset_metadata.load_image_dataset_metadata("all.xml").images) == 1
