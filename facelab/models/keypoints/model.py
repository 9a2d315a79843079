"""A keypoint model: a pass on the face's box, then more on crops framed by the points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from facelab.core.arrays import Floats, Image, as_points
from facelab.core.errors import CheckpointError
from facelab.core.geometry import apply, corners, crop, similarity
from facelab.core.template import Template
from facelab.models import checkpoint
from facelab.models.checkpoint import Network
from facelab.models.keypoints.framing import Framing
from facelab.models.keypoints.transfer import Transfer

BATCH = 8
MOST_PASSES = 3  # After the one on the box.
SETTLED = 0.12  # A crop that would move by less than this share of its side is good enough.
STILL = 0.05  # The same, from one frame of a video to the next.
# Expected errors, as shares of the crop's side.
CLEAR = 0.011  # Most of 300-W's validation faces stay below it.
UNCLEAR = (0.010, 0.012)  # From where a further pass begins to count, to where it does in full.
HALF_CONFIDENT = 0.02  # Validation faces then have an NME of 6 to 7, about twice the usual.
DOUBTFUL, LOST = 0.025, 0.05  # The crop may hold no upright face, and probably holds none.
TURNED_GAIN = 0.6  # Another turn wins only if it leaves at most this share of the error.
GUIDE_WEIGHT = 0.43  # Beside one pass of the larger network.
GUIDED_ZOOM = 1.08  # The guide has found the face, so the crop needs less margin.


@dataclass(frozen=True)
class Fit:
    points: Floats  # (N, 2)
    error: float | None  # As the network expects it, if it has learned to.
    frame: Floats  # The crop that the points were seen in.
    from_box: bool = False
    errors: Floats | None = None  # (N,): each point's, in the photo's pixels.
    visibility: Floats | None = None  # (N,)
    guide: "Fit | None" = None  # The fit that framed this one.

    @property
    def confidence(self) -> float | None:
        return None if self.error is None else 1 / (1 + (self.error / HALF_CONFIDENT) ** 4)

    @property
    def lost(self) -> bool:
        return self.error is not None and self.error > LOST


@dataclass(frozen=True)
class PointModel:
    """With a `guide`, that model frames the face for this one."""

    network: Network
    framing: Framing
    guide: "PointModel | None" = None
    transfer: Transfer | None = None  # For a scheme other than the guide's.

    @property
    def template(self) -> Template:
        return self.framing.template

    def place(
        self, image: Image, boxes: Floats, turns: Sequence[int] = (), other_turns: bool = True
    ) -> list[Fit]:
        """A fit for each box, whose face is turned clockwise by its entry in `turns`, in degrees.

        With `other_turns`, a face that fits badly is tried at the other quarter turns too.
        """
        if self.guide:
            return self.polish(image, self.guide.place(image, boxes, turns, other_turns))
        turns = turns or [0] * len(boxes)
        first = self._look(image, list(map(self.framing.around_box, boxes, turns)))
        fits = self._settle(image, [replace(fit, from_box=True) for fit in first])
        for face, fit in enumerate(fits):
            if other_turns and max(first[face].error or 0, fit.error or 0) > DOUBTFUL:
                fits[face] = self._best_turn(image, boxes[face], turns[face], fit)
        return fits

    def follow(self, image: Image, last: Sequence[Fit]) -> list[Fit]:
        """Each face's fit in the next frame. A still face keeps its crop, and so its points."""
        if self.guide:
            guided = [fit.guide if self.transfer and fit.guide else fit for fit in last]
            return self.polish(image, self.guide.follow(image, guided))
        frames = [self.framing.around_points(fit.points) for fit in last]
        for face, fit in enumerate(last):
            if self._movement(fit.frame, frames[face]) < STILL:
                frames[face] = fit.frame
        return self._settle(image, self._look(image, frames))

    def _settle(self, image: Image, first: list[Fit]) -> list[Fit]:
        """Frame each face by its points again until they would hardly move the crop."""
        fits = list(first)
        if self.framing.refit == "none":
            return fits
        moving = [*range(len(fits))]
        for _ in range(MOST_PASSES):
            wanted = {face: self.framing.around_points(fits[face].points) for face in moving}
            moving = [face for face in moving if not self._settled(fits[face], wanted[face])]
            seen = self._look(image, [wanted[face] for face in moving])
            for face, fit in zip(moving, seen, strict=True):
                fits[face] = fit
        return fits

    def _best_turn(self, image: Image, box: Floats, turn: int, fit: Fit) -> Fit:
        frames = [self.framing.around_box(box, turn + more) for more in (90, 180, 270)]
        rival = min(self._look(image, frames), key=lambda other: other.error or 0)
        if rival.lost:
            return fit
        [rival] = self._settle(image, [replace(rival, from_box=True)])
        return rival if (rival.error or 0) < TURNED_GAIN * (fit.error or 0) else fit

    def polish(self, image: Image, guided: list[Fit]) -> list[Fit]:
        """This model's answer to the mirror of its guide's crop, mixed with the guide's.

        The two then err less alike. An unclear face is seen unmirrored as well.
        """
        if self.transfer:
            return [self._transferred(image, fit, self.transfer) for fit in guided]
        zoom = similarity(self.framing.centre, self.framing.centre, GUIDED_ZOOM)
        frames = [zoom @ self.framing.around_points(fit.points) for fit in guided]
        mirrored = self._look(image, [self.framing.mirror @ frame for frame in frames])
        # The share grows gradually, or points would jump in a video.
        shares = np.interp([fit.error or 0 for fit in mirrored], UNCLEAR, (0, 1))
        unclear = np.flatnonzero(shares).tolist()
        plain = self._look(image, [frames[face] for face in unclear])
        passes = [list(pair) for pair in zip(guided, mirrored, strict=True)]
        for face, fit in zip(unclear, plain, strict=True):
            passes[face].append(fit)
        return [
            _mixed(own, [GUIDE_WEIGHT, 1, share]) for own, share in zip(passes, shares, strict=True)
        ]

    def _transferred(self, image: Image, guide: Fit, transfer: Transfer) -> Fit:
        """The network has met few faces, so the guide says how well this one can be seen."""
        frames = transfer.frames(guide.points)
        seen = self._look(image, frames)
        if self.template.mirror_pairs:
            mirrored = self._look(image, [self.framing.mirror @ frame for frame in frames])
            seen = [_mixed(pair, [0.5, 0.5]) for pair in zip(seen, mirrored, strict=True)]
        close, wide = (np.c_[fit.points, np.asarray(fit.errors)] for fit in (seen[0], seen[-1]))
        points, errors = np.hsplit(transfer.combined(close, wide), [2])
        return replace(
            guide,
            points=transfer.held_to_estimate(points, guide.points),
            errors=np.maximum(errors[:, 0], transfer.weights @ np.asarray(guide.errors)),
            visibility=None if guide.visibility is None else transfer.weights @ guide.visibility,
            guide=guide,
        )

    def _look(self, image: Image, frames: list[Floats]) -> list[Fit]:
        fits, size = list[Fit](), self.framing.size
        for start in range(0, len(frames), BATCH):
            batch = frames[start : start + BATCH]
            answers = self.network(np.stack([crop(image, frame, size) for frame in batch]))
            fits += map(self._fit, batch, answers)
        return fits

    def _fit(self, frame: Floats, answer: Floats) -> Fit:
        """A network answers x and y, and then perhaps an error and a visibility."""
        area = frame[0, 0] * frame[1, 1] - frame[0, 1] * frame[1, 0]
        answer = answer[self.template.twins] if area < 0 else answer
        fit = Fit(apply(np.linalg.inv(frame), answer[:, :2]), None, frame)
        if answer.shape[1] == 2:
            return fit
        return replace(
            fit,
            error=float(answer[:, 2].mean()) / self.framing.size[0],
            errors=answer[:, 2].astype(float) / np.sqrt(abs(area)),
            visibility=answer[:, 3].astype(float) if answer.shape[1] > 3 else None,
        )

    def _settled(self, fit: Fit, wanted: Floats) -> bool:
        """A first pass is trusted only by a network that knows its error, and expects little."""
        if fit.from_box and not (fit.error and fit.error < CLEAR):
            return False
        return self._movement(fit.frame, wanted) < SETTLED

    def _movement(self, old: Floats, new: Floats) -> float:
        edge = corners(self.framing.size)
        moved = apply(new @ np.linalg.inv(old), edge)
        return float(np.abs(moved - edge).max() / max(self.framing.size))


