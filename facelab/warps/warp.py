"""What every warp can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import cv2

from facelab.core.arrays import Floats, Image, Size

Dissolve = Callable[[float, float], Image]  # Given the amounts of shape and colour, from 0 to 1.


class Warp(ABC):
    """The deformation of a canvas that takes the points `start` to the points `end`.

    A new warp needs `places` and `moved_points`. It may replace the rest with something quicker.
    """

    def __init__(self, start: Floats, end: Floats, size: Size) -> None:
        self.start, self.end, self.size = start, end, size

    @abstractmethod
    def places(self, amount: float) -> tuple[Floats, Floats]:
        """Where each pixel of the shape at `amount` lies at the start and at the end.

        Both are float32 `(2, H, W)`: x, then y.
        """

    @abstractmethod
    def moved_points(self, points: Floats) -> Floats:
        """Where other points of the start lie at the end."""

    def moved(self, image: Image, interpolation: int = cv2.INTER_LINEAR) -> Image:
        """A picture of the start, in the shape of the end."""
        return sample(image, self.places(1)[0], None, interpolation)

    def dissolve(self, first: Image, second: Image) -> Dissolve:
        def frame(shape: float, colour: float) -> Image:
            start, end = self.places(shape)
            return cv2.addWeighted(sample(first, start), 1 - colour, sample(second, end), colour, 0)

        return frame


def sample(
    image: Image, places: Floats, out: Image | None = None, interpolation: int = cv2.INTER_LINEAR
) -> Image:
    return cv2.remap(image, places[0], places[1], interpolation, out, cv2.BORDER_REPLICATE)
