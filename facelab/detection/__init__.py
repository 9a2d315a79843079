"""Finding faces."""

from pathlib import Path

from facelab import checkpoint, options
from facelab.detection import cnn, sliding_window
from facelab.detection.search import DEFAULT_THRESHOLD, Detector
from facelab.face import Face, largest_first
from facelab.io.images import ImageLike, read_image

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
) -> list[Face]:
    """The faces in a photo, largest first.

    `threshold` is the least score to report, from 0 to 1. `min_face` is the height in pixels of
    the smallest face to look for. By default that is 16 for "cnn" and 32 for the HOG
    detectors, and more in photos over 4 megapixels.
    """
    detector = load_detector(model)
    if threshold is None:
        threshold = DEFAULT_THRESHOLD
    threshold = options.number("threshold", threshold, 0, 1)
    if min_face is not None:
        min_face = options.number("min_face", min_face, LEAST_MIN_FACE, 100_000)
    boxes, scores = detector.find_faces(read_image(image), threshold, min_face)
    return largest_first([Face(box, score) for box, score in zip(boxes, scores, strict=True)])


def detector_path(model: str) -> Path:
    return checkpoint.locate(options.choice("model", model, MODELS))


def load_detector(model: str) -> Detector:
    path = detector_path(model)
    if path.suffix == ".npz":
        return sliding_window.load(path)
    return cnn.CnnDetector(checkpoint.load(path))
