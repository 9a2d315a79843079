"""The CNN detector: one fully convolutional network, run over an image pyramid."""

from collections.abc import Iterator

import cv2
import numpy as np

from facelab.arrays import Floats, Image, size_of
from facelab.checkpoint import Network
from facelab.detection.boxes import around, sides, suppress
from facelab.geometry import PADDING_GREY, resize, scaled_size

CHECKPOINT = "detector-cnn"
DEFAULT_THRESHOLD = 0.5

STRIDE = 8
BASE_CELLS = 4  # The side of a box whose predicted log size is 0.
# The face heights that the network is trained on, in its own input pixels.
SMALLEST, LARGEST = 11, 128

PYRAMID_STEP = 3
RELIABLE_HEIGHT = 24  # A coarse level leaves smaller faces to the finer one before it.
DEFAULT_PIXELS = 4_000_000  # Without `min_face`, a larger photo is searched at this size.
HEIGHT_SLACK = 0.8  # A face of just `min_face` may be measured this much too small.
MIN_SCORE = 0.01
VOTING_SCORE = 0.2
TILE, TILE_MARGIN = 2560, 128


def find_faces(
    network: Network, image: Image, threshold: float, min_face: float | None = None
) -> tuple[Floats, Floats]:
    """Boxes `(N, 4)` inside the photo, and their scores `(N,)`."""
    size = np.array(size_of(image))
    if min_face is None:
        scale = min(1.0, np.sqrt(DEFAULT_PIXELS / size.prod()))
    else:
        scale = max(16 / min_face, min(1.0, RELIABLE_HEIGHT / min_face))
    # Weak neighbours help to place a box, so that it stays put when the threshold moves.
    least_score = max(MIN_SCORE, min(threshold, VOTING_SCORE))
    levels = list(_pyramid(image, scale))
    found = []
    for level in levels:
        boxes, scores = _scan(network, level, least_score)
        heights = sides(boxes)[:, 1]
        trusted = (level is levels[0]) | (heights >= RELIABLE_HEIGHT)
        trusted &= (level is levels[-1]) | (heights <= LARGEST)
        found.append(np.c_[boxes * np.tile(size / size_of(level), 2), scores][trusted])
    candidates = np.concatenate(found)
    boxes = np.clip(candidates[:, :4], 0, np.tile(size, 2))
    inside = (sides(boxes) >= 2).all(axis=1)
    boxes, scores = suppress(boxes[inside], candidates[inside, 4])
    wanted = (scores >= threshold) & (sides(boxes)[:, 1] >= HEIGHT_SLACK * (min_face or 0))
    return boxes[wanted], scores[wanted]


def cell_centres(cells: Floats) -> Floats:
    return (cells + 0.5) * STRIDE


def _pyramid(image: Image, scale: float) -> Iterator[Image]:
    """Ever smaller copies, until a face that fills the frame is of a size the network knows."""
    while True:
        image = resize(image, scaled_size(size_of(image), scale))
        yield image
        if min(size_of(image)) <= 0.75 * LARGEST:
            return
        scale = 1 / PYRAMID_STEP


def _scan(network: Network, level: Image, least_score: float) -> tuple[Floats, Floats]:
    """The box and score of every cell that scores enough."""
    width, height = size_of(level)
    padded = cv2.copyMakeBorder(
        level, 0, -height % 32, 0, -width % 32, cv2.BORDER_CONSTANT, value=(PADDING_GREY,) * 3
    )
    maps = np.block(
        [
            [_run_tile(network, padded, left, top) for left in range(0, width, TILE)]
            for top in range(0, height, TILE)
        ]
    )
    rows, columns = np.nonzero(maps[0] >= np.log(least_score / (1 - least_score)))
    cells = maps[:, rows, columns].T.astype(np.float64)
    centres = cell_centres(np.c_[columns, rows]) + cells[:, 1:3] * STRIDE
    boxes = around(centres, np.exp(cells[:, 3:]) * BASE_CELLS * STRIDE)
    return boxes, 1 / (1 + np.exp(-cells[:, 0]))


def _run_tile(network: Network, image: Image, left: int, top: int) -> Floats:
    """The network's maps `(5, rows, columns)` for one tile. Tiles bound its memory."""
    x, y = max(0, left - TILE_MARGIN), max(0, top - TILE_MARGIN)
    maps = network(image[None, y : top + TILE + TILE_MARGIN, x : left + TILE + TILE_MARGIN])[0]
    maps = maps[:, (top - y) // STRIDE :, (left - x) // STRIDE :]
    return maps[:, : TILE // STRIDE, : TILE // STRIDE]
