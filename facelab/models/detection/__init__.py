"""Finding faces."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from facelab.core import options
from facelab.core.arrays import Image
from facelab.core.errors import InputError
from facelab.core.face import Face, largest_first
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, read_image
from facelab.models import checkpoint
from facelab.models.detection import cascade, cnn, sliding_window, turns
from facelab.models.detection.search import DEFAULT_THRESHOLD, Detector

# Each model's checkpoint.
MODELS = {
    "cnn": f"{cnn.CHECKPOINT}.onnx",
    "hog-svm": "detector-hog-svm.npz",
    "hog-mlp": "detector-hog-mlp.npz",
}
DETECTOR = options.Choice("model", "cnn", "The detector.", MODELS, or_file=".npz")
THRESHOLD = options.Number("threshold", DEFAULT_THRESHOLD, "The least score to report.", 0, 1)
MIN_FACE = options.Number("min_face", None, "The smallest face's height in pixels.", 8, 100_000)
SVM_THRESHOLD = options.Number(
    "svm_threshold",
    None,
    "A sliding window's least raw output, in place of the threshold.",
    -3,
    10,
    local=True,
)
TURNED = options.Flag(
    "turned",
    None,
    "Always, or never, look for faces that lie sideways or upside down. "
    "By default that happens where no upright face is found.",
    flag="--turned/--upright",
)


def detect(
    image: ImageLike,
    model: PathLike = DETECTOR.default,
    threshold: float | None = None,
    min_face: float | None = None,
    turned: bool | None = None,
    *,
    svm_threshold: float | None = None,
) -> list[Face]:
    """Find the faces in a photo.

    Parameters
    ----------
    image : path, array or anything that `read_image` takes
    model : str or path
        "cnn", the sliding windows "hog-svm" and "hog-mlp", or an `.npz` file from `train/hog.py`.
    threshold : float, optional
        The least score to report, from 0 to 1; 0.5 by default.
    min_face : float, optional
        The height in pixels of the smallest face to look for. By default 16 for "cnn" and 32 for
        the others, and more in photos over 4 megapixels.
    turned : bool, optional
        Whether to look for faces that lie sideways or upside down. By default "cnn" does that
        where it finds no upright face.
    svm_threshold : float, optional
        For a sliding window, in place of `threshold`: the least raw output, such as -0.2.

    Returns
    -------
    list of Face
        Largest first, without points.

    Examples
    --------
    >>> x1, y1, x2, y2 = facelab.detect("a.jpg")[0].box
    """
    detector = load_detector(model)
    threshold = THRESHOLD.default if threshold is None else THRESHOLD.check(threshold)
    if (least_output := SVM_THRESHOLD.check(svm_threshold)) is not None:
        if not isinstance(detector, sliding_window.SlidingWindow):
            raise InputError('svm_threshold needs a sliding window, such as the model "hog-svm"')
        detector, threshold = replace(detector, least_output=least_output), 0
    min_face, turned = MIN_FACE.check(min_face), TURNED.check(turned)
    least, pixels = min(threshold, DEFAULT_THRESHOLD), read_image(image)

    def search(using: Detector, view: Image, smallest: float | None = None) -> list[Face]:
        return list(map(Face, *using.find_faces(view, least, smallest)))

    faces = search(detector, pixels, min_face)
    probing, turning = _quicker(detector)
    automatic = turned is None and model == "cnn"
    if turned or (automatic and not turns.seems_upright(partial(search, probing), pixels, faces)):
        at_a_turn = partial(search, turning, smallest=min_face)
        faces = turns.with_turned(at_a_turn, pixels, faces, not automatic)
    return largest_first([face for face in faces if face.score >= threshold])


def _quicker(detector: Detector) -> tuple[Detector, Detector]:
    """Its forms for crops of faces that it has checked, and for the photo's three other turns."""
    if isinstance(detector, cascade.Cascade):
        return detector.proposer, replace(detector, thorough=False)
    return detector, detector


def detect_largest(image: Image) -> Face | None:
    """The largest face, if a coarse search leaves no doubt about it."""
    found = cnn.load().find_largest(image, DEFAULT_THRESHOLD)
    return found and Face(tuple(found[0]), found[1])


def detector_path(model: PathLike) -> Path:
    name = DETECTOR.check(model)
    return checkpoint.locate(MODELS[name]) if name in MODELS else Path(name)


def load_detector(model: PathLike) -> Detector:
    path = detector_path(model)
    if path.suffix.lower() == ".npz":
        return sliding_window.load(path)
    return cascade.load(path)
