"""A second look at each proposed face, in a crop that shows every face at one size."""

from collections.abc import Sequence

import numpy as np

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.boxes import areas, around, centres
from facelab.core.geometry import crop, resizing, similarity
from facelab.models import checkpoint
from facelab.models.checkpoint import Network

CHECKPOINT = "detector-checker"
CROP_SIDE, FACE_SIDE = 64, 32  # The second is the root of the proposal's area.
MIDDLE = ((CROP_SIDE - 1) / 2,) * 2
BATCH = 16
DETAIL_ZOOM = 2  # For the proposer, whose cells near the middle of the crop then answer.
MIDDLE_CELLS = slice(6, 10)
LEAST_SIZE = 0.7  # A share of the proposal's side.
UNSEEN_LOGIT = -3.0  # For a proposal of whose size the closer look shows nothing.


def load(name: str = CHECKPOINT) -> Network:
    return checkpoint.load(checkpoint.locate(f"{name}.onnx"))


def frame(box: Floats) -> Floats:
    """From the photo to the proposal's crop."""
    return similarity(centres(box) - 0.5, MIDDLE, FACE_SIDE / float(np.sqrt(areas(box))))


def second_look(checker: Network, copies: Sequence[Image], boxes: Floats) -> tuple[Floats, Floats]:
    """The checker's own box and logit for each proposal. `copies` are the photo, ever smaller."""
    answers = [np.empty((0, 5))]
    for start in range(0, len(boxes), BATCH):
        answers.append(checker(np.stack([_crop(copies, b) for b in boxes[start : start + BATCH]])))
    logits, shifts, log_sides = np.hsplit(np.vstack(answers), [1, 3])
    size = np.sqrt(areas(boxes))[:, None]
    return around(centres(boxes) + size * shifts, size * np.exp(log_sides)), logits[:, 0]


def detailed_logit(proposer: Network, copies: Sequence[Image], box: Floats) -> float:
    """The proposer's logit for a large face, with more detail than the checker has seen."""
    [maps] = proposer(_crop(copies, box, DETAIL_ZOOM)[None])
    cells = maps[:, MIDDLE_CELLS, MIDDLE_CELLS].reshape(5, -1)
    # A much smaller face in the middle says nothing for this box.
    fits = np.exp(cells[3:].mean(axis=0)) >= LEAST_SIZE * DETAIL_ZOOM
    return float(cells[0, fits].max(initial=UNSEEN_LOGIT))


def turned_logit(checker: Network, copies: Sequence[Image], box: Floats) -> float:
    """The checker's best logit at the other quarter turns. It knows only upright faces."""
    upright = _crop(copies, box)
    return float(checker(np.stack([np.rot90(upright, turn) for turn in (1, 2, 3)]))[:, 0].max())


def _crop(copies: Sequence[Image], box: Floats, zoom: int = 1) -> Image:
    """From the smallest copy that has enough detail, so that a large face costs no more."""
    photo, matrix = copies[0], resizing((1, 1), (zoom, zoom)) @ frame(box)
    source = next((c for c in copies[::-1] if len(c) >= matrix[0, 0] * len(photo)), photo)
    return crop(source, matrix @ resizing(size_of(source), size_of(photo)), (zoom * CROP_SIDE,) * 2)
