"""Time the main jobs, and a morph frame beside the usual OpenCV recipe. Use an idle machine."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from timing import report

import facelab
from facelab.arrays import Floats, Image
from facelab.morphing.mesh import Mesh, build_mesh
from facelab.morphing.warp import Transition
from facelab.ui.photos import ASTRONAUT, HOPPER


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


def time_morph_frames() -> None:
    for side in (1024, 3240):
        photos = list(facelab.morph([ASTRONAUT, HOPPER], 2, (side, side)))
        mesh = build_mesh(points_of(photos[0]), points_of(photos[1]), (side, side))
        frame = partial(Transition(photos[0], photos[1], mesh).frame, 0.5, 0.5)
        ours = report(f"morph frame, {side}×{side}", frame, 40)
        usual = report("  per-triangle recipe", partial(per_triangle_frame, photos, mesh, 0.5), 9)
        print(f"  {usual / ours:.1f} times as fast")


def time_photos() -> None:
    portrait = facelab.read_image(HOPPER)[:384]
    photos = {
        "200×150": cv2.resize(portrait, (200, 150), interpolation=cv2.INTER_AREA),
        "640×480": cv2.resize(portrait, (640, 480)),
        "12 megapixels": cv2.resize(portrait, (4000, 3000)),
        "48 megapixels": cv2.resize(portrait, (8000, 6000)),
        "100 faces, 1280×960": np.tile(portrait[::4, ::4], (10, 10, 1)),
    }
    for label, photo in photos.items():
        for job in (facelab.detect, facelab.landmarks):
            report(f"{job.__name__}, {label}", partial(job, photo), 15)


def time_commands() -> None:
    with tempfile.TemporaryDirectory() as folder:
        commands = {
            "facelab landmarks, 512×600": ["landmarks", HOPPER, "--json"],
            "facelab morph, 45 frames at 1024×1024": [
                *("morph", ASTRONAUT, HOPPER, "--size", "1024x1024"),
                *("--force", "-o", str(Path(folder, "morph.mp4"))),
            ],
        }
        for label, words in commands.items():
            command = [sys.executable, "-m", "facelab", *words]
            run = partial(subprocess.run, command, check=True, capture_output=True)
            report(f"{label}, whole process", run, 5)


if __name__ == "__main__":
    time_morph_frames()
    time_photos()
    time_commands()
