"""Turned faces, the confidence, and the short cut to the largest face."""

import numpy as np
import pytest

import facelab
from facelab.training.data import labelled_faces
from facelab.training.evaluation.metrics import nme


def turned_points(points, image, quarters):
    """Where points go in `np.rot90(image, quarters)`."""
    for quarter in range(quarters):
        points = np.c_[points[:, 1], image.shape[1 - quarter % 2] - 1 - points[:, 0]]
    return points


@pytest.mark.parametrize("quarters", [1, 2, 3])
@pytest.mark.parametrize("options", [{}, {"max_faces": 1}, {"model": "fast"}, {"turned": True}])
def test_a_scan_on_its_side_or_upside_down(hopper, quarters, options):
    [face] = facelab.landmarks(np.rot90(hopper, quarters), **options)
    upright = facelab.landmarks(hopper)[0].points
    assert nme(face.points, turned_points(upright, hopper, quarters)) < 3
    assert face.turn == 360 - 90 * quarters and not face.fits_poorly


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_group_keeps_its_faces(data, quarters):
    image = facelab.read_image(data / "photos/group_solvay_1927.jpg")
    faces = facelab.landmarks(np.rot90(image, quarters), "fast")
    assert [face.turn for face in faces] == [360 - 90 * quarters] * 29


def test_turned_faces_beside_upright_ones(astronaut, hopper):
    pair = np.hstack([hopper[:512], np.rot90(astronaut, 2)])
    assert [face.turn for face in facelab.detect(pair, turned=True)] == [0, 180]
    assert {face.turn for face in facelab.detect(np.rot90(hopper), turned=False)} <= {0}


def test_a_hidden_face_gets_a_low_confidence(hopper, hidden_face):
    assert facelab.landmarks(hidden_face)[0].fits_poorly
    for model in ("accurate", "fast"):
        assert facelab.landmarks(hopper, model)[0].confidence > 0.8
        assert facelab.landmarks(hidden_face, model)[0].confidence < 0.7
        assert facelab.landmarks(hopper, model, [(0, 400, 150, 580)])[0].confidence < 0.1


def test_the_largest_face_alone_is_the_full_searchs_first(data):
    photos = [face.path for face in labelled_faces.faces_300w(data / "300w", "challenging")[::4]]
    for path in [*photos, *sorted(data.glob("photos/*.jpg"))]:
        image = facelab.read_image(path)
        [alone], every = facelab.landmarks(image, max_faces=1), facelab.landmarks(image)
        assert nme(alone.points, every[0].points) < 2, path


def test_the_crew_in_weightlessness(data):
    faces = facelab.landmarks(data / "photos/group_crew.jpg", turned=True)
    assert sorted(face.turn for face in faces if not face.fits_poorly) == [0, 0, 180, 180, 270, 270]
