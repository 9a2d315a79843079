"""The spaces that a population has components in: what each measures, shows and changes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.geometry import apply, corners, crop, similarity
from facelab.io.images import read_image
from facelab.ops import face_region
from facelab.ops.reshaping import Edit, reshaped
from facelab.population.layout import Layout, Sample, covering
from facelab.population.pca import Pca
from facelab.viz.drawing import draw_dots, draw_line

if TYPE_CHECKING:
    from facelab.population.statistics import Statistics


@dataclass(frozen=True)
class Space(ABC):
    population: "Statistics"

    name: ClassVar[str]
    needs_face: ClassVar[bool] = True

    @property
    def pca(self) -> Pca:
        return self.population.pcas[self.name]

    @property
    def layout(self) -> Layout:
        return self.population.layout

    @staticmethod
    @abstractmethod
    def values(sample: Sample) -> Floats:
        """A photo as one row of numbers."""

    @staticmethod
    @abstractmethod
    def length(layout: Layout) -> int:
        """Of that row."""

    @abstractmethod
    def show(self, component: int) -> Image: ...

    @abstractmethod
    def rebuilt(self, sample: Sample, count: int | None) -> Edit:
        """The photo, with what this space measures made from its first components."""

    def scores(self, sample: Sample) -> Floats:
        return self.pca.project(self.values(sample))

    def approximation(self, sample: Sample, count: int | None) -> Floats:
        return self.pca.mean + self.pca.offset(self.scores(sample)[:count])


class TextureSpace(Space):
    def show(self, component: int) -> Image:
        """Mid-grey is no change."""
        values = self.pca.components[component]
        levels = values * 127 / max(np.quantile(np.abs(values), 0.998), 1e-12)
        return read_image((self.picture(levels) + 128).clip(0, 255).astype(np.uint8))

    @abstractmethod
    def picture(self, values: Floats) -> Floats: ...

    @abstractmethod
    def added(self, image: Image, points: Floats, scores: Floats, is_mean: bool) -> Image:
        """A copy of a photo or of the mean face, with components added."""


class ColourSpace(TextureSpace):
    """The face's pixels, warped to the mean shape."""

    name = "colour"

    @staticmethod
    def values(sample: Sample) -> Floats:
        frame, mask = sample.layout.face_frame, sample.layout.face_mask
        face = crop(sample.texture, frame, size_of(mask), cv2.BORDER_REPLICATE)
        return face.reshape(-1, 3).compress(mask.ravel(), 0).ravel()

    @staticmethod
    def length(layout: Layout) -> int:
        return 3 * int(layout.face_mask.sum())

    def picture(self, values: Floats) -> Floats:
        picture = np.zeros((*self.layout.face_mask.shape, 3), np.float32)
        picture[self.layout.face_mask] = values.reshape(-1, 3)
        return picture

    def added(self, image: Image, points: Floats, scores: Floats, is_mean: bool) -> Image:
        """The components cover the face. Hair, ears and neck follow, or it would look a mask."""
        if not scores.any():
            return image.copy()
        layout, used = self.layout, np.flatnonzero(scores)
        face, opacity = np.split(self._on_canvas(self.pca.offset(scores), 0.15), [3], axis=2)
        around: Floats = np.tensordot(scores[used], self.population.surrounds[used], 1)
        around = cv2.resize(around.astype(np.float32), layout.size)
        if not is_mean:  # A photo's background is its own.
            head = cv2.convexHull(layout.shape.astype(np.float32))[:, 0]
            head = head + 0.1 * (head - head.mean(axis=0))
            around *= face_region.mask(head, layout.size, 0.2)[..., None]
        change = cv2.blendLinear(face, around, opacity.copy(), 1 - opacity)
        return layout.with_added(image, change, points)

    def rebuilt(self, sample: Sample, count: int | None) -> Edit:
        layer = self._on_canvas(self.approximation(sample, count), 0.06)
        window, layer = self.layout.spread_over(layer, sample.points, size_of(sample.image))
        result = sample.image.copy()
        change = (layer[..., :3] - result[window]) * layer[..., 3:]
        result[window] = cv2.add(result[window], change, dtype=cv2.CV_8U)
        return Edit(result, sample.points)

    def _on_canvas(self, values: Floats, feather: float) -> Floats:
        """With an opacity that fades towards the face's edge."""
        layout = self.layout
        back = np.linalg.inv(layout.face_frame)
        placed = crop(self.picture(values), back, layout.size, cv2.BORDER_REPLICATE)
        outline = face_region.outline(layout.shape, layout.template)
        inner = outline + 0.02 * (outline.mean(axis=0) - outline)
        return np.dstack([placed, face_region.mask(inner, layout.size, feather)])


