"""The proposer and its checker together."""

import json
import shutil
from dataclasses import replace
from itertools import product

import cv2
import numpy as np
import pytest
from skimage.data import coffee

import facelab
from facelab.core.boxes import iou
from facelab.models import checkpoint
from facelab.models.detection import checking, cnn, load_detector

ASTRONAUT_BOX = np.array([178.0, 62, 272, 178])  # Model-labelled.


def scene(astronaut, height, places):
    """A 640×480 photo with a face of that height at each place, and the faces' boxes."""
    scale = height / 116
    head = cv2.resize(astronaut[20:240, 130:320], None, None, scale, scale, cv2.INTER_AREA)
    image = np.full((480, 640, 3), 150, np.uint8)
    for x, y in places:
        image[y : y + head.shape[0], x : x + head.shape[1]] = head
    return image, (ASTRONAUT_BOX - (130, 20, 130, 20)) * scale + np.tile(places, 2)


def pixels_seen(image):
    """By both networks, as a share of the photo's."""
    seen, detector = [], load_detector("cnn")

    def counted(network):
        return lambda images: seen.append(images.size) or network(images)

    proposer = cnn.CnnDetector(counted(detector.proposer.network))
    replace(detector, proposer=proposer, checker=counted(detector.checker)).find_faces(image, 0.5)
    return sum(seen) / image.size


CROWD = [(x, y) for x in range(5, 600, 61) for y in range(5, 430, 47)]


@pytest.mark.parametrize(
    ("height", "places"),
    [
        *product((16, 20, 24), ([(301, 200)], [(0, 0), (600, 434)])),
        *product((19, 24), [CROWD]),
    ],
)
def test_small_faces_in_a_photo_that_is_large_enough_to_shrink(astronaut, places, height):
    image, boxes = scene(astronaut, height, places)
    found = np.reshape([face.box for face in facelab.detect(image)], (-1, 4))
    assert len(found) == len(boxes) and (iou(boxes, found).max(axis=1) > 0.5).all()


def test_a_lone_small_face_in_clutter(astronaut):
    for x, y in np.random.default_rng(0).integers(430, size=(8, 2)):
        image, [box] = scene(astronaut, 19, [(x, y)])
        clutter, head = cv2.resize(coffee(), (640, 480)), np.s_[y : y + 36, x : x + 31]
        clutter[head] = image[head]
        [face] = facelab.detect(clutter)
        assert iou(box[None], np.array([face.box])) > 0.5


def test_a_portrait_is_cheap_and_a_crowd_costs_about_one_search_in_full(astronaut):
    assert pixels_seen(scene(astronaut, 200, [(150, 50)])[0]) < 0.4
    assert (
        pixels_seen(scene(astronaut, 16, CROWD)[0]) < 1.2
    )  # With its coarser levels, that is 1.08.


@pytest.mark.parametrize("scale", [0.25, 1, 6])
def test_the_checker_moves_a_loose_box_onto_the_face_and_doubts_other_things(astronaut, scale):
    image = cv2.resize(astronaut, None, None, scale, scale, cv2.INTER_AREA)
    copies = [image, cv2.resize(image, None, None, 0.3, 0.3, cv2.INTER_AREA)]
    loose, helmet = ASTRONAUT_BOX + np.array([14, 12, 22, 16]), (330, 360, 440, 480)
    boxes, logits = checking.second_look(checking.load(), copies, scale * np.array([loose, helmet]))
    before, after = iou(ASTRONAUT_BOX[None], np.array([loose, boxes[0] / scale]))[0]
    assert before < 0.6 and after > 0.75 and logits[0] > 0 > logits[1]


def test_upside_down_faces_count_beside_upright_ones(data):
    faces = facelab.landmarks(data / "photos/group_crew.jpg")
    assert len(faces) == 6 and 180 in {face.turn for face in faces}


def test_a_record_that_names_no_checker_runs_alone(tmp_path, monkeypatch, astronaut):
    shutil.copy(checkpoint.SHIPPED / "detector-cnn.onnx", tmp_path)
    (tmp_path / "detector-cnn.json").write_text(json.dumps({"format_version": 1}))
    (tmp_path / "detector-checker.onnx").write_text("junk")
    monkeypatch.setenv("FACELAB_CHECKPOINTS", str(tmp_path))
    [face] = facelab.detect(astronaut)
    assert iou(ASTRONAUT_BOX[None], np.array([face.box])) > 0.6
