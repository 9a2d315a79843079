"""A second look at each candidate face, enlarged or shrunk to one size, by a stronger network."""

import numpy as np

from facelab.core.arrays import Floats, Image
from facelab.core.boxes import areas, around, centres
from facelab.core.geometry import crop, similarity
from facelab.models.checkpoint import Network
from facelab.models.detection import search

CHECKPOINT = "detector-checker"
CROP_SIDE, FACE_SIDE = 64, 32  # The second is the root of the candidate's area.
BATCH = 32
LEAST_SCORE = 0.05
LEAST_CHECKS, PIXELS_A_CHECK = 16, 8000
SAY = 0.6


def frame(box: Floats) -> Floats:
    """From the photo to the candidate's crop."""
    middle = ((CROP_SIDE - 1) / 2,) * 2
    return similarity(centres(box) - 0.5, middle, FACE_SIDE / float(np.sqrt(areas(box))))


def second_look(checker: Network, image: Image, boxes: Floats) -> tuple[Floats, Floats]:
    """The checker's own box and logit for each candidate."""
    answers = [np.empty((0, 5))]
    for start in range(0, len(boxes), BATCH):
        frames = map(frame, boxes[start : start + BATCH])
        answers.append(checker(np.stack([crop(image, f, (CROP_SIDE, CROP_SIDE)) for f in frames])))
    logits, shifts, log_sides = np.hsplit(np.vstack(answers), [1, 3])
    size = np.sqrt(areas(boxes))[:, None]
    return around(centres(boxes) + size * shifts, size * np.exp(log_sides)), logits[:, 0]


def checked(checker: Network, image: Image, boxes: Floats, scores: Floats, pixels: int) -> Floats:
    """Rows of a box and a score, in which both networks have a say.

    The checks are bounded by the `pixels` searched. In a crowd they go to large and doubtful faces.
    """
    rows, need = np.column_stack([boxes, scores]), scores * (1 - scores) * np.sqrt(areas(boxes))
    chosen = np.argsort(-need)[scores[np.argsort(-need)] >= LEAST_SCORE]
    chosen = chosen[: max(LEAST_CHECKS, pixels // PIXELS_A_CHECK)]
    own_boxes, own_logits = second_look(checker, image, boxes[chosen])
    logits = np.log(scores[chosen] / (1 - scores[chosen]))
    rows[chosen, :4] += SAY * (own_boxes - boxes[chosen])
    rows[chosen, 4] = search.probability(logits + SAY * (own_logits - logits))
    return rows
