"""Accuracy and time beside dlib and MediaPipe, in one run, on the same photos and cores."""

import argparse
import pickle
import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from timing import median_seconds

import facelab
from facelab.core.arrays import Floats, Image
from facelab.training.data import datasets, labelled_faces
from facelab.training.evaluation import scoring
from facelab.training.evaluation.metrics import nme

# This MediaPipe has its models inside, and builds for Python up to 3.12.
PACKAGES, PEERS_PYTHON = ("dlib-bin", "mediapipe==0.10.14"), "python3.12"
FAILED_NME = 10


class Peers:
    def __init__(self, environment: Path, predictor: Path) -> None:
        python = str(environment / "bin" / "python")
        if not predictor.exists():
            sys.exit(f"{predictor} is missing: install Debian's libdlib-data")
        if not Path(python).exists():
            subprocess.run([PEERS_PYTHON, "-m", "venv", environment], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PACKAGES], check=True)
        command = [python, "-I", str(Path(__file__).with_name("peer_worker.py")), str(predictor)]
        self.worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __call__(self, job: str, image: Image, repeats: int = 0) -> Any:
        assert self.worker.stdin and self.worker.stdout
        pickle.dump((job, image.shape, image.tobytes(), repeats), self.worker.stdin)
        self.worker.stdin.flush()
        return pickle.load(self.worker.stdout)


@dataclass
class AnyDetector:
    """Boxes and scores from a function of the image and `min_face`, for the scoring code."""

    find: Callable[[Image, float | None], list[tuple[Any, float]]]

    def find_faces(self, image: Image, _: float, min_face: float | None = None) -> Any:
        found = self.find(image, min_face)
        return np.reshape([box for box, _ in found], (-1, 4)), np.array([s for _, s in found])


def compare_times(peers: Peers, data: Path) -> None:
    """On IMM's test people, whose photos are 640×480. Each photo is timed by all in turn."""
    ours: dict[str, tuple[Callable[[Image], object], str]] = {
        'landmarks, "fast", max_faces=1': (
            partial(facelab.landmarks, model="fast", max_faces=1),
            "MediaPipe one face",
        ),
        "landmarks, default settings": (facelab.landmarks, "dlib points"),
        "detect, default settings": (facelab.detect, "dlib from 40 px"),
    }
    for model in ("hog-svm", "hog-mlp"):
        for height in (80, 40):
            job = partial(facelab.detect, model=model, min_face=height)
            ours[f"{model}, faces from {height} px"] = job, f"dlib from {height} px"
    times: dict[str, list[float]] = {}
    for face in labelled_faces.faces_imm(data / "imm", "test")[::2]:
        image = facelab.read_image(face.path)
        for name, (own, _) in ours.items():
            times.setdefault(name, []).append(median_seconds(partial(own, image), 5))
        for name in {peer for _, peer in ours.values()}:
            times.setdefault(name, []).append(peers(name, image, 5))
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    rows = [(name, medians[name], peer, medians[peer]) for name, (_, peer) in ours.items()]
    for name, mine, peer, theirs in rows:
        print(
            f"{name:34}{1e3 * mine:6.1f} ms   {peer:22}{1e3 * theirs:6.1f} ms{theirs / mine:6.1f}×"
        )


def compare_detectors(peers: Peers, data: Path) -> None:
    def own(image: Image, min_face: float | None) -> list[tuple[Any, float]]:
        faces = facelab.detect(image, threshold=scoring.AP_THRESHOLD, min_face=min_face)
        return [(face.box, face.score) for face in faces]

    wider, cmu = datasets.wider(data / "wider", "test"), datasets.cmu_mit(data / "sliding_window")
    detectors: dict[str, Any] = {
        "facelab": AnyDetector(own),
        "dlib": AnyDetector(lambda image, _: peers("dlib boxes", image)),
        "MediaPipe": AnyDetector(lambda image, _: peers("MediaPipe boxes", image)),
    }
    for name, detector in detectors.items():
        first, second = scoring.on_wider(detector, wider), scoring.on_cmu_mit(detector, cmu)
        print(f"{name:20}AP on WIDER {scoring.ap(first):.3f}, on CMU+MIT {scoring.ap(second):.3f}")


def mesh_vertices(peers: Peers, data: Path) -> Floats:
    """For each of the 68 points, the vertex of MediaPipe's mesh nearest it on training faces."""
    distances = []
    for face in labelled_faces.faces_300w(data / "300w", "train")[::10]:
        for mesh in peers("MediaPipe points", facelab.read_image(face.path))[:1]:
            gaps = np.linalg.norm(face.points[:, None] - np.array(mesh), axis=-1)
            distances.append(gaps / np.ptp(face.points[:, 0]))
    return np.median(distances, axis=0).argmin(axis=1)


def compare_points(peers: Peers, data: Path) -> None:
    vertices = mesh_vertices(peers, data)
    models: dict[str, Callable[[Image], list[Any]]] = {
        "accurate": lambda image: [face.points for face in facelab.landmarks(image, "accurate")],
        "fast": lambda image: [face.points for face in facelab.landmarks(image, "fast")],
        "dlib": partial(peers, "dlib points, enlarged"),
        "MediaPipe": lambda image: [
            np.array(m)[vertices] for m in peers("MediaPipe points", image)
        ],
    }
    for subset in ("common", "challenging"):
        errors: dict[str, list[float]] = {name: [] for name in models}
        for face in labelled_faces.faces_300w(data / "300w", subset):
            image = facelab.read_image(face.path)
            for name, place in models.items():
                found = (nme(np.array(points, float), face.points) for points in place(image))
                errors[name].append(min(found, default=np.inf))
        for name, values in errors.items():
            error = np.array(values)
            # Points that far off are on another face, so this one counts as missed.
            mean, failed = error[error < 50].mean(), 100 * (error > FAILED_NME).mean()
            print(f"{name:20}300-W {subset:12} NME {mean:.2f}, missed or over 10: {failed:.1f}%")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder of the data sets")
    add("--environment", type=Path, default=Path(".peers"), help="made if it is missing")
    add(
        "--predictor",
        type=Path,
        default=Path("/usr/share/dlib/shape_predictor_68_face_landmarks.dat"),
    )
    add("--times-only", action="store_true")
    arguments = parser.parse_args()
    worker = Peers(arguments.environment, arguments.predictor)
    print(f"Everything may use the same {cv2.getNumThreads()} cores.")
    compare_times(worker, arguments.data)
    if not arguments.times_only:
        compare_detectors(worker, arguments.data)
        compare_points(worker, arguments.data)
