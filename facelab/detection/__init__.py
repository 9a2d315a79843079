"""Finding faces."""

from facelab import checkpoint, options
from facelab.detection import cnn
from facelab.face import Face, largest_first
from facelab.io.images import ImageLike, read_image

MODELS = {"cnn": cnn.CHECKPOINT}


def detect(
    image: ImageLike,
    model: str = "cnn",
    threshold: float | None = None,
    min_face: float | None = None,
) -> list[Face]:
    """The faces in a photo, largest first.

    `threshold` is the least score to report, from 0 to 1. `min_face` is the height in pixels of
    the smallest face to look for. By default that is 16, and more in photos over 4 megapixels.
    """
    network = checkpoint.named(options.choice("model", model, MODELS))
    if threshold is None:
        threshold = cnn.DEFAULT_THRESHOLD
    threshold = options.number("threshold", threshold, 0, 1)
    if min_face is not None:
        min_face = options.number("min_face", min_face, 8, 100_000)
    boxes, scores = cnn.find_faces(network, read_image(image), threshold, min_face)
    return largest_first([Face(box, score) for box, score in zip(boxes, scores, strict=True)])
