import cv2
import numpy as np
import pytest

from facelab.core.geometry import crop, similarity
from facelab.core.template import IBUG68
from facelab.training.data import augment, drawings, labelled_faces
from facelab.training.recipes import detector


def random_matrix(rng):
    turn = similarity((0, 0), (100, 100), rng.uniform(0.4, 1.2), rng.uniform(-0.8, 0.8))
    return turn @ augment.random_distortion(rng, 0.1, 0.1) @ similarity((100, 100), (0, 0))


@pytest.mark.parametrize("seed", range(8))
def test_points_move_with_their_pixels(seed):
    rng = np.random.default_rng(seed)
    image, points = np.zeros((200, 200, 3), np.uint8), rng.uniform(60, 140, (68, 2)).round()
    cv2.circle(image, points[36].astype(int), 6, (255, 0, 0), -1)
    matrix = random_matrix(rng)
    picture, moved = (
        crop(image, matrix, (200, 200)),
        augment.move_points(matrix, points, IBUG68.twins),
    )
    dot = np.argwhere(picture[..., 0] > 128).mean(axis=0)[::-1]
    assert dot == pytest.approx(moved[45 if np.linalg.det(matrix) < 0 else 36], abs=0.4)


@pytest.mark.parametrize("seed", range(8))
def test_boxes_move_with_their_pixels(seed):
    image = np.zeros((200, 200, 3), np.uint8)
    cv2.ellipse(image, (110, 90), (20, 30), 0, 0, 360, (255, 0, 0), -1)
    matrix = random_matrix(np.random.default_rng(seed))
    y, x = np.nonzero(crop(image, matrix, (200, 200))[..., 0] > 128)
    [box] = augment.move_boxes(matrix, np.array([[90.0, 60, 131, 121]]))
    assert box == pytest.approx([x.min(), y.min(), x.max() + 1, y.max() + 1], abs=1.2)


def test_the_mirror_table_fits_the_mean_labelled_face(data):
    shapes = np.array([face.points for face in labelled_faces.faces_300w(data / "300w", "train")])
    shapes -= shapes.mean(axis=1, keepdims=True)
    mean = (shapes / shapes.std(axis=(1, 2), keepdims=True)).mean(axis=0)
    nearest = np.linalg.norm(mean[:, None] * (-1, 1) - mean, axis=2).argmin(axis=1)
    assert nearest.tolist() == IBUG68.twins.tolist() == augment.mirror_table(mean / 4).tolist()


def test_a_drawn_faces_box_holds_its_ink():
    rng = np.random.default_rng(0)
    for page, boxes in (drawings.page(rng) for _ in range(10)):
        for left, top, right, bottom in boxes.round().astype(int):
            middle = page[top + 10 : bottom - 10, left + 10 : right - 10]
            assert middle.min() < 0.8 * middle.max()


def test_cell_targets_lead_back_to_their_box():
    boxes = np.array([[50.0, 60, 63, 76], [120, 100, 200, 200], [10, 150, 40, 190]])
    target, face_weight, background = detector.cell_targets(boxes, np.array([1, 0.5, 0]))
    decoded = set()
    for row, column in np.argwhere(face_weight):
        centre = (np.array([column, row]) + 0.5 + target[row, column, :2]) * 8
        half = target[row, column, 2:4] * 4
        decoded.add(tuple(np.r_[centre - half, centre + half, target[row, column, 4]].round(2)))
    assert decoded == {(*boxes[0], 1), (*boxes[1], 0.5)}
    assert background[170 // 8, 25 // 8] == 0 and background[0, 0] == 1
