"""A smooth warp, kept on the halfway shape (Liao et al., 2014).

A place p of the halfway shape lies at p - v(p) at the start, and at p + v(p) at the end. The field
v is a thin-plate spline through the points (Bookstein, 1989), sampled on a grid of cells.
"""

import cv2
import numpy as np

from facelab.core.arrays import Floats, Size
from facelab.core.geometry import apply, resizing, scaled_size
from facelab.warps.warp import Warp

EDGE_PINS = 7  # On each side of the canvas.
LEAST_AREA = 0.06  # What a warp may leave of any patch's area.
MOST_RELAXATIONS, INVERSION_STEPS = 40, 6


class SmoothWarp(Warp):
    """It has no creases, and doesn't fold. `cell` is the grid's spacing in pixels."""

    def __init__(self, start: Floats, end: Floats, size: Size, cell: float = 4) -> None:
        super().__init__(start, end, size)
        self.cells = scaled_size(np.maximum(size, 2 * cell), 1 / cell)
        self.to_cells = resizing(size, self.cells)
        self.grid = np.dstack(np.meshgrid(*(np.arange(n, dtype=np.float32) for n in self.cells)))
        first, last = apply(self.to_cells, start), apply(self.to_cells, end)
        self.halfway = (first + last) / 2  # The points, in cells.
        self.field = _unfolded(_spline(self.halfway, (last - first) / 2, self.cells))  # (h, w, 2)

    def refine(self, step: Floats, reach: float) -> None:
        """Add to the field, less Gaussians of `reach` cells that keep the points where they are."""
        step = step * np.minimum(np.minimum(self.grid, self.grid[-1, -1] - self.grid) / reach, 1)
        points = self.halfway
        across, down = (
            np.exp(-0.5 * ((np.arange(count)[:, None] - points[:, axis]) / reach) ** 2)
            for axis, count in enumerate(self.cells)
        )
        kernel = np.exp(-0.5 * ((points[:, None] - points) ** 2).sum(axis=2) / reach**2)
        moved = on_grid(step, points[None].astype(np.float32))[0]
        weights = np.linalg.solve(kernel + 1e-3 * np.eye(len(points)), moved)
        pinned = step - np.dstack([(down * own) @ across.T for own in weights.T])
        self.field = _unfolded(self.field + pinned.astype(np.float32))

    def at_halfway(self, cells: Floats, side: int) -> Floats:
        """A picture of the start (0) or the end (1), on the grid, in the halfway shape."""
        return on_grid(cells, self.grid + (2 * side - 1) * self.field)

    def halfway_places(self, amount: float) -> Floats:
        """Where each cell of the shape at `amount` lies in the halfway shape."""
        places, share = self.grid, 2 * amount - 1
        for step in range(INVERSION_STEPS if share else 0):
            wanted = cv2.scaleAdd(on_grid(self.field, places), -share, self.grid)
            # Full steps would overshoot where the warp stretches much.
            places = cv2.addWeighted(wanted, 0.8, places, 0.2, 0) if step else wanted
        return places

    def travel(self, halfway_places: Floats) -> Floats:
        """For each cell: the way in pixels from its place at the start to that at the end."""
        pixels = 2 / self.to_cells.diagonal()[:2]
        return cv2.transform(on_grid(self.field, halfway_places), np.diag(pixels))

    def places(self, amount: float) -> tuple[Floats, Floats]:
        travel = cv2.resize(self.travel(self.halfway_places(amount)), self.size).transpose(2, 0, 1)
        own = np.indices(self.size[::-1], np.float32)[::-1]
        return own - np.float32(amount) * travel, own + np.float32(1 - amount) * travel

    def moved_points(self, points: Floats) -> Floats:
        places = apply(self.to_cells, points)[None].astype(np.float32)
        return points + on_grid(self.travel(self.halfway_places(0)), places)[0]


def on_grid(values: Floats, places: Floats) -> Floats:
    """Beyond the edge comes a mirror image, which leaves no streaks."""
    return cv2.remap(values, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)  # type: ignore[call-overload]


def _spline(points: Floats, values: Floats, cells: Size) -> Floats:
    """Pixels may slide along the canvas's edge, but don't cross it, so no photo runs out."""
    if not values.any():
        return np.zeros((*cells[::-1], 2), np.float32)
    unit, last = max(cells), np.subtract(cells, 1)
    pins = []
    for axis in range(2):
        along = np.linspace(0, last[1 - axis], EDGE_PINS)
        own = np.array([(edge, place) for edge in (0, last[axis]) for place in along])[
            :, :: 1 - 2 * axis
        ]
        # A pin beside a point that moves would tear the picture.
        room = np.linalg.norm(own[:, None] - points, axis=2) - 3 * np.abs(values[:, axis])
        pins.append(own[room.min(axis=1) > 2])
    centres = np.vstack([points, *pins]) / unit
    weights = np.zeros((len(centres) + 3, 2))
    for axis, start in enumerate((len(points), len(points) + len(pins[0]))):
        used = np.r_[: len(points), start : start + len(pins[axis])]
        basis = _basis(centres[used], centres[used])
        system = np.vstack([basis, np.c_[basis[:, -3:].T, np.zeros((3, 3))]])
        # The slight slack lets points that coincide share a compromise.
        system += 1e-7 * np.eye(len(system))
        wanted = np.r_[values[:, axis], np.zeros(len(system) - len(points))]
        weights[np.r_[used, -3:0], axis] = np.linalg.solve(system, wanted)

    # All rows share their distances across, and float32 makes the logarithms quick.
    xs, ys = (np.arange(n) / unit for n in cells)
    across = ((xs[:, None] - centres[:, 0]) ** 2 + 1e-12).astype(np.float32)
    down, radial = (
        ((ys[:, None] - centres[:, 1]) ** 2).astype(np.float32),
        weights[:-3].astype(np.float32),
    )
    rows = [(square * np.log(square)) @ radial for square in (across + row for row in down)]
    affine = xs[:, None] * weights[-3] + ys[:, None, None] * weights[-2] + weights[-1]
    return (np.array(rows) + affine).astype(np.float32)


def _basis(points: Floats, centres: Floats) -> Floats:
    square = ((points[:, None] - centres) ** 2).sum(axis=2) + 1e-12
    return np.c_[square * np.log(square), points, np.ones(len(points))]


def least_area(field: Floats) -> Floats:
    """The least share of each cell's area that remains, at the start or at the end."""
    (ux, vx), (uy, vy) = (
        cv2.split(cv2.Sobel(field, -1, *order, ksize=1, scale=0.5, borderType=cv2.BORDER_REPLICATE))
        for order in ((1, 0), (0, 1))
    )
    trace = np.abs(ux + vy)
    # Two negative stretches would also give a positive area.
    return np.minimum(1 - trace + ux * vy - uy * vx, 2 - trace)


def _unfolded(field: Floats) -> Floats:
    """Smooth the field wherever it would fold, ever more widely, until it doesn't."""
    for relaxation in range(MOST_RELAXATIONS):
        if not (folded := least_area(field) < LEAST_AREA).any():
            return field
        reach = 3 + 2 * (relaxation // 2)
        near = cv2.blur(cv2.dilate(folded.astype(np.float32), np.ones((reach,) * 2)), (reach,) * 2)
        field = field + near[..., None] * (cv2.blur(field, (reach,) * 2) - field)
    while (least_area(field) < LEAST_AREA).any():
        field = 0.9 * field
    return field
