"""A morph frame beside the usual OpenCV recipe, on the same mesh."""

import statistics
from functools import partial
from itertools import product

import cv2
import numpy as np
from timing import median_seconds

import facelab
from facelab.core.arrays import Floats, Image
from facelab.ui.photos import ASTRONAUT, HOPPER
from facelab.warps.mesh import Mesh, build_mesh

FRAMES = 43


def per_triangle_frame(photos: list[Image], mesh: Mesh, amount: float) -> Image:
    """The usual recipe: for each triangle, a `warpAffine` of each photo, a blend and a mask."""
    result = np.zeros_like(photos[0])
    between = (1 - amount) * mesh.vertices[0] + amount * mesh.vertices[1]
    last = np.array(result.shape[1::-1]) - 1
    for triangle in mesh.triangles:
        target = between[triangle].clip(0, last).astype(np.float32)
        x, y, width, height = cv2.boundingRect(target)
        target -= (x, y)
        patches = []
        for photo, vertices in zip(photos, mesh.vertices, strict=True):
            matrix = cv2.getAffineTransform(vertices[triangle].astype(np.float32), target)
            patches.append(cv2.warpAffine(photo, matrix, (width, height)).astype(np.float32))
        mask = np.zeros((height, width, 3), np.float32)
        cv2.fillConvexPoly(mask, target.astype(np.int32), (1, 1, 1), cv2.LINE_AA)
        blend = (1 - amount) * patches[0] + amount * patches[1]
        region = result[y : y + height, x : x + width]
        region[:] = region * (1 - mask) + blend * mask
    return result


def points_of(photo: Image) -> Floats:
    return np.asarray(facelab.landmarks(photo)[0].points)


def frame_times(side: int, style: str) -> tuple[float, float]:
    """Seconds a frame of a sequence, for ours and for the recipe, timed in turns."""
    photos = list(facelab.morph([ASTRONAUT, HOPPER], 2, (side, side)))
    shapes = [points_of(photo) for photo in photos]
    mesh = build_mesh(shapes[0], shapes[1], (side, side))
    morph = facelab.Morph(photos, points=shapes, align=False, style=style)

    def ours() -> None:
        for _ in morph.frames(FRAMES + 2):  # The two ends are copies, and don't count.
            pass

    usual = partial(per_triangle_frame, photos, mesh, 0.5)
    rounds = [(median_seconds(ours, 1) / FRAMES, median_seconds(usual, 3)) for _ in range(3)]
    mine, theirs = map(statistics.median, zip(*rounds, strict=True))
    return mine, theirs


def first_frame_seconds(side: int) -> float:
    """From two decoded photos to a midway face, with the models loaded."""
    photos = [facelab.read_image(photo) for photo in (ASTRONAUT, HOPPER)]
    return median_seconds(lambda: facelab.Morph(photos, (side, side)).midway(), 5)


def report() -> None:
    for side, style in product((1024, 3240), ("layered", "classic")):
        mine, theirs = frame_times(side, style)
        times = f"{1e3 * mine:6.1f} ms   per-triangle recipe {1e3 * theirs:6.1f} ms"
        print(f"{style} morph frame, {side}×{side}  {times}{theirs / mine:6.1f}×")
    print(f"first frame, 1024×1024  {first_frame_seconds(1024):.2f} s")


if __name__ == "__main__":
    report()
