"""Jitter on a still face, and lag on a moving one, under sensor noise."""

import argparse
from pathlib import Path

import cv2
import numpy as np

import facelab
from facelab.core.arrays import Floats, Image, size_of
from facelab.core.geometry import shrunk

FRAMES, STILL = 40, 10
SEED = 0


def filmed(photo: Image, path: Floats, sigma: float) -> list[Image]:
    rng, frames = np.random.default_rng(SEED), []
    for x in path:
        shift = np.array([[1, 0, x], [0, 1, 0]], np.float64)
        moved = cv2.warpAffine(photo, shift, size_of(photo), borderMode=cv2.BORDER_REPLICATE)
        grain = sigma * rng.standard_normal(photo.shape, np.float32)
        frames.append((moved + grain).clip(0, 255).astype(np.uint8))
    return frames


def tracked(frames: list[Image]) -> Floats:
    return np.array([faces[0].points for faces in facelab.track(frames, max_faces=1)])


def steadiness(photo: Image, sigma: float) -> tuple[float, float]:
    """How many times smaller the steps between frames get, and the spread about the mean."""
    frames = filmed(photo, np.zeros(FRAMES), sigma)
    alone = np.array([facelab.landmarks(f, "fast", max_faces=1)[0].points for f in frames])
    both = np.array([alone, tracked(frames)])
    steps = np.linalg.norm(np.diff(both, axis=1), axis=-1).mean(axis=(1, 2))
    spreads = both.std(axis=1).mean(axis=(1, 2))
    return steps[0] / steps[1], spreads[0] / spreads[1]


def lag(photo: Image, speed: float) -> float:
    """In frames, on a face that starts to move."""
    path = speed * np.maximum(np.arange(2 * STILL + 1) - STILL, 0)
    x = tracked(filmed(photo, path, 5))[..., 0].mean(axis=1)
    return float((path - (x - x[STILL]))[STILL + 1 :].mean() / speed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the data sets")
    files = sorted(parser.parse_args().data.glob("photos/portrait*"))
    photos = [shrunk(facelab.read_image(file), 640) for file in files]
    for noise in (3, 10):
        ratios = np.array([steadiness(photo, noise) for photo in photos])
        for name, values in zip(("steps", "spread"), ratios.T, strict=True):
            print(
                f"noise {noise}: {name} {np.median(values):.1f}× lower, worst {values.min():.1f}×"
            )
    for pace in (0.5, 2, 10):
        lags = np.abs([lag(photo, pace) for photo in photos])
        print(f"{pace} px a frame: lag {np.median(lags):.2f} frames, at most {lags.max():.2f}")
