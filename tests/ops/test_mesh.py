"""No triangle folds over, and the points stay where they were put."""

import numpy as np
import pytest

import facelab
from facelab.core.boxes import bounding
from facelab.core.geometry import apply, fit_similarity, spread
from facelab.training.data import labelled_faces
from facelab.warps.mesh import build_mesh, delaunay_mesh


def areas(mesh, amount):
    start, end = mesh.vertices
    corners = ((1 - amount) * start + amount * end)[mesh.triangles]
    return np.linalg.det(corners[:, 1:] - corners[:, :1]) / 2


def folds(mesh):
    return sum(np.count_nonzero(areas(mesh, amount) < -1e-6) for amount in np.linspace(0, 1, 21))


@pytest.mark.parametrize("seed", range(20))
def test_any_points_give_a_mesh_that_tiles_the_canvas(seed):
    rng = np.random.default_rng(seed)
    start = rng.uniform(20, 280, (rng.integers(1, 60), 2))
    end = (start + rng.normal(0, (2, 20, 200)[seed % 3], start.shape)).clip(20, 280)
    mesh = build_mesh(start, end, (300, 300))
    assert folds(mesh) == 0
    assert areas(mesh, 0.3).sum() == pytest.approx(300 * 300)


def test_a_half_turn_cannot_fold_on_the_way():
    start = np.array([[100.0, 100], [200, 110], [150, 200]])
    assert folds(build_mesh(start, 300 - start, (300, 300))) == 0


def test_turned_and_tilted_heads(data):
    faces = labelled_faces.faces_300w(data / "300w", "challenging")[:40]
    shapes = [
        facelab.landmarks(f.path, boxes=bounding(f.points), head=True)[0].points for f in faces
    ]
    shapes = [(shape - shape[:68].mean(0)) * 100 / spread(shape[:68]) + 500 for shape in shapes]
    before, moves = 0, []
    for first, second in zip(shapes[::2], shapes[1::2], strict=True):
        second = apply(fit_similarity(second[:68], first[:68]), second)
        mesh = build_mesh(first, second, (1000, 1000))
        assert folds(mesh) == 0
        before += folds(delaunay_mesh(first, second, (1000, 1000))) > 0
        for shape, vertices in zip((first, second), mesh.vertices, strict=True):
            moves.append(np.linalg.norm(shape[:, None] - vertices, axis=2).min(axis=1).mean())
    assert before > 10 and np.mean(moves) < 0.5
