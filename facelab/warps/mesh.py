"""The triangle mesh between two shapes. No triangle folds over, at either end or on the way."""

from dataclasses import dataclass

import numpy as np

from facelab.core.arrays import Floats, Indices, Size
from facelab.core.geometry import spread

BORDER_STEPS = 3  # Segments on each side of the border.
MOST_FLIP_ROUNDS, MOST_NUDGES = 12, 150
NUDGED_HEIGHT = 0.004  # What a nudge gives a triangle, as a share of the points' spread.


@dataclass(frozen=True)
class Mesh:
    vertices: Floats  # (2, N + border points, 2): each shape's points, then the border's
    triangles: Indices  # (T, 3), all of one orientation


def build_mesh(start: Floats, end: Floats, size: Size) -> Mesh:
    """The Delaunay mesh of the mean shape and a border that doesn't move, with its folds undone.

    A fold is undone by another choice of edges, or else by moving points a little, as where a
    turned nose crosses the cheek's outline. Points that still cross are left out.
    """
    while True:
        mesh = delaunay_mesh(start, end, size)
        triangles = _flipped(mesh.vertices, mesh.triangles)
        vertices = _nudged(mesh.vertices, triangles, len(start))
        folded = triangles[least_areas(vertices, triangles)[0] < 0]
        if len(folded) == 0:
            return Mesh(vertices, triangles)
        blame = np.bincount(folded.ravel(), minlength=vertices.shape[1])[: len(start)]
        worst = np.argsort(-blame, kind="stable")[: 1 + np.count_nonzero(blame) // 4]
        start, end = np.delete([start, end], worst, axis=1)


def delaunay_mesh(start: Floats, end: Floats, size: Size) -> Mesh:
    """The border lies on the canvas's edge, or further out where a point comes near that edge.

    So the triangles cover every pixel wherever the points are between the two shapes.
    """
    from scipy.spatial import Delaunay  # Slow to import, and only a morph needs it.

    every_point, clearance = np.vstack([start, end]), 0.03 * max(size)
    low = np.minimum(every_point.min(axis=0, initial=np.inf) - clearance, -0.5)
    furthest = every_point.max(axis=0, initial=0) + clearance
    high = np.maximum(furthest, np.subtract(size, 0.5))
    xs, ys = np.linspace(low, high, BORDER_STEPS + 1).T
    border = [(x, y) for x in xs for y in ys if x in xs[[0, -1]] or y in ys[[0, -1]]]
    vertices = np.array([np.vstack([shape, border]) for shape in (start, end)])
    # Of points that coincide, as on closed lips, Delaunay uses one.
    return Mesh(vertices, Delaunay(vertices.mean(axis=0)).simplices)


def least_areas(vertices: Floats, triangles: Indices) -> tuple[Floats, Floats]:
    """Each triangle's least signed area during the morph, and the amount at which it has it."""
    corners = (vertices @ (1, 1j))[:, triangles]  # (2, T, 3)
    (u, u_end), (v, v_end) = corners[..., 1] - corners[..., 0], corners[..., 2] - corners[..., 0]
    du, dv = u_end - u, v_end - v
    # The area is a parabola in the amount.
    a, b, c = (du.conj() * dv).imag, (u.conj() * dv + du.conj() * v).imag, (u.conj() * v).imag
    amount = np.where(a > 1e-9, np.clip(-b / np.maximum(2 * a, 1e-9), 0, 1), a + b < 0)
    return ((a * amount + b) * amount + c) / 2 + 1e-7, amount


def _flipped(vertices: Floats, triangles: Indices) -> Indices:
    """Swap the diagonal of a folded triangle and its neighbour, where that folds less."""
    triangles = triangles.copy()
    midway = np.broadcast_to(vertices.mean(axis=0), vertices.shape)
    for _ in range(MOST_FLIP_ROUNDS):
        areas = least_areas(vertices, triangles)[0]
        if areas.min() >= 0:
            break
        facing = {}  # For each directed edge: its triangle, and the corner across from it.
        for number, (a, b, c) in enumerate(triangles.tolist()):
            facing[a, b], facing[b, c], facing[c, a] = (number, c), (number, a), (number, b)
        pairs, swapped = [], []
        for number in np.flatnonzero(areas < 0).tolist():
            a, b, c = triangles[number].tolist()
            for p, q, own in ((a, b, c), (b, c, a), (c, a, b)):
                if (q, p) in facing and abs(p - q) > 1:  # Neighbours lie on an outline.
                    neighbour, far = facing[q, p]
                    pairs.append((number, neighbour))
                    swapped += [(p, far, own), (far, q, own)]
        if not pairs:
            break
        after, valid = (
            least_areas(shape, np.array(swapped))[0].reshape(-1, 2).min(axis=1)
            for shape in (vertices, midway)
        )
        better = np.flatnonzero((after > areas[np.array(pairs)].min(axis=1)) & (valid > 1e-3))
        if len(better) == 0:
            break
        changed: set[int] = set()
        for choice in better[np.argsort(-after[better])]:
            if changed.isdisjoint(pairs[choice]):
                changed.update(pairs[choice])
                triangles[list(pairs[choice])] = swapped[2 * choice : 2 * choice + 2]
    return triangles


def _nudged(vertices: Floats, triangles: Indices, movable: int) -> Floats:
    """Move the first `movable` points by the least that gives each folded triangle some area."""
    vertices = vertices.copy()
    height = NUDGED_HEIGHT * spread(vertices[0, : max(movable, 1)]) + 0.01
    for _ in range(MOST_NUDGES):
        areas, amounts = least_areas(vertices, triangles)
        if not (folded := areas < 0).any():
            break
        corners, ends = triangles[folded], np.array([1 - amounts[folded], amounts[folded]])
        worst = (ends[..., None, None] * vertices[:, corners]).sum(axis=0)  # (F, 3, 2)
        across = np.roll(worst, 1, axis=1) - np.roll(worst, -1, axis=1)
        gradient = across[..., ::-1] * (-0.5, 0.5) * (corners < movable)[..., None]
        wanted = height * np.linalg.norm(across, axis=2).max(axis=1) / 2 - areas[folded]
        step = wanted / np.maximum((gradient**2).sum(axis=(1, 2)) * (ends**2).sum(axis=0), 1e-9)
        sharers = np.bincount(corners.ravel())[corners, None]
        for shape, share in zip(vertices, ends, strict=True):
            np.add.at(shape, corners, (share * step)[:, None, None] * gradient / sharers)
    return vertices
