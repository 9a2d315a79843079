import cv2
import numpy as np
import pytest

import facelab
from facelab.core.template import IBUG68
from facelab.training.data import labelled_faces
from facelab.training.evaluation.metrics import nme


def points_of(image):
    return facelab.landmarks(image, max_faces=1)[0].points


def test_eyes_nose_and_chin_are_in_place(astronaut):
    points = points_of(astronaut)
    assert points.shape == (68, 2)
    found = [points[36:42].mean(0), points[42:48].mean(0), points[30], points[8]]
    # Model-labelled.
    assert np.abs(np.array(found) - [(203, 101), (247, 104), (224, 127), (221, 176)]).max() < 5


@pytest.mark.parametrize("degrees", [-45, 45])
def test_a_tilted_head(hopper, degrees):
    turn = cv2.getRotationMatrix2D((260, 230), degrees, 1)
    tilted = points_of(cv2.warpAffine(hopper, turn, (512, 600)))
    assert nme(tilted, cv2.transform(points_of(hopper)[None], turn)[0]) < 2.5


def test_a_mirror_swaps_the_labels(astronaut):
    mirrored = points_of(astronaut[:, ::-1]) * (-1, 1) + (511, 0)
    assert nme(mirrored[IBUG68.twins], points_of(astronaut)) < 4


@pytest.mark.parametrize(
    "window", [(200, 0, 512, 512), (0, 0, 250, 512), (0, 92, 512, 512), (0, 0, 512, 152)]
)
def test_a_face_partly_outside_the_frame(astronaut, window):
    left, top, right, bottom = window
    points = points_of(astronaut[top:bottom, left:right]) + np.array([left, top])
    assert ((points < (left, top)) | (points > (right, bottom))).any()
    assert nme(points, points_of(astronaut)) < 4.5


def test_given_boxes_and_max_faces(astronaut, hopper):
    pair = np.hstack([astronaut, hopper[:512]])
    both = facelab.landmarks(pair)
    assert [face.box[0] > 512 for face in both] == [True, False]
    [largest] = facelab.landmarks(pair, max_faces=1)
    assert nme(largest.points, both[0].points) < 1.5
    [given] = facelab.landmarks(pair, boxes=[(175, 80, 275, 180)])
    assert given.box == (175, 80, 275, 180)
    assert nme(given.points, both[1].points) < 1.5
    assert facelab.landmarks(pair, boxes=facelab.detect(pair))[1].score == both[1].score
    assert facelab.landmarks(pair, boxes=[]) == []


@pytest.mark.parametrize("boxes", [[(0, 0, 5)], [(9, 9, 1, 1)], [(0, 0, np.nan, 5)], "box"])
def test_bad_boxes_are_refused(hopper, boxes):
    with pytest.raises(facelab.InputError, match="box"):
        facelab.landmarks(hopper, boxes=boxes)


def test_points_stay_on_labelled_faces_cut_by_the_frame(data):
    errors = []
    for face in labelled_faces.faces_300w(data / "300w", "common")[::20]:
        low, high = face.points.min(0), face.points.max(0)
        image = facelab.read_image(face.path)[:, : int(low[0] + 0.75 * (high - low)[0])]
        errors.append(min(nme(found.points, face.points) for found in facelab.landmarks(image)))
    assert np.mean(errors) < 4.5
