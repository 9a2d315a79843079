"""Finding faces."""

from functools import partial
from pathlib import Path

from facelab.core import options
from facelab.core.arrays import Image
from facelab.core.errors import InputError
from facelab.core.face import Face, largest_first
from facelab.io.images import ImageLike, read_image
from facelab.models import checkpoint
from facelab.models.detection import cnn, sliding_window, turns
from facelab.models.detection.search import DEFAULT_THRESHOLD, Detector

# Each model's checkpoint.
MODELS = {
    "cnn": f"{cnn.CHECKPOINT}.onnx",
    "hog-svm": "detector-hog-svm.npz",
    "hog-mlp": "detector-hog-mlp.npz",
}
LEAST_MIN_FACE = 8


def detect(
    image: ImageLike,
    model: str = "cnn",
    threshold: float | None = None,
    min_face: float | None = None,
    turned: bool | None = None,
) -> list[Face]:
    """The faces in a photo, largest first.

    `threshold` is the least score to report, from 0 to 1. `min_face` is the height in pixels of
    the smallest face to look for. By default that is 16 for "cnn" and 32 for the HOG
    detectors, and more in photos over 4 megapixels. `turned` also looks for faces that lie
    sideways or upside down; by default "cnn" does that where it finds no upright face.
    """
    detector = load_detector(model)
    if threshold is None:
        threshold = DEFAULT_THRESHOLD
    threshold = options.number("threshold", threshold, 0, 1)
    if min_face is not None:
        min_face = options.number("min_face", min_face, LEAST_MIN_FACE, 100_000)
    if turned not in (None, True, False):
        raise InputError(f"turned must be True, False or None, not {turned!r}")
    least, pixels = min(threshold, DEFAULT_THRESHOLD), read_image(image)

    def search(view: Image, smallest: float | None = None) -> list[Face]:
        return list(map(Face, *detector.find_faces(view, least, smallest)))

    faces = search(pixels, min_face)
    automatic = turned is None and model == "cnn"
    if turned or (automatic and not turns.seems_upright(search, pixels, faces)):
        faces = turns.with_turned(partial(search, smallest=min_face), pixels, faces, not automatic)
    return largest_first([face for face in faces if face.score >= threshold])


def detect_largest(image: Image) -> Face | None:
    """The largest face, if a coarse search leaves no doubt about it."""
    detector = cnn.CnnDetector(checkpoint.load(detector_path("cnn")))
    found = detector.find_largest(image, DEFAULT_THRESHOLD)
    return found and Face(tuple(found[0]), found[1])


def detector_path(model: str) -> Path:
    return checkpoint.locate(options.choice("model", model, MODELS))


def load_detector(model: str) -> Detector:
    path = detector_path(model)
    if path.suffix == ".npz":
        return sliding_window.load(path)
    return cnn.CnnDetector(checkpoint.load(path))
