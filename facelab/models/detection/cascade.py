"""The default detector: a search of the shrunk photo proposes faces, and a checker judges them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.boxes import areas, bounding, sides
from facelab.core.geometry import resize, scaled_size
from facelab.models import checkpoint
from facelab.models.checkpoint import Network
from facelab.models.detection import checking, cnn, search
from facelab.models.detection.cnn import CnnDetector

# The first search shrinks the photo this much more than a lone network would, unless it is small.
PROPOSING_SCALE, CHEAP_PIXELS = 0.5, 320 * 240
LEAST_PROPOSAL, SURE_PROPOSAL = 0.1, 0.82  # Beyond these, a check would change little.
# The part with proposals this small and likely is searched again. Sizes are in the first level.
SMALL_HEIGHT, SMALL_SCORE, SMALL_MARGIN = 20, 0.06, 32
# The checks get what is left of this much work, which one pyramid from the full size would take.
MOST_WORK = 1.1
CHECK_PIXELS, LEAST_CHECKS = 6000, 12  # A check takes as long as a search of so many.
SPECK_HEIGHT = 5.5  # No face that small is wanted, and a crowd has hundreds.
LEAST_GAIN = 1.2  # A closer look must enlarge by this much.
CHECKER_WEIGHT = 0.5
CHECKER_BIAS = 0.3  # In logits. It has trained on a larger share of faces than it meets.
# A large proposal is seen in detail if its logit stays near 0, or a likely one is rejected.
UNDECIDED, TURNED_PROPOSAL, DETAILED_SIDE, MOST_DETAILED = 0.8, 0.3, 40, 4
DETAILED_CHECKER_WEIGHT = 0.4
# A face that is clear at another turn just counts, so that a search at that turn beats it.
CLEARLY_TURNED, TURNED_LOGIT = 0.7, 0.2
USUAL_MIN_FACE = 16  # Much smaller boxes are mostly wrong.


@dataclass(frozen=True)
class Cascade:
    proposer: CnnDetector
    checker: Network

    def find_faces(
        self, image: Image, threshold: float, min_face: float | None = None
    ) -> tuple[Floats, Floats]:
        """Boxes `(N, 4)` inside the photo, and their scores `(N,)`."""
        size, levels = size_of(image), _levels(image, min_face)
        if not levels:
            return search.best_of([], size, threshold, min_face)
        found = self.proposer.candidates(levels, size, min(threshold, SMALL_SCORE))
        proposed = search.best_of([found], size, 0, None)
        closer, searched = self._closer_look(image, levels[0], *proposed)
        if len(closer):
            proposed = search.best_of([np.column_stack(proposed), closer], size, 0, None)
        searched += sum(map(_pixels, levels))
        full = _pixels(image) * cnn.first_scale(image, min_face) ** 2
        checks = int(MOST_WORK * full - searched) // CHECK_PIXELS
        checked = self._checked([image, *levels], *proposed, max(LEAST_CHECKS, checks))
        return search.best_of([checked], size, threshold, min_face or USUAL_MIN_FACE)

    def logit_maps(self, image: Image, min_face: float | None) -> Iterator[search.LogitMap]:
        return self.proposer.logit_maps(image, min_face)

    def _closer_look(
        self, image: Image, level: Image, boxes: Floats, scores: Floats
    ) -> tuple[Floats, int]:
        """More candidates, and the pixels searched. The first level misses some small faces."""
        shrink = len(image) / len(level)
        small = (sides(boxes)[:, 1] < SMALL_HEIGHT * shrink) & (scores >= SMALL_SCORE)
        if not small.any():
            return np.empty((0, 5)), 0
        margin = SMALL_MARGIN * shrink
        part = bounding(boxes[small].reshape(-1, 2)) + margin * np.array([-1, -1, 1, 1])
        left, top, right, bottom = np.clip(part, 0, np.tile(size_of(image), 2)).astype(int)
        view = image[top:bottom, left:right]
        scale = min(1, 1 / PROPOSING_SCALE / shrink)
        if scale * shrink < LEAST_GAIN:
            return np.empty((0, 5)), 0
        closer = resize(view, scaled_size(size_of(view), scale))
        rows = self.proposer.candidates([closer], size_of(view), LEAST_PROPOSAL)
        rows[:, :4] += (left, top, left, top)
        heights = sides(rows[:, :4])[:, 1]  # The part's edge may cut a larger face.
        return rows[(heights > SPECK_HEIGHT * shrink) & (heights < margin)], _pixels(closer)

    def _checked(self, copies: list[Image], boxes: Floats, scores: Floats, most: int) -> Floats:
        """Rows of a box and a score, in which both networks have a say.

        Where there are too many proposals, the most doubtful come first, and then the large.
        """
        doubtful = (scores >= LEAST_PROPOSAL) & (scores < SURE_PROPOSAL)
        chosen = np.argsort(-((scores * (1 - scores)) ** 3) * np.sqrt(areas(boxes)), kind="stable")
        chosen = chosen[doubtful[chosen]][:most]
        own_boxes, own_logits = checking.second_look(self.checker, copies, boxes[chosen])
        own_logits -= cnn.filling_doubt(own_boxes, size_of(copies[0]))
        logits = search.logit(scores[chosen])
        logits += CHECKER_WEIGHT * (own_logits - CHECKER_BIAS - logits)
        large = np.sqrt(areas(boxes[chosen])) >= DETAILED_SIDE
        rejected = (scores[chosen] >= TURNED_PROPOSAL) & (logits < 0)
        for n in np.flatnonzero(large & ((np.abs(logits) < UNDECIDED) | rejected))[:MOST_DETAILED]:
            logits[n] = self._in_detail(copies, boxes[chosen[n]], own_logits[n])
        rows = np.column_stack([boxes, scores])
        rows[chosen, :4] += CHECKER_WEIGHT * (own_boxes - boxes[chosen])
        rows[chosen, 4] = search.probability(logits)
        return rows

    def _in_detail(self, copies: list[Image], box: Floats, checked: float) -> float:
        """A large proposal's last logit. Detail tells dark faces from pets."""
        detailed = checking.detailed_logit(self.proposer.network, copies, box)
        logit = detailed + DETAILED_CHECKER_WEIGHT * (checked - detailed)
        turned = logit < 0 < detailed and (
            checking.turned_logit(self.checker, copies, box) > CLEARLY_TURNED
        )
        return TURNED_LOGIT if turned else logit


def proposals(proposer: CnnDetector, image: Image, threshold: float) -> tuple[Floats, Floats]:
    """The boxes and scores of the first search."""
    found = proposer.candidates(_levels(image, None), size_of(image), threshold)
    return search.best_of([found], size_of(image), threshold, None)


def load(path: Path) -> search.Detector:
    """A network whose record names no checker runs alone, at full size."""
    proposer, name = cnn.load(path), _checker_name(path, checkpoint.modified(path))
    return Cascade(proposer, checking.load(name)) if name else proposer


@lru_cache(maxsize=16)
def _checker_name(path: Path, _modified: int) -> str | None:
    return checkpoint.read_record(path).get("checker")


def _levels(image: Image, min_face: float | None) -> list[Image]:
    full, cheap = cnn.first_scale(image, min_face), np.sqrt(CHEAP_PIXELS / _pixels(image))
    asked = USUAL_MIN_FACE / min_face if min_face else 0  # A lone face needs this much.
    return list(cnn.pyramid(image, min(full, max(PROPOSING_SCALE * full, cheap, asked))))


def _pixels(image: Image) -> int:
    return image.shape[0] * image.shape[1]
