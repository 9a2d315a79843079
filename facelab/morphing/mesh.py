"""The triangle mesh that serves every frame of a morph."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facelab.arrays import Floats, Indices, Size

BORDER_STEPS = 3  # Segments on each side of the border.


@dataclass(frozen=True)
class Mesh:
    vertices: Floats  # (photos, N + border points, 2): each photo's points, then the border's
    triangles: Indices  # (T, 3)


def build_mesh(shapes: Sequence[Floats], size: Size) -> Mesh:
    """The Delaunay mesh of the mean shape and a border that doesn't move.

    The border lies on the canvas's edge, or further out where a point comes near or crosses that
    edge. So the triangles cover every pixel wherever the points are between two shapes.
    """
    from scipy.spatial import Delaunay  # Slow to import, and only a morph needs it.

    every_point, clearance = np.concatenate(shapes), 0.03 * max(size)
    low = np.minimum(every_point.min(axis=0) - clearance, -0.5)
    high = np.maximum(every_point.max(axis=0) + clearance, np.subtract(size, 0.5))
    xs, ys = np.linspace(low, high, BORDER_STEPS + 1).T
    border = [(x, y) for x in xs for y in ys if x in xs[[0, -1]] or y in ys[[0, -1]]]
    vertices = np.array([np.vstack([shape, border]) for shape in shapes])
    # Of points that coincide, as on closed lips, Delaunay uses one.
    return Mesh(vertices, Delaunay(vertices.mean(axis=0)).simplices)
