"""The CNN detector: a fully convolutional network, run on an image pyramid where it is needed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, Indices, size_of
from facelab.core.boxes import areas, around, sides, survivors
from facelab.core.geometry import PADDING_GREY, resize, resizing, scaled_size, shrunk
from facelab.models.checkpoint import Network
from facelab.models.detection import search
from facelab.models.detection.regions import regions_around

CHECKPOINT, PROPOSER = "detector-cnn", "detector-proposals"

STRIDE = 8
PADDED_TO = 32  # The network takes sides that are multiples of this.
BASE_CELLS = 4  # The side of a box whose predicted log size is 0.
# The face heights that the network is trained on, in its own input pixels.
SMALLEST, LARGEST = 11, 128
NARROWEST = 8  # The width of the smallest. A thinner strip holds no face, only costly padding.

PYRAMID_STEP = 3
RELIABLE_HEIGHT = 24  # A coarse level leaves smaller faces to the finer one before it.
PREVIEW_SIDES = (128, 256)  # Longer sides. At the first, a face that fills the frame is in range.
# A copy that shows a face this tall and clear, with no rival near its area, has shown the largest.
SETTLING_HEIGHT, SETTLING_SCORE, RIVAL_AREA = 28, 0.75, 0.75
# With no surroundings to go by, close-ups of things pass for selfies. So a box loses this much of
# its logit for each share of the frame that it covers beyond the first quarter.
FILLING_DOUBT, FILLING_SHARE = 0.75, 0.25
TILE, TILE_MARGIN = 2560, 128
# A level of more pixels is searched only around proposals: the light network's, for faces up to
# this height, and the coarser level's own doubtful or small faces.
SEARCHED_WHOLE, PROPOSED_HEIGHT = 256 * 256, 84
LEAST_PROPOSAL, LEAST_HINT = 0.12, 0.12
CROWD = 12  # After so many hints, the whole level is searched, and the light network is spared.
EDGE = 4  # px. A box this near to where a region cuts the picture may be a part of a face.


@dataclass(frozen=True)
class CnnDetector:
    network: Network
    proposer: Network | None = None

    def find_faces(
        self, image: Image, threshold: float, min_face: float | None = None
    ) -> tuple[Floats, Floats]:
        """Boxes `(N, 4)` inside the photo, and their scores `(N,)`."""
        size, levels = size_of(image), list(_pyramid(image, min_face))
        least = search.least_logit(min(threshold, LEAST_HINT))
        found, coarser = [], np.empty((0, 5))
        for level in reversed(levels):
            to_photo = np.r_[np.tile(np.divide(size, size_of(level)), 2), 1]
            own = self._candidates(level, self._regions(level, coarser / to_photo), least)
            # Each level judges the faces of the sizes that it sees best.
            heights = sides(own[:, :4])[:, 1]
            trusted = (level is levels[0]) | (heights >= RELIABLE_HEIGHT)
            trusted &= (level is levels[-1]) | (heights <= LARGEST)
            trusted &= own[:, 4] >= search.probability(np.array(search.least_logit(threshold)))
            coarser = own * to_photo
            found.append(coarser[trusted])
        return search.best_of(found, size, threshold, min_face)

    def find_largest(self, image: Image, threshold: float) -> tuple[Floats, float] | None:
        """The largest face's box and score, if one look at a small copy settles it."""
        size = size_of(image)
        for side in PREVIEW_SIDES:
            level = shrunk(image, side)
            found = self._candidates(level, [_whole(level)], search.least_logit(threshold))
            found[:, :4] *= np.tile(np.divide(size, size_of(level)), 2)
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

    def logit_maps(self, image: Image, min_face: float | None) -> Iterator[search.LogitMap]:
        to_level = resizing((1, 1), (STRIDE, STRIDE))
        for level in _pyramid(image, min_face):
            yield _maps(self.network, level)[0], resizing(size_of(level), size_of(image)) @ to_level

    def _regions(self, level: Image, coarser: Floats) -> Iterable[Indices]:
        """Where to search. `coarser` has the candidates of the level before, in these pixels."""
        if self.proposer is None or level[..., 0].size <= SEARCHED_WHOLE:
            return [_whole(level)]
        seen = _best(coarser[coarser[:, 4] >= LEAST_HINT])
        heights = sides(seen[:, :4])[:, 1]
        settled = (seen[:, 4] >= SETTLING_SCORE) & (heights >= PYRAMID_STEP * SETTLING_HEIGHT)
        hints = seen[~settled & (heights <= LARGEST)]
        if len(hints) >= CROWD:
            return [_whole(level)]
        boxes, logits = _decode(_maps(self.proposer, level), search.least_logit(LEAST_PROPOSAL))
        proposals = np.c_[boxes, search.probability(logits)][sides(boxes)[:, 1] <= PROPOSED_HEIGHT]
        return regions_around(
            _best(np.vstack([hints, proposals]))[:, :4], size_of(level), PADDED_TO
        )

    def _candidates(self, level: Image, regions: Iterable[Indices], least_logit: float) -> Floats:
        """Rows of a box in the level and its score."""
        rows, size = [np.empty((0, 5))], np.array(size_of(level))
        for region in regions:
            left, top, right, bottom = region
            boxes, logits = _decode(_maps(self.network, level[top:bottom, left:right]), least_logit)
            boxes += (left, top, left, top)
            cut = (region[:2] > 0) & (boxes[:, :2] < region[:2] + EDGE)
            cut |= (region[2:] < size) & (boxes[:, 2:] > region[2:] - EDGE)
            share = np.minimum(sides(boxes) / size, 1).prod(axis=1)
            logits -= FILLING_DOUBT * np.maximum(share - FILLING_SHARE, 0)
            rows.append(np.c_[boxes, search.probability(logits)][~cut.any(axis=1)])
        return np.concatenate(rows)


