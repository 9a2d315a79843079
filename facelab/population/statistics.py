"""What a population holds, and how a photo is brought into its terms."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, Image, Size, size_of
from facelab.core.errors import InputError
from facelab.core.geometry import apply, corners, crop, fit_similarity, similarity
from facelab.core.schemes import HEAD_POINT_COUNT
from facelab.io.images import ImageLike
from facelab.models.keypoints import landmarks
from facelab.models.keypoints.head import core_of
from facelab.ops.face_region import window_around
from facelab.ops.subjects import PointsLike, find_subject
from facelab.population.pca import Pca
from facelab.warps.piecewise import warp

TEXTURE_KINDS, SHAPE_KINDS = ("colour", "classic"), ("procrustes", "raw")


@dataclass(frozen=True)
class Mean:
    texture: Image  # On the population's canvas, warped to the whole population's mean shape.
    shape: Floats
    members: Floats  # Booleans: who belongs.


@dataclass(frozen=True)
class Statistics:
    whole: Mean
    groups: dict[str, Mean]
    pcas: dict[str, Pca] = field(repr=False)  # By kind.
    face_frame: Floats  # The map from the canvas to the frame of the "colour" components.
    face_mask: Floats = field(repr=False)  # Booleans: the pixels of that frame that they cover.
    # A small picture for each: how the whole canvas changes with a standard deviation of it.
    surrounds: Floats = field(repr=False)
    unaligned: Image = field(repr=False)  # The photos' plain mean, in the "classic" frame.
    names: list[str] = field(repr=False)  # The members' files; empty if they aren't disclosed.
    weighted: bool  # Whether some members weigh more in the means than others.
    credit: str = ""

    def __len__(self) -> int:
        return len(self.whole.members)

    @property
    def size(self) -> Size:
        return size_of(self.whole.texture)

    def summary(self) -> str:
        groups = ", ".join(f"{name} ({mean.members.sum()})" for name, mean in self.groups.items())
        return f"{len(self)} photos, {len(self.whole.shape)} points. Groups: {groups or 'none'}."

    def group(self, name: str | None) -> Mean:
        """A group's mean, whatever the letter case; for None, everyone's."""
        if name is None:
            return self.whole
        for own, mean in self.groups.items():
            if own.casefold() == str(name).casefold():
                return mean
        known = f"the groups are {', '.join(self.groups)}" if self.groups else "there are no groups"
        raise InputError(f"the group {name!r} has no members; {known}")

    def pca(self, kind: str, components: int = 1) -> Pca:
        """The components of one kind, of which there must be at least `components`."""
        pca = options.choice("kind", kind, self.pcas)
        if (have := len(pca.components)) < components:
            raise InputError(
                f"this population of {len(self)} has {have} {kind} components, "
                f"and this needs {components}"
            )
        return pca

    def subject(
        self,
        image: ImageLike,
        points: PointsLike | None = None,
        face: int | None = None,
        tell: Callable[[str], None] | None = None,
    ) -> tuple[Image, Floats]:
        """A photo's pixels, and its points in this population's scheme."""
        count = len(self.whole.shape)
        pixels, found = find_subject(image, "the photo", points, face, count == HEAD_POINT_COUNT)
        if found.note and tell:
            tell(found.note)
        if points is None and count == 58:
            return pixels, np.asarray(landmarks(pixels, "imm58")[face or 0].points)
        if len(found.points) != count:
            advice = "; give its point file" if points is None else ""
            raise InputError(
                f"{found.name} has {len(found.points)} points, "
                f"but the population has {count}{advice}"
            )
        return pixels, found.points

    def onto_canvas(self, points: Floats) -> Floats:
        return fit_core(points, self.whole.shape)

    def spread_over(
        self, picture: Floats, points: Floats, size: Size
    ) -> tuple[tuple[slice, slice], Floats]:
        """Lay floats in the mean shape over a face. Gives a window of its photo, and them."""
        matrix = self.onto_canvas(points)
        warped = warp(picture, self.whole.shape, apply(matrix, points))
        left, top, width, height = cv2.boundingRect(np.array(warped.any(axis=2), np.uint8))
        covered = corners((width + 2, height + 2)) + np.array([left - 1, top - 1])
        window, corner = window_around(apply(np.linalg.inv(matrix), covered), size)
        back = similarity(corner, (0, 0)) @ np.linalg.inv(matrix)
        extent = (window[1].stop - window[1].start, window[0].stop - window[0].start)
        return window, crop(warped, back, extent, cv2.BORDER_REPLICATE)


def fit_core(source: Floats, target: Floats) -> Floats:
    """The similarity between two shapes of one scheme, by the points that align a face."""
    count = len(core_of(target))
    return fit_similarity(source[:count], target[:count])


def in_shape(image: Image, points: Floats, shape: Floats, size: Size) -> Image:
    """A photo on a canvas, warped so that its points lie on `shape`."""
    matrix = fit_core(points, shape)
    return warp(crop(image, matrix, size, cv2.BORDER_REPLICATE), apply(matrix, points), shape)


def covering(size: Size, frame: Size) -> Floats:
    """The map that fills a frame with the middle of a photo."""
    source, target = (np.subtract(sides, 1) / 2 for sides in (size, frame))
    return similarity(source, target, np.divide(frame, size).max())


def unaligned(image: Image, frame: Size) -> Image:
    return crop(image, covering(size_of(image), frame), frame, cv2.BORDER_REPLICATE)


def value_channel(image: Image) -> Image:
    """The V of HSV."""
    return cv2.cvtColor(image, cv2.COLOR_RGB2HSV)[..., 2]
