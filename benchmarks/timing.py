"""Timing a job, and the inputs and the server that the benchmarks share."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import cv2
import numpy as np

import facelab
from facelab.core.arrays import Image
from facelab.ui.photos import HOPPER


def median_seconds(job: Callable[[], object], repeats: int) -> float:
    """After one run to warm up."""
    job()
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        job()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def report(label: str, job: Callable[[], object], repeats: int) -> float:
    median = median_seconds(job, repeats)
    print(f"{label:58}{1000 * median:9.1f} ms", flush=True)
    return median


def sized_photos() -> dict[str, Image]:
    portrait = facelab.read_image(HOPPER)[:384]
    return {
        "200×150": cv2.resize(portrait, (200, 150), interpolation=cv2.INTER_AREA),
        "640×480": cv2.resize(portrait, (640, 480)),
        "100 faces": np.tile(portrait[::4, ::4], (10, 10, 1)),
        "12 MP": cv2.resize(portrait, (4000, 3000)),
        "48 MP": cv2.resize(portrait, (8000, 6000)),
    }


@contextmanager
def server() -> Iterator[tuple[str, int]]:
    """The app's address, and its process's id."""
    command = [sys.executable, "-um", "facelab", "serve"]
    local = os.environ | {"GRADIO_SERVER_NAME": "127.0.0.1", "GRADIO_SHARE": "false"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=local) as process:
        try:
            yield (
                next(s for s in process.stdout or () if "Running on" in s).split()[-1],
                process.pid,
            )
        finally:
            process.terminate()
            process.communicate()
