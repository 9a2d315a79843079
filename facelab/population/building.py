"""The second pass over a set of photos: their means and components."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, Image, Size
from facelab.core.errors import InputError
from facelab.core.geometry import apply, corners, crop, resize, scaled_size, similarity
from facelab.core.parallel import in_order
from facelab.io.images import read_image
from facelab.ops import alignment, face_region
from facelab.population import pca
from facelab.population.members import (
    Groups,
    Member,
    Photos,
    Points,
    Progress,
    Tell,
    find_members,
    quietly,
    warn,
)
from facelab.population.statistics import Mean, covering, in_shape, unaligned, value_channel

TEXTURE_SIDE, SURROUND_SIZE = 256, (80, 80)
DEFAULT_COMPONENTS = 300


class Sum:
    """A weighted mean of pictures, one at a time."""

    def __init__(self, size: Size) -> None:
        self.total, self.weight = np.zeros((*size[::-1], 3), np.float32), 0.0

    def add(self, image: Image, weight: float) -> None:
        if weight > 0:
            self.weight += weight
            cv2.accumulateWeighted(image, self.total, weight / self.weight)

    def mean(self) -> Image:
        return cv2.convertScaleAbs(self.total)


def average(
    images: Photos,
    weights: Sequence[float] | None = None,
    points: Points = None,
    size: Size = alignment.DEFAULT_SIZE,
    *,
    groups: Groups = None,
    group: str | None = None,
    tell: Tell = warn,
    progress: Progress = quietly,
) -> Image:
    """The mean face of a folder, a zip or a list of photos, or of one `group` of them.

    Memory doesn't grow with their number. `Population.build` explains the other arguments.
    """
    size = options.size(size)
    with tempfile.TemporaryDirectory() as scratch:
        members = find_members(images, points, groups, weights, (), Path(scratch), tell, progress)
        if group is not None:
            members = [m for m in members if str(group).casefold() in map(str.casefold, m.groups)]
            if not members:
                raise InputError(f"the group {group!r} has no members")
        shape, total = _mean_shape(members, size)[0], Sum(size)

        def warped(member: Member) -> Image:
            return in_shape(read_image(member.source), member.subject.points, shape, size)

        pictures = progress(in_order(warped, members), "Averaging", len(members))
        for member, picture in zip(members, pictures, strict=True):
            total.add(picture, member.weight)
    return total.mean()


def statistics_of(
    photos: Photos,
    points: Points,
    groups: Groups,
    weights: Sequence[float] | None,
    components: int,
    leave_out: Iterable[str],
    tell: Tell,
    progress: Progress,
) -> dict[str, Any]:
    """The fields of `Statistics`."""
    components, size = (
        options.whole_number("components", components, 1, 5000),
        alignment.DEFAULT_SIZE,
    )
    with tempfile.TemporaryDirectory() as scratch:
        members = find_members(
            photos, points, groups, weights, leave_out, Path(scratch), tell, progress
        )
        if len(members) < 2:
            raise InputError("a population needs at least two photos with a face, and there is one")
        shape, fitted = _mean_shape(members, size)
        face_frame, face_mask = _face_frame(shape)
        photo_size = members[0].subject.size
        frame = scaled_size(photo_size, TEXTURE_SIDE / max(photo_size))

        def pictures(member: Member) -> tuple[Image, Image, Floats]:
            image = read_image(member.source)
            texture = in_shape(image, member.subject.points, shape, size)
            return texture, unaligned(image, frame), face_values(texture, face_frame, face_mask)

        names = sorted({group for member in members for group in member.groups if member.weight})
        sums, plain = {name: Sum(size) for name in (None, *names)}, Sum(frame)
        colours = np.empty((len(members), 3 * face_mask.sum()), np.uint8)
        values = np.empty((len(members), frame[0] * frame[1]), np.uint8)
        canvases = np.empty((len(members), *SURROUND_SIZE, 3), np.uint8)
        stream = progress(in_order(pictures, members), "Averaging", len(members))
        for row, (member, (texture, small, face)) in enumerate(zip(members, stream, strict=True)):
            for name in sums.keys() & {None, *member.groups}:
                sums[name].add(texture, member.weight)
            plain.add(small, 1)
            canvases[row] = resize(texture, SURROUND_SIZE)
            colours[row], values[row] = face, value_channel(small).ravel()

    amounts = np.array([member.weight for member in members])
    means = {}
    for name, total in sums.items():
        belongs = np.array([name is None or name in member.groups for member in members])
        means[name] = Mean(total.mean(), np.average(fitted, 0, amounts * belongs), belongs)
    raw = np.array([raw_shape(m.subject.points, m.subject.size, photo_size) for m in members])
    data = {"colour": colours, "classic": values, "procrustes": fitted, "raw": raw}
    pcas = {k: pca.fit(rows.reshape(len(members), -1), components) for k, rows in data.items()}
    scores = pcas["colour"].scores.astype(np.float32)
    whole = means.pop(None)
    return {
        "whole": Mean(whole.texture, shape, whole.members),
        "groups": means,
        "pcas": pcas,
        "surrounds": np.tensordot(scores.T / (len(members) - 1), canvases, 1).astype(np.float16),
        "face_frame": face_frame,
        "face_mask": face_mask,
        "unaligned": plain.mean(),
        "weighted": bool(np.ptp(amounts) > 0),
        "names": [member.name for member in members],
    }


def face_values(texture: Image, frame: Floats, mask: Floats) -> Floats:
    """What the "colour" components are made of: the face's pixels, in the mean shape."""
    return (
        crop(texture, frame, mask.shape[::-1], cv2.BORDER_REPLICATE)
        .reshape(-1, 3)
        .compress(mask.ravel(), 0)
        .ravel()
    )


def raw_shape(points: Floats, size: Size, frame: Size) -> Floats:
    """The points where the photo has them, and its four corners."""
    return np.vstack([apply(covering(size, frame), points), corners(frame)])


def _mean_shape(members: list[Member], size: Size) -> tuple[Floats, Floats]:
    """The mean shape on the canvas, and each member's shape fitted to it."""
    shapes, weights = [m.subject.points for m in members], np.array([m.weight for m in members])
    if not weights.any():
        raise InputError("the weights are all 0")
    return alignment.procrustes(shapes, size, weights)


def _face_frame(shape: Floats) -> tuple[Floats, Floats]:
    polygon = face_region.outline(shape)
    low, high = polygon.min(axis=0), polygon.max(axis=0)
    scale = 0.96 * TEXTURE_SIDE / max((high - low).max(), 1)
    frame = similarity((low + high) / 2, ((TEXTURE_SIDE - 1) / 2,) * 2, scale)
    if len(polygon) < 3:
        raise InputError("a population needs at least three points that aren't in a line")
    return frame, face_region.mask(apply(frame, polygon), (TEXTURE_SIDE,) * 2, 0) > 0
