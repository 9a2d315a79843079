"""A photo's file, and what the models find in it."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from facelab.core.arrays import Floats, Image, Size, size_of
from facelab.core.face import Face
from facelab.core.geometry import shrunk
from facelab.io.files import PathLike
from facelab.io.images import encode_image, history_of, read_image
from facelab.models import detection, keypoints

THUMBNAIL_SIDE = 176

Search = tuple[list[Face], float]  # With the seconds that it took.


@dataclass(eq=False)
class Original:
    """The pixels never change, so each model looks at them once."""

    file: Path
    size: Size
    byte_count: int
    thumbnail: bytes  # A JPEG, which every browser can show.
    history: tuple[str, ...]  # The steps that facelab has recorded in the file.
    _faces: list[Face] | None = None
    _placed: dict[tuple[int, PathLike, bool], Face] = field(default_factory=dict)
    _searches: dict[str, tuple[dict[str, Any], Search]] = field(default_factory=dict)
    _lock: threading.RLock = field(default_factory=threading.RLock)

    @classmethod
    def read(cls, file: Path) -> "Original":
        image = _decoded(file)
        thumbnail = encode_image("thumbnail.jpg", shrunk(image, THUMBNAIL_SIDE))
        return cls(file, size_of(image), file.stat().st_size, thumbnail, history_of(file))

    def image(self) -> Image:
        with self._lock:
            return _decoded(self.file)

    def preview(self, side: int | None) -> Image:
        return self.image() if side is None else _shrunk(self, side)

    def faces(self) -> list[Face]:
        """The default detector's. A face's number is its place in this list."""
        with self._lock:
            if self._faces is None:
                self._faces = detection.detect(self.image())
            return self._faces

    def face_at(self, point: Floats) -> int | None:
        """Of the faces whose box holds the point, the one whose centre is nearest."""
        boxes = np.reshape([face.box for face in self.faces()], (-1, 2, 2))
        inside = np.flatnonzero(((boxes[:, 0] <= point) & (point <= boxes[:, 1])).all(axis=1))
        distances = np.linalg.norm(boxes[inside].mean(axis=1) - point, axis=1)
        return int(inside[distances.argmin()]) if len(inside) else None

    def placed(self, numbers: Sequence[int], model: PathLike, head: bool) -> list[Face]:
        """Those faces with a model's points."""
        with self._lock:
            if missing := sorted({n for n in numbers if (n, model, head) not in self._placed}):
                boxes = [self.faces()[number] for number in missing]
                found = keypoints.landmarks(self.image(), model, boxes, head=head)
                self._placed |= {(n, model, head): f for n, f in zip(missing, found, strict=True)}
            return [self._placed[number, model, head] for number in numbers]

    def search(self, detector: str, **arguments: Any) -> Search:
        """Any detector's faces. Only its latest search is kept."""
        with self._lock:
            if detector not in self._searches or self._searches[detector][0] != arguments:
                image = self.image()
                detection.load_detector(detector)  # Or the time would include that.
                started = time.perf_counter()
                faces = detection.detect(image, detector, **arguments)
                self._searches[detector] = arguments, (faces, time.perf_counter() - started)
            return self._searches[detector][1]


def forget_pixels() -> None:
    """What a visitor deletes mustn't linger in memory."""
    _decoded.cache_clear()
    _shrunk.cache_clear()


@lru_cache(maxsize=4)
def _decoded(file: Path) -> Image:
    return read_image(file)


@lru_cache(maxsize=32)
def _shrunk(original: Original, side: int) -> Image:
    return shrunk(original.image(), side)
