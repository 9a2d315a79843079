"""Time each feature through the API and the command, on small and large files."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from timing import median_seconds, sized_photos

import facelab
from facelab.ui.photos import ASTRONAUT


def morph_video(photo: Path) -> None:
    frames = facelab.morph([photo, ASTRONAUT], size=(1024, 1024))
    facelab.write_video(photo.with_name("out.mp4"), frames)


# Each feature as a function of a file, and as a command.
FEATURES: dict[str, tuple[Callable[[Path], object], str]] = {
    "read_image": (facelab.read_image, ""),
    "detect": (facelab.detect, "detect {}"),
    "landmarks": (facelab.landmarks, "landmarks {}"),
    "nose": (facelab.nose, ""),
    "align": (facelab.align, ""),
    "caricature": (facelab.caricature, "caricature {} -o out.jpg --force"),
    "transform": (facelab.transform, ""),
    "morph": (morph_video, "morph {} other.png -o out.mp4 --size 1024 --force"),
}


def run(folder: Path, words: str) -> tuple[float, float]:
    """A whole process's seconds, and its peak memory in MB."""
    command = [sys.executable, "-m", "facelab", *words.split()]
    # A child's peak starts at its parent's, so a small process stands between.
    measure = "import resource as r, subprocess as s, sys, time; t = time.perf_counter();"
    measure += "s.run(sys.argv[1:], check=True, stdout=s.DEVNULL, stderr=s.DEVNULL);"
    measure += "print(time.perf_counter() - t, r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    answer = subprocess.check_output([sys.executable, "-Sc", measure, *command], cwd=folder)
    seconds, memory = map(float, answer.split())
    return seconds, memory


def time_features(folder: Path) -> None:
    photos = sized_photos()
    files = [folder / f"{number}.jpg" for number in range(len(photos))]
    for file, photo in zip(files, photos.values(), strict=True):
        facelab.write_image(file, photo)
    facelab.write_image(folder / "other.png", ASTRONAUT)
    print(f"{'ms, from a JPEG':22}", *(f"{size:>10}" for size in photos))
    for name, (job, words) in FEATURES.items():
        times = [median_seconds(partial(job, file), 3) for file in files]
        print(f"{name:22}", *(f"{1000 * seconds:10.1f}" for seconds in times), flush=True)
        if words:
            times = [min(run(folder, words.format(f.name))[0] for _ in range(2)) for f in files]
            print(f"{'facelab ' + name:22}", *(f"{1000 * seconds:10.0f}" for seconds in times))


def time_long_jobs(folder: Path) -> None:
    portrait = sized_photos()["640×480"]
    for count in (100, 1000):
        (folder / f"{count}").mkdir()
        for number in range(count):
            os.link(folder / "1.jpg", folder / f"{count}/{number}.jpg")
        report(f"landmarks, {count} files", run(folder, f"landmarks {count} -o {count}.csv"))
    wide = cv2.resize(portrait[:360], (1280, 720))
    for count in (90, 900):
        frames = (np.roll(wide, round(60 * np.sin(n / 9)), axis=1) for n in range(count))
        facelab.write_video(folder / "clip.mp4", frames)
        for output in ("track.csv", "track.mp4"):
            times = run(folder, f"landmarks clip.mp4 -o {output} --force")
            report(f"landmarks, {count} frames of 720p to {output}", times)
    started = time.perf_counter()
    count = sum(1 for _ in facelab.track(folder / "clip.mp4"))
    print(f"facelab.track: {count / (time.perf_counter() - started):.0f} frames a second at 720p")


def report(label: str, measured: tuple[float, float]) -> None:
    print(f"{label:50}{measured[0]:7.1f} s{measured[1]:7.0f} MB", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        time_features(Path(scratch))
        time_long_jobs(Path(scratch))
