import csv
import io
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import facelab
from facelab.core.geometry import crop, similarity
from facelab.models.pose import angles_of
from facelab.training.data import aflw
from facelab.viz.drawing import MARK_COLOUR


def test_the_angles_agree_with_scipy():
    for angles in np.random.default_rng(0).uniform(-1, 1, (40, 3)) * (85, 120, 175):
        rotation = Rotation.from_euler("XYZ", -angles, degrees=True).as_matrix()
        assert angles_of(rotation) == pytest.approx(angles)


def test_the_pose_on_aflws_test_faces(data):
    faces = [face for face in aflw.poses(data / "aflw", "test") if np.abs(face.angles).max() <= 99]
    found = [facelab.landmarks(face.path, "fast", face.box)[0].pose for face in faces]
    assert np.abs(np.array(found) - [face.angles for face in faces]).mean() < 5.5


def test_a_clockwise_turn_is_roll_and_a_mirror_swaps_the_yaw(hopper):
    [plain] = facelab.landmarks(hopper)
    turned = crop(hopper, similarity((256, 240), (256, 240), 1, np.radians(25)), (512, 600))
    assert facelab.landmarks(turned)[0].pose.roll - plain.pose.roll == pytest.approx(25, abs=2)
    [mirrored] = facelab.landmarks(cv2.flip(hopper, 1))
    assert mirrored.pose == pytest.approx(np.multiply(plain.pose, (1, -1, -1)), abs=2)
    assert facelab.detect(hopper)[0].pose is None and facelab.nose(hopper)[0].pose is None


def test_openness_is_height_over_width(hopper):
    [face] = facelab.landmarks(hopper)
    points = face.points.copy()
    points[36:42] = [(0, 0), (10, -4), (30, -4), (40, 0), (30, 6), (10, 6)]
    points[65:68] = points[63:60:-1]
    openness = facelab.Face(face.box, points=points, template=face.template).openness
    assert (openness.left_eye, openness.mouth) == (0.25, 0) and openness.right_eye > 0.15


def test_covered_points_expect_larger_errors(hopper):
    [clear], covered = facelab.landmarks(hopper), hopper.copy()
    covered[262:340, 170:360] = 90
    growth = facelab.landmarks(covered, boxes=clear)[0].errors / clear.errors
    assert growth[48:].mean() > 2 * growth[36:48].mean()


def test_pose_and_openness_reach_json_and_csv(command, hopper):
    [face] = facelab.landmarks(hopper)
    [entry] = json.loads(command("landmarks a.jpg --json").stdout)["faces"]
    [row] = csv.DictReader(io.StringIO(command("landmarks a.jpg").stdout))
    assert entry["pose"]["yaw"] == float(row["yaw"]) == round(face.pose.yaw, 1)
    assert entry["openness"]["mouth"] == float(row["mouth_open"]) == round(face.openness.mouth, 3)
    assert entry["errors"] == pytest.approx(face.errors, abs=0.01)
    assert [float(row[f"error_{n}"]) for n in range(68)] == entry["errors"]
    assert entry["visibility"] == pytest.approx(face.visibility, abs=0.01)
    assert [float(row[f"visibility_{n}"]) for n in range(68)] == entry["visibility"]


@pytest.mark.parametrize("model", ["accurate", "fast"])
def test_a_covered_mouth_is_hidden_and_drawn_red(astronaut, model):
    [clear], covered = facelab.landmarks(astronaut, model), astronaut.copy()
    covered[133:175, 185:265] = 90
    [face] = facelab.landmarks(covered, model, clear)
    assert not clear.hidden[27:].any()
    assert face.hidden[48:].all() and not face.hidden[36:48].any()
    x, y = (3 * face.points[57] + 1).round().astype(int)
    assert tuple(facelab.draw_faces(covered, face, 3 * 512)[y, x]) == MARK_COLOUR


def test_only_a_doubtful_point_gets_a_ring_of_its_expected_error(astronaut):
    [face], blank = facelab.landmarks(astronaut), np.zeros_like(astronaut)
    plain = facelab.draw_faces(blank, replace(face, errors=None))
    assert np.array_equal(facelab.draw_faces(blank, face), plain)
    errors = np.where(np.arange(68) == 8, 12, face.errors)
    ring = np.argwhere((facelab.draw_faces(blank, replace(face, errors=errors)) != plain).any(2))
    distances = np.linalg.norm(ring[:, ::-1] - face.points[8], axis=1)
    assert len(ring) > 60 and distances == pytest.approx(12, abs=2)
