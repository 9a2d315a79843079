"""Mean faces."""

from collections.abc import Sequence

import cv2
import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, Image, Size
from facelab.core.errors import InputError
from facelab.core.notices import Progress, Tell, quietly, warn
from facelab.core.parallel import in_order
from facelab.core.portrait import Picture, Portrait
from facelab.io.files import PathLike
from facelab.io.images import read_image
from facelab.ops import alignment
from facelab.ops.members import Groups, Member, Photos, Points, in_group, members_of
from facelab.ops.reshaping import in_shape

GROUP = options.Option[str | None]("group", None, "One group, in place of everyone.")


class Averager:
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
    size: Size = alignment.SIZE.default,
    *,
    groups: Groups = None,
    group: str | None = GROUP.default,
    model: PathLike | None = None,
    tell: Tell = warn,
    progress: Progress = quietly,
) -> Picture:
    """The mean face of any number of photos. Memory doesn't grow with their number.

    Parameters
    ----------
    images : folder, zip, or iterable of those and of images
    weights : list of float, optional
    points : "files" or list, optional
        The point file beside each photo, or each photo's points. By default they are predicted.
    size : (width, height)
    groups : path or list, optional
        A CSV of labels, or each photo's groups. Subfolders are groups too.
    group : str, optional
        Average only its members.
    model : str or path, optional
        As in `landmarks`.
    tell : function, optional
        Hears each `Notice`, such as of a skipped photo. By default they are warnings.
    progress : function, optional
        Wraps the items of each pass, given a label and their number.

    Returns
    -------
    (H, W, 3) uint8 array, or Portrait for Portraits

    Examples
    --------
    >>> mean = facelab.average(["a.jpg", "b.jpg"], weights=[1, 2])
    """
    size = alignment.SIZE.check(size)
    with members_of(
        images, points, groups, weights, model=model, tell=tell, progress=progress
    ) as members:
        mean = mean_of(in_group(members, group), size, progress)
    return mean if any(member.was_portrait for member in members) else mean.image


def mean_of(members: list[Member], size: Size, progress: Progress = quietly) -> Portrait:
    shape, total, first = mean_shape(members, size)[0], Averager(size), members[0]

    def warped(member: Member) -> Image:
        return in_shape(
            read_image(member.source), member.points, member.template, shape, size
        ).image

    pictures = progress(in_order(warped, members), "Averaging", len(members))
    for member, picture in zip(members, pictures, strict=True):
        total.add(picture, member.weight)
    return Portrait(total.mean(), shape, first.template, "mean", first.point_format)


def mean_shape(members: list[Member], size: Size) -> tuple[Floats, Floats]:
    """The mean shape on the canvas, and each member's shape fitted to it."""
    shapes, weights = [m.points for m in members], np.array([m.weight for m in members])
    if not weights.any():
        raise InputError("the weights are all 0")
    return alignment.procrustes(shapes, members[0].template, size, weights)
