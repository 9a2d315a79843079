"""Decoded scenes, kept up to a number of bytes."""

from pathlib import Path

from facelab.core.arrays import Image
from facelab.io.images import read_image

MOST_BYTES = 2_500_000_000


class ImageCache:
    """Scenes are drawn at random, so dropping old ones for new ones would gain nothing."""

    def __init__(self, most_bytes: int = MOST_BYTES) -> None:
        self.room, self._images = most_bytes, dict[Path, Image]()

    def read(self, path: Path) -> Image:
        if path in self._images:
            return self._images[path]
        if (image := read_image(path)).nbytes <= self.room:
            self._images[path], self.room = image, self.room - image.nbytes
        return image
