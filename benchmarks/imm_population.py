"""Check the known findings on IMM, and measure the time and memory of building and averaging."""

import argparse
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import facelab
from facelab.training.data.datasets import images_in

RAISED_HANDS = "35-6f.jpg"


def findings(folder: Path) -> None:
    imm = facelab.Population.build(folder, "files")
    raw = imm.pcas["raw"]
    mean = raw.mean.reshape(-1, 2)[:-4]
    motions = {"left-right": np.tile((1, 0), len(mean)), "up-down": np.tile((0, 1), len(mean))}
    motions["size"] = (mean - mean.mean(axis=0)).ravel()
    for number, mode in enumerate(raw.components[:5, :-8], 1):
        fits = (f"{name} {abs(mode @ m) / np.linalg.norm(m):.2f}" for name, m in motions.items())
        print(f"raw mode {number}, {raw.shares[number - 1]:.1%}: cosine with {', '.join(fits)}")
    side_lit = np.array([name.partition("-")[2].startswith("5") for name in imm.names])
    classic = imm.pcas["classic"]
    for number, scores in enumerate(classic.scores.T[:3]):
        lighting = abs(np.corrcoef(scores, side_lit)[0, 1])
        print(
            f"{imm.describe_drivers('classic', number)}; {classic.shares[number]:.1%} of the "
            f"variance; correlation with the side-lit pose {lighting:.2f}"
        )
    hands = classic.scores[imm.names.index(RAISED_HANDS), :60]
    strong = (f"{n + 1} ({hands[n]:+.1f} SD)" for n in np.flatnonzero(np.abs(hands) > 2.5))
    print(f"{RAISED_HANDS} stands out in eigenfaces {', '.join(strong)}")


def decode(photos: list[Path]) -> None:
    for photo in photos:
        facelab.read_image(photo)


def measured(job: Callable[[], object]) -> str:
    started = time.perf_counter()
    job()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{time.perf_counter() - started:6.2f} s {megabytes:6.0f} MB"


def costs(folder: Path) -> None:
    photos = images_in(folder, ".")
    jobs: dict[str, Callable[[], object]] = {"decode 240": partial(decode, photos)}
    for label, points in (("its own points", "files"), ("predicted points", None)):
        jobs[f"build, {label}"] = partial(facelab.Population.build, photos, points)
        for copies in (1, 10):
            jobs[f"average {240 * copies}, {label}"] = partial(
                facelab.average, photos * copies, None, points
            )
    for label, job in jobs.items():
        with ProcessPoolExecutor(
            1, get_context("spawn")
        ) as fresh:  # So that each has its own peak.
            print(f"{label:36}{fresh.submit(measured, job).result()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("imm", type=Path, help="the IMM folder")
    imm_folder = parser.parse_args().imm
    costs(imm_folder)
    findings(imm_folder)
