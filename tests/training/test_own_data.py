from dataclasses import replace

import numpy as np
import pytest

import facelab
from facelab.core.geometry import apply
from facelab.io.points import dlib_xml
from facelab.training.data import labelled_faces
from facelab.training.data.point_data import OwnData
from facelab.training.recipes import landmarks

SETTINGS = replace(landmarks.DEFAULTS, validation=0, pretrained=False)


@pytest.fixture
def image_list(tmp_path, portraits):
    def make(kept):
        entries, box = "", np.array([110, 70, 210, 190])
        for number, (photo, points) in enumerate(portraits):
            facelab.write_image(tmp_path / f"photos/{number}.jpg", photo)
            one = dlib_xml.format_list(
                [dlib_xml.WrittenImage(f"photos/{number}.jpg", [(box, points[kept])], None)]
            )
            entries += one[one.index("<image ") : one.index("</images>")]
        (tmp_path / "list.xml").write_text(f"<dataset><images>{entries}</images></dataset>")
        return tmp_path / "list.xml"

    return make


def test_every_problem_of_a_folder_is_named_at_once(five_points):
    (five_points / "set 0/é.0.PNG").unlink()
    (five_points / "set 1/é.5.tem").unlink()
    with pytest.raises(facelab.InputError, match=r"é.0.pts: its image .*é.5.PNG: its point file"):
        labelled_faces.own_faces(five_points)


def test_the_odd_point_count_is_named_even_if_it_comes_first(five_points):
    facelab.write_points(five_points / "set 0/é.0.pts", np.ones((4, 2)))
    with pytest.raises(facelab.InputError, match=r"^[^;]*é.0.PNG: it has 4 points, not 5$"):
        labelled_faces.own_faces(five_points)


def test_a_lists_missing_image_is_named(image_list, tmp_path):
    path = image_list([36, 45])
    (tmp_path / "photos/3.jpg").unlink()
    with pytest.raises(facelab.InputError, match=r"3.jpg: the image is missing"):
        labelled_faces.own_faces(path)


@pytest.mark.parametrize(
    ("kept", "refit", "mirrored"),
    [
        ([30], "none", [0]),
        ([36], "none", None),
        ([36, 39, 8], "shape", None),
        ([48, 45, 8, 54, 36], "shape", [3, 4, 2, 0, 1]),
    ],
)
def test_any_scheme_is_framed_and_only_a_symmetric_one_mirrored(image_list, kept, refit, mirrored):
    data = OwnData(image_list(kept), SETTINGS, 160)
    assert data.framing.refit == refit
    assert (None if data.mirrored is None else data.mirrored.tolist()) == mirrored
    for face in data.training:
        framed = apply(data.framing.around(face.box, face.points), face.points)
        assert framed.min() > 0 and framed.max() < 160
        assert np.abs(framed - data.framing.mean_shape).max() < 15


def test_pictures_without_faces_keep_their_listed_boxes(image_list, tmp_path):
    path = image_list([36, 45, 8])
    for photo in tmp_path.glob("photos/*"):
        facelab.write_image(photo, np.zeros((240, 320, 3), np.uint8))
    assert OwnData(path, SETTINGS, 160).training[0].box.tolist() == [110, 70, 210, 190]
