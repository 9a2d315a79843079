"""The default detector: a search of the shrunk photo proposes faces, and a checker judges them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from facelab.core.arrays import Floats, Image, Size, size_of
from facelab.core.boxes import areas, bounding, sides
from facelab.core.geometry import resize
from facelab.models import checkpoint
from facelab.models.checkpoint import Network
from facelab.models.detection import checking, cnn, search
from facelab.models.detection.cnn import CnnDetector

# The first search shrinks the photo this much more than a lone network would, unless it is small.
PROPOSING_SCALE, CHEAP_PIXELS = 0.5, 320 * 240
LEAST_PROPOSAL, SURE_PROPOSAL = 0.1, 0.82  # Beyond these, a check would change little.
# The part with proposals this small and likely is searched again. Sizes are in the first level.
SMALL_HEIGHT, SMALL_SCORE, SMALL_MARGIN = 20, 0.06, 32
SMALL_EVIDENCE = 1.2  # The least sum of their cells' scores. Clutter gives a few weak ones.
PROMISING = 0.4  # No check makes a clear face of a weaker proposal.
CLEAR_PROPOSAL = 0.6  # Without one, the photo's only face may be too small to have shown.
# All looks share the work of so many searches at full size. The closer one leaves some for checks.
MOST_WORK, CHECKS_SHARE = 1.08, 0.05
CHECK_PIXELS, LEAST_CHECKS = 6000, 5  # A check takes as long as a search of so many pixels.
SPECK_HEIGHT = 6.3  # No face that small is wanted, and a crowd has hundreds.
LEAST_GAIN = 1.2  # A closer look must enlarge by this much.
CHECKER_WEIGHT = 0.5
CHECKER_BIAS = 0.3  # In logits. It has trained on a larger share of faces than it meets.
# A large proposal is seen in detail if its logit stays near 0, or a likely one is rejected.
UNDECIDED, TURNED_PROPOSAL, DETAILED_SIDE, MOST_DETAILED = 0.8, 0.22, 40, 4
DETAILED_CHECKER_WEIGHT = 0.4
# A face that is clear at another turn just counts, so that a search at that turn beats it.
CLEARLY_TURNED, TURNED_LOGIT = 0.7, 0.2
USUAL_MIN_FACE = 16  # Much smaller boxes are mostly wrong.


@dataclass(frozen=True)
class Cascade:
    """One that isn't `thorough` gives up early on a photo that shows no clear face."""

    proposer: CnnDetector
    checker: Network
    thorough: bool = True

    def find_faces(
        self, image: Image, threshold: float, min_face: float | None = None
    ) -> tuple[Floats, Floats]:
        """Boxes `(N, 4)` inside the photo, and their scores `(N,)`."""
        size, full = size_of(image), cnn.first_scale(image, min_face)
        levels = _levels(image, full, min_face, CHEAP_PIXELS / (1 if self.thorough else 2))
        if not levels:
            return search.best_of([], size, threshold, min_face)
        found = [self.proposer.candidates(levels, size, min(threshold, SMALL_SCORE))]
        work = MOST_WORK * cnn.work(cnn.level_sizes(size, full))
        spare, first = work - cnn.work(map(size_of, levels)), len(levels[0]) / len(image)
        least = min(threshold, LEAST_PROPOSAL)
        if (part := self._doubtful_part(size, first, found[0])) is not None:
            scale = min(full, np.sqrt(max(0, spare - CHECKS_SHARE * work) / areas(part)))
            if scale >= LEAST_GAIN * first:
                enlarged = cnn.unpadded(sides(part) * scale)
                found.append(self._closer_look(image, part, enlarged, first, least))
                spare -= cnn.work([enlarged])
        proposed = search.best_of(found, size, least, None)
        rows = np.column_stack(proposed)
        if self.thorough or rows[:, 4].max(initial=0) >= PROMISING:
            rows = self._checked([image, *levels], *proposed, spare)
        return search.best_of([rows], size, threshold, min_face or USUAL_MIN_FACE)

    def logit_maps(self, image: Image, min_face: float | None) -> Iterator[search.LogitMap]:
        return self.proposer.logit_maps(image, min_face)

    def _doubtful_part(self, size: Size, first: float, rows: Floats) -> Floats | None:
        """The box in which a search at the scale `first` may have missed small faces."""
        boxes, scores = np.clip(rows[:, :4], 0, np.tile(size, 2)), rows[:, 4]
        if self.thorough and scores.max(initial=0) < CLEAR_PROPOSAL:
            return np.array([0, 0, *size])
        small = (sides(boxes)[:, 1] * first < SMALL_HEIGHT) & (scores >= SMALL_SCORE)
        if scores[small].sum() < SMALL_EVIDENCE:
            return None
        margins = SMALL_MARGIN / first * np.array([-1, -1, 1, 1])
        return np.clip(bounding(boxes[small].reshape(-1, 2)) + margins, 0, np.tile(size, 2)).round()

    def _closer_look(
        self, image: Image, part: Floats, enlarged: Size, first: float, least: float
    ) -> Floats:
        """Rows of a small box and its score, from `part` of the photo at the size `enlarged`."""
        left, top, right, bottom = part.astype(int)
        view = image[top:bottom, left:right]
        rows = self.proposer.candidates([resize(view, enlarged)], size_of(view), least)
        rows[:, :4] += (left, top, left, top)
        heights = sides(rows[:, :4])[:, 1] * first  # The part's edge may cut a larger face.
        return rows[(heights > SPECK_HEIGHT) & (heights < SMALL_MARGIN)]

    def _checked(self, copies: list[Image], boxes: Floats, scores: Floats, spare: float) -> Floats:
        """Rows of a box and a score, in which both networks have a say.

        If `spare` is too few pixels for all, the most doubtful come first, and then the large.
        """
        doubtful = (scores >= LEAST_PROPOSAL) & (scores < SURE_PROPOSAL)
        chosen = np.argsort(-((scores * (1 - scores)) ** 3) * np.sqrt(areas(boxes)), kind="stable")
        chosen = chosen[doubtful[chosen]][: max(LEAST_CHECKS, int(spare // CHECK_PIXELS))]
        own_boxes, own_logits = checking.second_look(self.checker, copies, boxes[chosen])
        own_logits -= cnn.filling_doubt(own_boxes, size_of(copies[0]))
        logits = search.logit(scores[chosen])
        logits += CHECKER_WEIGHT * (own_logits - CHECKER_BIAS - logits)
        rejected = (scores[chosen] >= TURNED_PROPOSAL) & (logits < 0)
        large = np.sqrt(areas(boxes[chosen])) >= DETAILED_SIDE
        for n in np.flatnonzero(large & ((np.abs(logits) < UNDECIDED) | rejected))[:MOST_DETAILED]:
            logits[n] = self._in_detail(copies, boxes[chosen[n]], logits[n], own_logits[n])
        rows = np.column_stack([boxes, scores])
        rows[chosen, :4] += CHECKER_WEIGHT * (own_boxes - boxes[chosen])
        rows[chosen, 4] = search.probability(logits)
        return rows

    def _in_detail(self, copies: list[Image], box: Floats, logit: float, checked: float) -> float:
        """A large proposal's last logit. Detail tells dark faces from pets."""
        turned = logit < 0 and checking.turned_logit(self.checker, copies, box) > CLEARLY_TURNED
        if logit <= -UNDECIDED and not turned:
            return logit
        detailed = checking.detailed_logit(self.proposer.network, copies, box)
        logit = detailed + DETAILED_CHECKER_WEIGHT * (checked - detailed)
        return max(logit, TURNED_LOGIT) if turned and detailed > 0 else logit


def proposals(proposer: CnnDetector, image: Image, threshold: float) -> tuple[Floats, Floats]:
    """The boxes and scores of the first search."""
    levels = _levels(image, cnn.first_scale(image, None), None, CHEAP_PIXELS)
    found = proposer.candidates(levels, size_of(image), threshold)
    return search.best_of([found], size_of(image), threshold, None)


def load(path: Path) -> search.Detector:
    """A network whose record names no checker runs alone, at full size."""
    proposer, name = cnn.load(path), _checker_name(path, checkpoint.modified(path))
    return Cascade(proposer, checking.load(name)) if name else proposer


@lru_cache(maxsize=16)
def _checker_name(path: Path, _modified: int) -> str | None:
    return checkpoint.read_record(path).get("checker")


def _levels(image: Image, full: float, min_face: float | None, least_pixels: float) -> list[Image]:
    cheap = np.sqrt(least_pixels / np.prod(size_of(image)))
    asked = USUAL_MIN_FACE / min_face if min_face else 0  # A lone face needs this much.
    return list(cnn.pyramid(image, min(full, max(PROPOSING_SCALE * full, cheap, asked))))