def _whole(level: Image) -> Indices:
    return np.array([0, 0, *size_of(level)])


def _best(candidates: Floats) -> Floats:
    """One row for each face."""
    return candidates[[best for best, _ in survivors(candidates[:, :4], candidates[:, 4])]]


def _maps(network: Network, image: Image) -> Floats:
    """A network's maps `(5, rows, columns)`. Tiles bound its memory."""
    width, height = size_of(image)
    padding = (0, -height % PADDED_TO, 0, -width % PADDED_TO)
    padded = cv2.copyMakeBorder(image, *padding, cv2.BORDER_CONSTANT, value=(PADDING_GREY,) * 3)
    if max(width, height) <= TILE:
        return network(padded[None])[0]

    def tile(left: int, top: int) -> Floats:
        x, y = max(0, left - TILE_MARGIN), max(0, top - TILE_MARGIN)
        seen = padded[y : top + TILE + TILE_MARGIN, x : left + TILE + TILE_MARGIN]
        maps = network(seen[None])[0][:, (top - y) // STRIDE :, (left - x) // STRIDE :]
        return maps[:, : TILE // STRIDE, : TILE // STRIDE]

    lefts, tops = range(0, width, TILE), range(0, height, TILE)
    return np.block([[tile(left, top) for left in lefts] for top in tops])


def cell_centres(cells: Floats) -> Floats:
    return (cells + 0.5) * STRIDE


def _pyramid(image: Image, min_face: float | None) -> Iterator[Image]:
    """Ever smaller copies, until a face that fills the frame is of a size the network knows."""
    if min_face is None:
        scale = search.default_scale(np.maximum(size_of(image), PADDED_TO))
    else:
        scale = max(16 / min_face, min(1.0, RELIABLE_HEIGHT / min_face))
        search.check_enlargement(size_of(image), scale)
    while min(size := scaled_size(size_of(image), scale)) >= NARROWEST:
        image = resize(image, size)
        yield image
        if min(size_of(image)) <= 0.75 * LARGEST:
            return
        scale = 1 / PYRAMID_STEP


def _decode(maps: Floats, least_logit: float) -> tuple[Floats, Floats]:
    """The box and logit of every cell that scores enough."""
    rows, columns = np.nonzero(maps[0] >= least_logit)
    cells = maps[:, rows, columns].T.astype(np.float64)
    centres = cell_centres(np.column_stack([columns, rows])) + cells[:, 1:3] * STRIDE
    boxes = around(centres, np.exp(cells[:, 3:]) * BASE_CELLS * STRIDE)
    return boxes, cells[:, 0]
