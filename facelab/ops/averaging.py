"""Mean faces."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, Image, Size, size_of
from facelab.core.errors import InputError
from facelab.core.geometry import resize, scaled_size
from facelab.core.notices import Progress, Tell, quietly, warn
from facelab.core.parallel import in_order
from facelab.core.portrait import Picture, Portrait
from facelab.core.template import Template
from facelab.io.files import PathLike
from facelab.io.images import read_image
from facelab.ops import alignment, texture
from facelab.ops.face_region import Window, window_around
from facelab.ops.filling import FILL, Colour
from facelab.ops.lips import SHUT, Opening, has_lips
from facelab.ops.members import Groups, Member, Photos, Points, in_group, members_of
from facelab.ops.reshaping import in_shape

GROUP = options.Option[str | None]("group", None, "One group, in place of everyone.")


TEXTURE = options.Flag("texture", True, "Keep the fine detail that a plain mean loses.")
KEPT_DETAIL = 0.92  # Of the members'. All of it looks oversharpened, since their edges differ.


@dataclass(frozen=True)
class Contribution:
    """What one face adds to a mean."""

    picture: Image  # In the mean's shape.
    amplitudes: Floats
    detail: float  # Of the photo itself.
    gap: float  # Between its lips.

    @classmethod
    def of(
        cls, image: Image, points: Floats, picture: Image, shape: Floats, template: Template
    ) -> "Contribution":
        span = texture.eye_span(shape, template)
        # A photo that is much larger than the canvas has detail which the canvas can't hold.
        shrink = min(1, 1.3 * span / texture.eye_span(points, template))
        window, corner = window_around(points[template.face], size_of(image))
        face = resize(image[window], scaled_size(size_of(image[window]), shrink))
        return cls(
            picture,
            texture.Spectrum.of(picture, span).amplitudes(),
            texture.face_detail(face, (points - corner) * shrink, template),
            Opening.of(points, template).gap if has_lips(template) else 0.0,
        )


class RunningMean:
    """A weighted mean of arrays, one at a time."""

    value: Any = None
    weight = 0.0

    def add(self, array: Any, weight: float) -> None:
        if weight > 0:
            self.weight += weight
            if self.value is None:
                self.value = np.zeros(np.shape(array), np.float32)
            cv2.accumulateWeighted(array, self.value, weight / self.weight)


class Averager:
    """The mean of faces in one shape, and of their texture. It keeps none of them."""

    def __init__(self, shape: Floats, template: Template) -> None:
        self.shape, self.template = shape, template
        self.colours, self.amplitudes, self.detail, self.mouths = (RunningMean() for _ in range(4))

    def add(self, face: Contribution, weight: float) -> None:
        self.colours.add(face.picture, weight)
        self.amplitudes.add(face.amplitudes, weight)
        self.detail.add(np.full((1, 1), face.detail, np.float32), weight)
        if face.gap > SHUT:  # A shut mouth, stretched open, has only lips to show.
            self.mouths.add(
                face.picture[self._mouth(face.picture)[0]], weight * (face.gap - SHUT) ** 2
            )

    def plain(self) -> Image:
        return cv2.convertScaleAbs(self.colours.value)

    def textured(self) -> Image:
        colours, span = self.colours.value.copy(), texture.eye_span(self.shape, self.template)
        if self.mouths.value is not None:
            window, corner = self._mouth(colours)
            opening = Opening.of(self.shape - corner, self.template)
            opacity = opening.opacity(*opening.coordinates(size_of(colours[window])))
            colours[window] += (self.mouths.value - colours[window]) * (opacity * opening.openness)[
                ..., None
            ]
        picture = texture.with_amplitudes(colours, self.amplitudes.value, span)
        wanted = KEPT_DETAIL * self.detail.value.item()
        return texture.with_face_detail(picture, self.shape, self.template, wanted)

    def _mouth(self, picture: Floats) -> tuple[Window, Floats]:
        return window_around(self.template.select(self.shape, "inner_mouth"), size_of(picture))


def average(
    images: Photos,
    weights: Sequence[float] | None = None,
    points: Points = None,
    size: Size = alignment.SIZE.default,
    *,
    groups: Groups = None,
    group: str | None = GROUP.default,
    texture: bool = TEXTURE.default,
    fill: Colour | None = FILL.default,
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
    texture : bool
        Keep the faces' fine detail (Tiddeman, Burt and Perrett, 2001). Otherwise the plain mean.
    fill : str or (r, g, b), optional
        The colour where a photo runs out. By default its edge fades softly.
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
        mean = mean_of(in_group(members, group), size, progress, TEXTURE.check(texture), fill)
    return mean if any(member.was_portrait for member in members) else mean.image


def mean_of(
    members: list[Member],
    size: Size,
    progress: Progress = quietly,
    texture: bool = TEXTURE.default,
    fill: Colour | None = None,
) -> Portrait:
    shape, first = mean_shape(members, size)[0], members[0]
    total = averaged(members, shape, size, progress, fill)
    picture = total.textured() if texture else total.plain()
    mean = Portrait(picture, shape, first.template, "mean", first.point_format)
    weighted = len({member.weight for member in members}) > 1 or None
    settings = {"template": first.template.name, "size": size, "texture": texture, "fill": fill}
    return mean.after("average", photos=len(members), weighted=weighted, **settings)


def averaged(
    members: list[Member],
    shape: Floats,
    size: Size,
    progress: Progress = quietly,
    fill: Colour | None = None,
) -> Averager:
    total = Averager(shape, template := members[0].template)

    def warped(member: Member) -> Contribution:
        image = read_image(member.source)
        picture = in_shape(image, member.points, template, shape, size, fill).image
        return Contribution.of(image, member.points, picture, shape, template)

    faces = progress(in_order(warped, members), "Averaging", len(members))
    for member, face in zip(members, faces, strict=True):
        total.add(face, member.weight)
    return total


def mean_shape(members: list[Member], size: Size) -> tuple[Floats, Floats]:
    """The mean shape on the canvas, and each member's shape fitted to it."""
    shapes, weights = [m.points for m in members], np.array([m.weight for m in members])
    if not weights.any():
        raise InputError("the weights are all 0")
    return alignment.procrustes(shapes, members[0].template, size, weights)
