"""IoU of masks, with pixels summed over a whole set."""

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image
from facelab.core.face import Face
from facelab.models.checkpoint import Network
from facelab.models.segmentation.masks import MASKS, Segmentation, segmented
from facelab.models.segmentation.views import PARTS
from facelab.training.data.masked_people import MaskedPerson
from facelab.training.evaluation.figures import CASES, GREEN, RED
from facelab.training.recipe import Evaluation, Figure

TESTED = ("person", "hair", "face", "skin", "glasses", "mouth", "lips", "hat")


def scores(
    network: Network,
    people: Sequence[MaskedPerson],
    prefix: str,
    names: Sequence[str] = ("person", "hair"),
) -> dict[str, float]:
    """Wide shots have model-labelled people, and no parts."""
    totals: dict[str, Floats] = defaultdict(lambda: np.zeros(2))
    for own in people:
        found = _segmented(network, own)
        for name in ["person"] if own.wide else names:
            totals[f"{prefix}_{'wide_' * own.wide}{name}_iou"] += _overlap(found, own, name)
    return {name: float(both / max(either, 1)) for name, (both, either) in totals.items()}


def evaluation(network: Network, people: Sequence[MaskedPerson]) -> Evaluation:
    def iou(own: MaskedPerson) -> float:
        return float(np.divide(*_overlap(_segmented(network, own), own, "person")))

    def figure(own: MaskedPerson) -> Figure:
        found = _segmented(network, own).mask() > 0.5
        picture = outlined(outlined(own.image, own.person > 127), found, RED)
        return picture, f"{own.path.stem}: IoU {iou(own):.3f}"

    ranked = sorted(people, key=iou)
    best, worst = ([figure(own) for own in end[:CASES]] for end in (ranked[::-1], ranked))
    legend = "CelebAMask-HQ's test heads. Green is the labelled person, and red the prediction."
    return Evaluation(scores(network, people, "test", TESTED), best, worst, legend)


def outlined(image: Image, mask: Floats, colour: tuple[int, int, int] = GREEN) -> Image:
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    return cv2.drawContours(image.copy(), contours, -1, colour)


def _segmented(network: Network, own: MaskedPerson) -> Segmentation:
    return segmented(network, own.image, Face(tuple(own.box)))


def _overlap(found: Segmentation, own: MaskedPerson, name: str) -> Floats:
    """The pixels in both masks, and those in either."""
    wanted = own.person > 127
    if name != "person":
        wanted = np.isin(own.parts, [PARTS.index(part) for part in MASKS[name]])
    said = found.mask(name) > 0.5
    return np.array([(said & wanted).sum(), (said | wanted).sum()])