def _mixed(fits: Sequence[Fit], weights: Sequence[float]) -> Fit:
    """Their weighted mean, in the first one's frame. What a fit lacks comes from the others."""

    def mean(values: list[Any]) -> Any:
        known = [n for n, value in enumerate(values) if value is not None]
        shares = np.take(weights, known)
        return (
            np.tensordot(shares / shares.sum(), [values[n] for n in known], 1)[()]
            if known
            else None
        )

    names = ("points", "error", "errors", "visibility")
    return replace(fits[0], **{name: mean([getattr(fit, name) for fit in fits]) for name in names})


def load(path: Path) -> PointModel:
    model, guide = _load(path.absolute(), checkpoint.modified(path))
    if guide is None:
        return model
    return replace(model, guide=load(checkpoint.locate(f"{guide}.onnx")))


@lru_cache(maxsize=16)
def _load(path: Path, _modified: int) -> tuple[PointModel, str | None]:
    record = checkpoint.read_record(path)
    network = checkpoint.open_network(path)
    try:
        framing = Framing.from_record(record["framing"])
        blank = np.zeros((1, *framing.size[::-1], 3), np.uint8)
        fits = network(blank)[0, :, :2].shape == framing.mean_shape.shape
    except Exception:  # ONNX Runtime's errors share no narrower base.
        fits = False
    if not fits:
        raise CheckpointError(f"{path}: not a keypoint model, or the record beside it is another's")
    transfer = (
        Transfer(framing, as_points(record["guide_shape"])) if "guide_shape" in record else None
    )
    return PointModel(network, framing, transfer=transfer), record.get("guide")
