"""Count folded triangles in morphs between random pairs of 300-W's test faces."""

import argparse
from pathlib import Path

import numpy as np

import facelab
from facelab.core.geometry import apply, fit_similarity
from facelab.training.data import labelled_faces
from facelab.warps.mesh import Mesh, build_mesh, delaunay_mesh

PAIRS = 1000
FACE_WIDTH, CANVAS = 400, (1024, 1024)


def folds(mesh: Mesh) -> int:
    """The triangles that are inside out in any of 45 frames."""
    frames = np.linspace(mesh.vertices[0], mesh.vertices[1], 45)[:, mesh.triangles]
    edges = frames[..., 1:, :] - frames[..., :1, :]
    folded = np.linalg.det(edges) < -1e-6
    return int(folded.any(axis=0).sum())


def count(root: Path, subset: str) -> None:
    faces = labelled_faces.faces_300w(root, subset)
    found = [facelab.landmarks(face.path, max_faces=1, head=True) for face in faces]
    shapes = np.array([each[0].points for each in found if each])
    shapes -= shapes[:, :68].mean(axis=1, keepdims=True)
    shapes = shapes * FACE_WIDTH / np.ptp(shapes[:, :68], axis=1).max(axis=1)[:, None, None] + 512
    rng = np.random.default_rng(0)
    for aligned in (True, False):
        plain, ours, moves = [], [], []
        for _ in range(PAIRS):
            first, second = rng.choice(shapes, 2, replace=False)
            if aligned:
                second = apply(fit_similarity(second[:68], first[:68]), second)
            mesh = build_mesh(first, second, CANVAS)
            plain.append(folds(delaunay_mesh(first, second, CANVAS)))
            ours.append(folds(mesh))
            gaps = np.array([first, second])[:, :, None] - mesh.vertices[:, None]
            moves.append(np.linalg.norm(gaps, axis=-1).min(axis=-1))
        print(
            f"{subset}, {'aligned' if aligned else 'with their own tilts'}: "
            f"plain Delaunay {sum(plain)} folds in {np.count_nonzero(plain)} of {PAIRS} pairs; "
            f"facelab {sum(ours)}, moving points by {np.mean(moves):.2f} px on average and "
            f"{np.median(np.max(moves, axis=(1, 2))):.1f} px at most in the median pair"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faces_300w", type=Path, help="the 300-W folder")
    folder = parser.parse_args().faces_300w
    for name in ("common", "challenging"):
        count(folder, name)
