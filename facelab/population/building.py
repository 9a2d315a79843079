"""The second pass over a set of photos: their means and components."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from facelab.core import limits, options
from facelab.core.arrays import Floats
from facelab.core.errors import InputError
from facelab.core.geometry import resize
from facelab.core.notices import Progress
from facelab.core.parallel import in_order
from facelab.io.images import read_image
from facelab.io.names import natural_key
from facelab.ops import alignment
from facelab.ops.averaging import Averager, Contribution, RunningMean, mean_shape
from facelab.ops.members import Member
from facelab.population import pca
from facelab.population.layout import Layout, Sample
from facelab.population.spaces import SPACES
from facelab.population.statistics import Mean

COMPONENTS = options.Whole("components", 300, "The most to keep.", 1, 5000)
WITHOUT = options.Option[list[str] | None](
    "without", None, "A region that the components leave out, such as hair.", many=True
)
FULL_SIZE = options.Flag(
    "full_size", False, "Give classic eigenfaces the first photo's size, in place of 256 px."
)
SURROUND_SIZE = (80, 80)


def statistics_of(
    members: list[Member],
    components: int,
    progress: Progress,
    without: Sequence[str] = (),
    full_size: bool = False,
) -> dict[str, Any]:
    """The fields of `Statistics`."""
    if len(members) < 2:
        raise InputError("a population needs at least two photos with a face, and there is one")
    size, count = alignment.SIZE.default, len(members)
    shape, fitted = mean_shape(members, size)
    layout = Layout.around(members[0].template, shape, size, members[0].size).without(without)
    if full_size:
        pixels = count * int(np.prod(layout.photo_size))
        limits.check("the photos at full size", pixels, limits.PIXELS, "pixels")
        layout = replace(layout, unaligned_side=max(layout.photo_size))

    def measured(member: Member) -> tuple[Sample, Contribution, dict[str, Floats]]:
        sample = Sample(layout, read_image(member.source), member.points)
        face = Contribution.of(sample.image, sample.points, sample.texture, shape, layout.template)
        return sample, face, {name: space.values(sample) for name, space in SPACES.items()}

    names = sorted(
        {g for member in members for g in member.groups if member.weight}, key=natural_key
    )
    totals, plain = (
        {name: Averager(shape, layout.template) for name in (None, *names)},
        RunningMean(),
    )
    data: dict[str, Floats] = {}
    canvases = np.empty((count, *SURROUND_SIZE, 3), np.uint8)
    stream = progress(in_order(measured, members), "Averaging", count)
    for row, (member, (sample, face, values)) in enumerate(zip(members, stream, strict=True)):
        for name in totals.keys() & {None, *member.groups}:
            totals[name].add(face, member.weight)
        plain.add(sample.unaligned, 1)
        canvases[row] = resize(sample.texture, SURROUND_SIZE)
        data = data or {name: np.empty((count, len(v)), v.dtype) for name, v in values.items()}
        for name, own in values.items():
            data[name][row] = own

    amounts = np.array([member.weight for member in members])
    means = {}
    for name, total in totals.items():
        belongs = np.array([name is None or name in member.groups for member in members])
        means[name] = Mean.of(total, np.average(fitted, 0, amounts * belongs), belongs)
    pcas = {name: pca.fit(rows, components) for name, rows in data.items()}
    scores = pcas["colour"].scores.astype(np.float32)
    whole = means.pop(None)
    return {
        "layout": layout,
        "whole": replace(whole, shape=shape),
        "groups": means,
        "pcas": pcas,
        "surrounds": np.tensordot(scores.T / (count - 1), canvases, 1).astype(np.float16),
        "unaligned": cv2.convertScaleAbs(plain.value),
        "weighted": bool(np.ptp(amounts) > 0),
        "names": [member.name for member in members],
    }
