"""One fully convolutional network, run over an image pyramid."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, Size, size_of
from facelab.core.boxes import areas, around, sides
from facelab.core.geometry import PADDING_GREY, resize, resizing, scaled_size, shrunk
from facelab.models import checkpoint
from facelab.models.checkpoint import Network
from facelab.models.detection import search

CHECKPOINT = "detector-cnn"

STRIDE = 8
PADDED_TO = 32  # The network takes sides that are multiples of this.
BASE_CELLS = 4  # The side of a box whose predicted log size is 0.
# The face heights that the network is trained on, in its own input pixels.
SMALLEST, LARGEST = 6, 128
NARROWEST = 8  # A thinner strip holds no face, only costly padding.

PYRAMID_STEP = 4
RELIABLE_HEIGHT = 24  # A coarse level leaves smaller faces to the finer one before it.
GLANCES = (128, 256)  # Longer sides. At the first, a face that fills the frame is in range.
# A copy that shows a face this tall and clear, with no rival near its area, has shown the largest.
SETTLING_HEIGHT, SETTLING_SCORE, RIVAL_AREA = 28, 0.75, 0.75
# With no surroundings to go by, close-ups of things pass for selfies. So a box loses this much of
# its logit for each share of the frame that it covers beyond the first quarter.
FILLING_DOUBT, FILLING_SHARE = 0.75, 0.25
TILE, TILE_MARGIN = 2560, 128


@dataclass(frozen=True)
class CnnDetector:
    network: Network

    def find_faces(
        self, image: Image, threshold: float, min_face: float | None = None
    ) -> tuple[Floats, Floats]:
        """Boxes `(N, 4)` inside the photo, and their scores `(N,)`."""
        size, levels = size_of(image), list(pyramid(image, first_scale(image, min_face)))
        return search.best_of([self.candidates(levels, size, threshold)], size, threshold, min_face)

    def find_largest(self, image: Image, threshold: float) -> tuple[Floats, float] | None:
        """The largest face's box and score, if one look at a small copy settles it."""
        size = size_of(image)
        for side in GLANCES:
            level = shrunk(image, side)
            found = self.candidates([level], size, threshold)
            boxes, scores = search.best_of([found], size, threshold, None)
            if len(boxes) == 0:
                continue
            best, area = areas(boxes).argmax(), areas(boxes)
            height = sides(boxes[best])[1] * len(level) / size[1]
            alone = (area > RIVAL_AREA * area[best]).sum() == 1
            if height >= SETTLING_HEIGHT and alone and scores[best] >= SETTLING_SCORE:
                return boxes[best], scores[best]
            if height > LARGEST / 2:
                break  # The next copy would show this face too large to be seen.
        return None

    def candidates(self, levels: list[Image], size: Size, least: float) -> Floats:
        """Rows of a box and its score, in a photo of `size`. A face has several."""
        found = [self._in_level(levels, level, size, least) for level in levels]
        return np.vstack([np.empty((0, 5)), *found])

    def _in_level(self, levels: list[Image], level: Image, size: Size, least: float) -> Floats:
        """Those that this level judges well."""
        boxes, logits = _decode(self._maps(level), search.least_logit(least))
        scores = search.probability(logits - filling_doubt(boxes, size_of(level)))
        heights = boxes[:, 3] - boxes[:, 1]
        trusted = (level is levels[0]) | (heights >= RELIABLE_HEIGHT)
        trusted &= (level is levels[-1]) | (heights <= LARGEST)
        enlargement = (size[0] / level.shape[1], size[1] / level.shape[0]) * 2
        return np.column_stack([boxes * enlargement, scores])[trusted]

    def logit_maps(self, image: Image, min_face: float | None) -> Iterator[search.LogitMap]:
        to_level = resizing((1, 1), (STRIDE, STRIDE))
        for level in pyramid(image, first_scale(image, min_face)):
            yield self._maps(level)[0], resizing(size_of(level), size_of(image)) @ to_level

    def _maps(self, level: Image) -> Floats:
        """The network's maps `(5, rows, columns)`. Tiles bound its memory."""
        width, height = size_of(level)
        padding = (0, -height % PADDED_TO, 0, -width % PADDED_TO)
        padded = cv2.copyMakeBorder(level, *padding, cv2.BORDER_CONSTANT, value=(PADDING_GREY,) * 3)
        if max(width, height) <= TILE:
            return self.network(padded[None])[0]
        return np.block(
            [
                [self._tile(padded, left, top) for left in range(0, width, TILE)]
                for top in range(0, height, TILE)
            ]
        )

    def _tile(self, image: Image, left: int, top: int) -> Floats:
        x, y = max(0, left - TILE_MARGIN), max(0, top - TILE_MARGIN)
        seen = image[y : top + TILE + TILE_MARGIN, x : left + TILE + TILE_MARGIN]
        maps = self.network(seen[None])[0][:, (top - y) // STRIDE :, (left - x) // STRIDE :]
        return maps[:, : TILE // STRIDE, : TILE // STRIDE]


def load(path: Path | None = None) -> CnnDetector:
    return CnnDetector(checkpoint.load(path or checkpoint.locate(f"{CHECKPOINT}.onnx")))


def filling_doubt(boxes: Floats, size: Size) -> Floats:
    share = np.minimum(sides(boxes) / size, 1).prod(axis=1)
    return FILLING_DOUBT * np.maximum(share - FILLING_SHARE, 0)


def cell_centres(cells: Floats) -> Floats:
    return (cells + 0.5) * STRIDE


def first_scale(image: Image, min_face: float | None) -> float:
    if min_face is None:
        return search.default_scale(np.maximum(size_of(image), PADDED_TO))
    scale = max(16 / min_face, min(1.0, RELIABLE_HEIGHT / min_face))
    search.check_enlargement(size_of(image), scale)
    return scale


def pyramid(image: Image, scale: float) -> Iterator[Image]:
    for size in level_sizes(size_of(image), scale):
        image = resize(image, size)
        yield image


def level_sizes(size: Size, scale: float) -> Iterator[Size]:
    """Ever smaller, until a face that fills the frame is of a size the network knows."""
    while min(size := scaled_size(size, scale)) >= NARROWEST:
        yield size
        if min(size) <= 0.75 * LARGEST:
            return
        scale = 1 / PYRAMID_STEP


def work(sizes: Iterable[Size]) -> int:
    """The pixels that the network goes through for pictures of these sizes."""
    return sum((w + -w % PADDED_TO) * (h + -h % PADDED_TO) for w, h in sizes)


def unpadded(size: Floats) -> Size:
    """The nearest size that wastes no work on padding."""
    width, height = (PADDED_TO * max(1, round(side / PADDED_TO)) for side in size)
    return width, height


def _decode(maps: Floats, least_logit: float) -> tuple[Floats, Floats]:
    """The box and logit of every cell that scores enough."""
    rows, columns = np.nonzero(maps[0] >= least_logit)
    cells = maps[:, rows, columns].T.astype(np.float64)
    centres = cell_centres(np.column_stack([columns, rows])) + cells[:, 1:3] * STRIDE
    boxes = around(centres, np.exp(cells[:, 3:]) * BASE_CELLS * STRIDE)
    return boxes, cells[:, 0]
