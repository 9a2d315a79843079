"""One person's soft masks: the network's two views of them, laid onto the photo."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, Image, Size, size_of
from facelab.core.face import Face
from facelab.core.geometry import apply, corners, resizing, scaled_size, similarity
from facelab.io.images import preview_png
from facelab.models.checkpoint import Network
from facelab.models.detection.search import probability
from facelab.models.segmentation import views
from facelab.models.segmentation.guided_filter import guided
from facelab.models.segmentation.views import PARTS

_FACE = ("skin", "nose", "glasses", "eyes", "brows", "mouth", "lips")
# What can be asked for. CelebAMask-HQ's own "skin" leaves the nose out, which no user expects.
MASKS = {part: (part,) for part in PARTS} | {
    "skin": ("skin", "nose"),
    "face": _FACE,
    "head": (*_FACE, "ears", "hair", "hat"),
    "person": PARTS,
}
WORKING_FACE_SIDE, WORKING_PIXELS = 160, 400_000  # Edges are found at the smaller of these.
EDGE_RADIUS, EDGE_SMOOTHING, EDGE_CONTRAST = 3, 60.0, 1.5
SEAM = 0.2  # The share of the head view's side over which it fades into the body view.


@dataclass(frozen=True)
class Reading:
    logits: Floats  # (1 + parts, H, W)
    matrix: Floats  # From the photo to those cells.

    @cached_property
    def shares(self) -> Floats:
        """Each part's share of the person, `(parts, H, W)`."""
        odds = np.exp(self.logits[1:] - self.logits[1:].max(axis=0))
        return odds / odds.sum(axis=0)


@dataclass(frozen=True, eq=False)
class Segmentation:
    """One person in a photo. `facelab.segment` makes it."""

    image: Image = field(repr=False)
    face: Face
    head: Reading = field(repr=False)
    body: Reading = field(repr=False)

    def mask(self, parts: str | Sequence[str] = "person") -> Floats:
        """How much of each pixel is that part of the person, or one of those parts.

        Parameters
        ----------
        parts : str or list of str
            "person", "head", "face", "skin", "hair", "hat", "glasses", "eyes", "brows", "nose",
            "lips", "mouth" (its inside), "ears", "jewellery", "neck" or "clothes".

        Returns
        -------
        (H, W) float32 array
            From 0 to 1, at the photo's size.

        Examples
        --------
        >>> hair = facelab.segment("a.jpg").mask("hair")
        """
        result = np.zeros(self.image.shape[:2], np.float32)
        window, matrix, size = self._working_frame()
        rough = self.rough_mask(parts, matrix, size)
        fine = guided(self.image[window], rough, EDGE_RADIUS, EDGE_SMOOTHING)
        result[window] = cv2.addWeighted(fine, EDGE_CONTRAST, fine, 0, (1 - EDGE_CONTRAST) / 2)
        return result.clip(0, 1, out=result)

    def extent(self, parts: Sequence[str] = PARTS) -> Floats:
        """Points of the photo around the person, or around some of their parts."""
        outline = []
        for own in (self.head, self.body):
            share = own.shares[[PARTS.index(part) for part in parts]].sum(axis=0)
            found = ((own.logits[0] > 0) & (share > 0.5)).astype(np.uint8)
            cells = cv2.findNonZero(cv2.morphologyEx(found, cv2.MORPH_OPEN, np.ones((3, 3))))
            if cells is not None:
                outline.append(
                    apply(np.linalg.inv(own.matrix), cv2.convexHull(cells).reshape(-1, 2))
                )
        return np.vstack([np.empty((0, 2)), *outline])

    def _repr_png_(self) -> bytes:
        from facelab.viz.parts import draw_parts

        return preview_png(draw_parts(self))

    def moved(self, image: Image, matrix: Floats) -> "Segmentation":
        """The same person in `image`, into which `matrix` has mapped the photo."""
        head, body = (
            Reading(own.logits, own.matrix @ np.linalg.inv(matrix))
            for own in (self.head, self.body)
        )
        return replace(self, image=image, head=head, body=body)

    def _working_frame(self) -> tuple[tuple[slice, slice], Floats, Size]:
        """The part of the photo that was looked at, and a smaller frame for it."""
        seen = np.vstack(
            [
                apply(np.linalg.inv(own.matrix), 1.04 * corners(size_of(own.logits[0])) - 2)
                for own in (self.head, self.body)
            ]
        )
        low = np.clip(seen.min(axis=0), 0, np.subtract(size_of(self.image), 1)).astype(int)
        high = np.clip(seen.max(axis=0) + 1, low + 1, size_of(self.image)).astype(int)
        cells = np.sqrt(abs(np.linalg.det(self.head.matrix))) * views.STRIDE
        scale = min(1, cells * WORKING_FACE_SIDE / views.HEAD_FACE_SIDE)
        size = scaled_size(high - low, min(scale, np.sqrt(WORKING_PIXELS / (high - low).prod())))
        matrix = resizing(tuple(high - low), size) @ similarity(low, (0, 0))
        return np.s_[low[1] : high[1], low[0] : high[0]], matrix, size

    def rough_mask(self, names: str | Sequence[str], matrix: Floats, size: Size) -> Floats:
        """As the network has it, in a frame of `size` into which `matrix` maps the photo."""
        names = names if isinstance(names, list | tuple) else [names]  # type: ignore[list-item]
        parts = sorted(
            {PARTS.index(p) for name in names for p in options.choice("part", name, MASKS)}
        )

        def laid(values: Floats, reading: Reading) -> Floats:
            onto = matrix @ np.linalg.inv(reading.matrix)
            return cv2.warpAffine(values, onto[:2], size, borderMode=cv2.BORDER_REPLICATE)

        side = len(self.head.logits[0])
        ramp = np.minimum(np.arange(side), np.arange(side)[::-1]).astype(np.float32) / (SEAM * side)
        nearness = laid(np.outer(ramp.clip(0, 1), ramp.clip(0, 1)), self.head)

        def mixed(head: Floats, body: Floats, weight: float) -> Floats:
            return cv2.blendLinear(
                laid(head, self.head),
                laid(body, self.body),
                weight * nearness,
                1 - weight * nearness,
            )

        # The body view has the context to tell whose a shoulder is, so it keeps a say.
        person = probability(mixed(self.head.logits[0], self.body.logits[0], 0.6).clip(-30, 30))
        if len(parts) == len(PARTS):
            return person
        head, body = (own.shares[parts].sum(axis=0) for own in (self.head, self.body))
        return person * mixed(head, body, 1)


def segmented(network: Network, image: Image, face: Face) -> Segmentation:
    box = np.array(face.box)

    def read(view: views.View) -> Reading:
        seen = views.network_input(image, box, view)
        plain, mirrored = network(np.stack([seen, views.mirrored(seen)]))
        logits = (plain + mirrored[..., ::-1]) / 2
        return Reading(logits, resizing(view[1], size_of(logits[0])) @ view[0])

    head, body = views.head_view(box, face.turn), views.body_view(box, face.turn, size_of(image))
    return Segmentation(image, face, read(head), read(body))
