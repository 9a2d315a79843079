"""Another scheme from a face's 68 points.

The 68 give a first estimate of every point, and frame two views for a network: the face, and the
whole head. The network has met few faces, so the estimate also holds its answer in check.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facelab.core.arrays import Floats
from facelab.core.geometry import apply, fit_similarity, spread
from facelab.core.template import IBUG68
from facelab.models.keypoints.framing import Framing

ESTIMATE_WEIGHT, CLOSE_WEIGHT = 0.2, 0.8
VIEW_SHARE = 0.95  # Of the face's view, that a point must lie in to be placed there.
# How far the network may take a point from the estimate, in units of the 68 points' spread.
FACE_REACH, HEAD_REACH = 0.15, 0.45
# Lips and lids come close or touch, so each of these lines follows only its own among the 68.
_FOLLOWED = {
    "upper_lip_outer": range(48, 55),
    "lower_lip_outer": [48, *range(54, 60)],
    "upper_lip_inner": [48, 61, 62, 63, 54],
    "lower_lip_inner": [48, 67, 66, 65, 54],
    "left_upper_lid": range(36, 40),
    "left_lower_lid": [36, 39, 40, 41],
    "right_upper_lid": range(42, 46),
    "right_lower_lid": [42, 45, 46, 47],
}


@dataclass(frozen=True)
class Transfer:
    framing: Framing  # The view of the whole head.
    guide_shape: Floats  # The mean of the 68 in that view.

    def head_frame(self, guide: Floats) -> Floats:
        return fit_similarity(guide, self.guide_shape)

    def face_frame(self, guide: Floats) -> Floats:
        """As the 68-point networks have a face."""
        return Framing(
            self.framing.size, self.framing.face, "upright", guide, IBUG68
        ).around_points(guide)

    def estimate(self, guide: Floats) -> Floats:
        """The mean shape, with each point moved as its neighbours among the 68 are."""
        frame = self.head_frame(guide)
        moved = self.framing.mean_shape + self.weights @ (apply(frame, guide) - self.guide_shape)
        return apply(np.linalg.inv(frame), moved)

    def frames(self, guide: Floats) -> list[Floats]:
        """The face's view, and the head's if some points lie beyond the face."""
        return [self.face_frame(guide), self.head_frame(guide)][: 1 + (not self.in_face.all())]

    def combined(self, close: Floats, wide: Floats) -> Floats:
        """A row for each point, from those of the two views."""
        return np.where(self.in_face[:, None], wide + CLOSE_WEIGHT * (close - wide), wide)

    def held_to_estimate(self, points: Floats, guide: Floats) -> Floats:
        estimate = self.estimate(guide)
        change = points - estimate
        reach = np.where(self.in_face[:, None], FACE_REACH, HEAD_REACH) * spread(guide)
        change /= np.maximum(np.linalg.norm(change, axis=1, keepdims=True) / reach, 1)
        shares: Floats = np.where(self.follows_gaze[:, None], 1, 1 - ESTIMATE_WEIGHT)
        return estimate + change * shares

    @cached_property
    def in_face(self) -> Floats:
        """The template's face points that the face's view holds."""
        template, centre = self.framing.template, self.framing.centre
        framed = apply(self.face_frame(self.guide_shape), self.framing.mean_shape)
        held = (np.abs(framed - centre) < VIEW_SHARE * centre).all(axis=1)
        return held & np.isin(np.arange(len(template)), template.face)

    @cached_property
    def follows_gaze(self) -> Floats:
        """The pupils and irises, of which the 68 tell nothing."""
        template, irises = self.framing.template, []
        if "irises" in template.regions:
            irises = template.indices("irises")
            irises += [
                n for eye in ("left_eye", "right_eye") for n in template.anchors.get(eye, ())
            ]
        return np.isin(np.arange(len(template)), irises)

    @cached_property
    def weights(self) -> Floats:
        """By inverse distance, `(N, 68)`."""
        squares = ((self.framing.mean_shape[:, None] - self.guide_shape) ** 2).sum(axis=2)
        weights = (squares + (0.02 * spread(self.guide_shape)) ** 2) ** -1.5
        for line in _FOLLOWED.keys() & self.framing.template.lines.keys():
            others = np.delete(np.arange(len(IBUG68)), list(_FOLLOWED[line]))
            weights[np.ix_(np.array(self.framing.template.indices(line)), others)] = 0
        return weights / weights.sum(axis=1, keepdims=True)
