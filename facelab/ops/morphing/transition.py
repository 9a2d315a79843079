"""The way from one photo to the next, and the classic style of taking it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.template import Template
from facelab.models.segmentation.masks import Segmentation
from facelab.ops import face_region
from facelab.warps.piecewise import MeshWarp
from facelab.warps.warp import Dissolve


@dataclass(frozen=True)
class End:
    """A photo on the canvas."""

    image: Image
    points: Floats
    template: Template
    person: Segmentation | None  # None if it shows no face, or if no one has asked.
    covered: Floats | None  # How much of each pixel the photo covers, unless it covers all.


class Transition(ABC):
    """`meshed` says which points the warp follows."""

    def __init__(self, first: End, second: End, meshed: Floats) -> None:
        self.ends, self.meshed = (first, second), meshed
        self.size, self.template = size_of(first.image), first.template

    def points(self, shape: float) -> Floats:
        return (1 - shape) * self.ends[0].points + shape * self.ends[1].points

    @abstractmethod
    def frame(self, shape: float, colour: float) -> Image:
        """The picture whose shape and colour are each that much of the way, from 0 to 1."""

    @abstractmethod
    def cut_out(self, part: str, shape: float, colour: float) -> tuple[Image, Floats]:
        """That picture, and how much of each pixel is the "face" or the "person"."""


class Classic(Transition):
    """A Delaunay mesh and a cross-dissolve."""

    def __init__(self, first: End, second: End, meshed: Floats) -> None:
        super().__init__(first, second, meshed)
        self._warp = MeshWarp(first.points[meshed], second.points[meshed], self.size)
        self._dissolve = self._warp.dissolve(first.image, second.image)

    def frame(self, shape: float, colour: float) -> Image:
        return self._dissolve(shape, colour)

    def cut_out(self, part: str, shape: float, colour: float) -> tuple[Image, Floats]:
        if self._masks is None:
            outline = face_region.outline(self.points(shape), self.template)
            opacity = face_region.mask(outline, self.size, 0.04)
        else:
            opacity = (
                self._masks(shape, colour)[..., int(part == "person")].astype(np.float32) / 255
            )
        return self.frame(shape, colour), opacity

    @cached_property
    def _masks(self) -> Dissolve | None:
        if not all(people := [end.person for end in self.ends]):
            return None
        first, second = (
            cv2.convertScaleAbs(
                np.dstack([face := own.mask("face"), own.mask("person"), face]), alpha=255
            )
            for own in people
            if own
        )
        return self._warp.dissolve(first, second)