class ClassicSpace(TextureSpace):
    """The brightness of the unaligned photos (Turk and Pentland, 1991)."""

    name = "classic"
    needs_face = False

    @staticmethod
    def values(sample: Sample) -> Floats:
        return _brightness(sample.unaligned).ravel()

    @staticmethod
    def length(layout: Layout) -> int:
        return int(np.prod(layout.unaligned_size))

    def picture(self, values: Floats) -> Floats:
        return values.reshape(self.layout.unaligned_size[::-1])

    def added(self, image: Image, points: Floats, scores: Floats, is_mean: bool) -> Image:
        change = self._over(image, self.pca.offset(scores))
        return _with_brightness(image, _brightness(image) + change)

    def rebuilt(self, sample: Sample, count: int | None) -> Edit:
        brightness = self._over(sample.image, self.approximation(sample, count))
        return Edit(_with_brightness(sample.image, brightness), sample.points)

    def _over(self, image: Image, values: Floats) -> Floats:
        back = np.linalg.inv(covering(size_of(image), self.layout.unaligned_size))
        return crop(self.picture(values), back, size_of(image), cv2.BORDER_REPLICATE)


class ShapeSpace(Space):
    def show(self, component: int) -> Image:
        """The shape at -3 standard deviations in blue, and at +3 in red."""
        mean = self.pca.mean.reshape(-1, 2)
        step = 3 * self.pca.deviations[component] * self.pca.components[component].reshape(-1, 2)
        low, high = mean.min(axis=0), mean.max(axis=0)
        matrix = similarity((low + high) / 2, (128, 128), 215 / max((high - low).max(), 1))
        picture = np.full((256, 256, 3), 255, np.uint8)
        for sign, colour in ((-1, (40, 90, 220)), (1, (220, 40, 40))):
            points = apply(matrix, mean + sign * step)
            for line in self.layout.template.lines.values():
                draw_line(picture, points[list(line)], colour, 1, edged=False)
            draw_dots(picture, points, colour, 0.8)
        return picture

    def travel(self, points: Floats, scores: Floats) -> Floats:
        """How far those scores move each point of a face."""
        mean, step = self._points(self.pca.mean), self._points(self.pca.offset(scores))
        return step @ self.layout.template.fit_onto(mean, points)[:2, :2].T

    def rebuilt(self, sample: Sample, count: int | None) -> Edit:
        shape, all_of_it = (self._points(self.approximation(sample, n)) for n in (count, None))
        target = apply(self.layout.template.fit_onto(all_of_it, sample.points), shape)
        return reshaped(sample.image, sample.points, self.layout.held(target, sample.points))

    def _points(self, values: Floats) -> Floats:
        return values.reshape(-1, 2)[: len(self.layout.template)]


class ProcrustesSpace(ShapeSpace):
    """The aligned points."""

    name = "procrustes"

    @staticmethod
    def values(sample: Sample) -> Floats:
        return sample.layout.aligned(sample.points).ravel()

    @staticmethod
    def length(layout: Layout) -> int:
        return layout.shape.size


class RawSpace(ShapeSpace):
    """The points where the photo has them, and its four corners."""

    name = "raw"

    @staticmethod
    def values(sample: Sample) -> Floats:
        frame = sample.layout.photo_size
        points = apply(covering(size_of(sample.image), frame), sample.points)
        still = apply(covering(sample.layout.size, frame), sample.layout.shape)
        return np.vstack([sample.layout.held(points, still), corners(frame)]).ravel()

    @staticmethod
    def length(layout: Layout) -> int:
        return layout.shape.size + 8


SPACES: dict[str, type[Space]] = {
    space.name: space for space in (ColourSpace, ClassicSpace, ProcrustesSpace, RawSpace)
}


def _brightness(image: Image) -> Image:
    """The V of HSV."""
    return cv2.cvtColor(image, cv2.COLOR_RGB2HSV)[..., 2]


def _with_brightness(image: Image, brightness: Floats) -> Image:
    """Hue and saturation are the ratios of the channels, so scaling keeps them."""
    own = _brightness(image)
    black = (own == 0).view(np.uint8)  # It has no ratios, and turns grey.
    gain = brightness.clip(0, 255) / (own + black)
    return cv2.merge([cv2.multiply(c + black, gain, dtype=cv2.CV_8U) for c in cv2.split(image)])
