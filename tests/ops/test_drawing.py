import cv2
import numpy as np
import pytest

import facelab


@pytest.mark.parametrize("side", [200, 6000])
@pytest.mark.parametrize("with_points", [False, True])
def test_an_overlay_shows_on_a_screen_and_hides_little(hopper, side, with_points):
    [face], scale = facelab.landmarks(hopper), side / 600
    scaled = facelab.Face(
        np.array(face.box) * scale, 0.9, face.points * scale if with_points else None
    )
    grey = np.full((side, side, 3), 128, np.uint8)
    overlay = facelab.draw_faces(grey, [scaled])
    assert overlay.shape == grey.shape and (grey == 128).all()
    on_screen = cv2.resize(overlay, (600, 600), interpolation=cv2.INTER_AREA)
    inked = np.abs(on_screen.astype(int) - 128).max(axis=2) > 60
    left, top, right, bottom = np.round(face.box).astype(int)
    assert inked[bottom - 3 : bottom + 4, left:right].any(axis=0).all()
    assert inked[top:bottom, left:right].mean() < 0.3
    if with_points:
        assert all(
            inked[y - 1 : y + 2, x - 1 : x + 2].any() for x, y in face.points.round().astype(int)
        )


def test_one_photos_mesh_joins_its_points():
    points = np.array([[60, 60], [140, 60], [100, 130]])
    drawn = facelab.mesh(np.zeros((200, 200, 3), np.uint8), points=points)
    for x, y in (points + np.roll(points, 1, axis=0)) // 2:
        assert drawn[y, x, 1] > 100
    assert not drawn[75:95, 90:110].any()
