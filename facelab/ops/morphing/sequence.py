"""A morph from photos to frames."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

import cv2
import numpy as np
import PIL.Image
from PIL import ImageColor

from facelab.core import options
from facelab.core.arrays import Floats, Image, Size
from facelab.core.errors import InputError
from facelab.core.geometry import apply, crop, fit_similarity
from facelab.core.parallel import in_order
from facelab.core.schemes import HEAD_POINT_COUNT
from facelab.io.images import ImageLike, read_image
from facelab.models.keypoints.head import core_of
from facelab.ops import face_region
from facelab.ops.morphing import canvas
from facelab.ops.morphing.timeline import DEFAULT_FRAMES, Moment, timeline
from facelab.ops.subjects import PointsLike, Subject, check_same_count, find_subject
from facelab.viz.drawing import draw_mesh
from facelab.warps.mesh import build_mesh
from facelab.warps.piecewise import Transition

HOSTS = {"first": 0, "second": 1, "last": -1}
TRANSPARENT = "transparent"
KEPT_DECODED = 4  # Of a longer sequence, each file is read again when its turn comes.
MOST_AT_ONCE, PIXELS_AT_ONCE = 8, 32_000_000  # Of the frames that are being made.


class Frames(Iterator[Image]):
    """Frames that are made just before they are asked for."""

    def __init__(self, images: Iterator[Image], count: int, notes: list[str]) -> None:
        self._images, self.count, self.notes = images, count, notes

    def __next__(self) -> Image:
        return next(self._images)


class Morph:
    """Two or more photos on one canvas, ready to be mixed.

    `size` is `(width, height)`; without it the size follows the photos, up to `max_side`.
    `points` has an array or a point file for each photo, or None to predict them, with the head
    outline if `head`. `faces` picks each photo's face; 0 or None is the largest.
    With `align`, the faces share one place, size and tilt; without, photos keep their framing.
    `background` shows the face alone: on a colour, on "transparent", or blended into the
    "first", "second" or "last" photo. `without` lists points that the mesh leaves out.
    """

    def __init__(
        self,
        images: Sequence[ImageLike],
        size: Size | None = None,
        points: Sequence[PointsLike | None] | None = None,
        align: bool = True,
        *,
        faces: Sequence[int | None] | None = None,
        head: bool = True,
        background: str | tuple[int, int, int] | None = None,
        match_colour: bool = False,
        without: Sequence[int] = (),
        max_side: int = options.MAX_SIDE,
    ) -> None:
        max_side = options.whole_number("max_side", max_side, 1, options.MAX_SIDE)
        size = None if size is None else options.size(size)
        self._host = HOSTS.get(background) if isinstance(background, str) else None
        self._backdrop = None if self._host is not None else _colour(background)
        self._sources = _as_list(images)
        match_colour = match_colour or self._host is not None
        subjects, self._skins = self._read(points, faces, head, match_colour)
        self.notes = [subject.note for subject in subjects if subject.note]

        sizes = [subject.size for subject in subjects]
        self._core_count = len(core_of(subjects[0].points))
        cores = [subject.points[: self._core_count] for subject in subjects]
        if background is not None and len(face_region.outline(subjects[0].points)) < 3:
            raise InputError("the face alone needs at least three points around it")
        if (host := self._host) is not None:
            [frame], self.size = canvas.unaligned([sizes[host]], [cores[host]], size, max_side)
            self._matrices = [frame @ fit_similarity(core, cores[host]) for core in cores]
        else:
            place = canvas.aligned if align else canvas.unaligned
            self._matrices, self.size = place(sizes, cores, size, max_side)
        self.points = [apply(m, s.points) for m, s in zip(self._matrices, subjects, strict=True)]
        last = len(self.points[0]) - 1
        self._without = [options.whole_number("a point's index", n, 0, last) for n in without]
        self._host_photo = None if host is None else self._placed(host)
        self._latest: tuple[tuple[int, int], Transition] | None = None

    def midway(self, shape: float = 0.5, colour: float = 0.5, first: int = 0) -> Image:
        """A mix of the photo `first` and the next. Each amount runs from 0 to 1."""
        first = options.whole_number("first", first, 0, len(self.points) - 2)
        amounts = options.number("shape", shape, 0, 1), options.number("colour", colour, 0, 1)
        return self._mix(self._transition(first, first + 1), first, first + 1, *amounts)

    def frames(
        self,
        frames: int = DEFAULT_FRAMES,
        hold: int | Sequence[int] = 0,
        easing: str = "linear",
        repeat: str = "once",
    ) -> Frames:
        """`frames` counts a transition with both its ends, and `hold` adds frames at a photo."""
        moments = timeline(len(self.points), frames, hold, easing, repeat)
        return Frames(self._play(moments), len(moments), self.notes)

    def mesh(self, photo: int = 0) -> Image:
        """A photo on the canvas, with the triangles that morph it."""
        photo = options.whole_number("photo", photo, 0, len(self.points) - 1)
        first = min(photo, len(self.points) - 2)
        transition = self._transition(first, first + 1)
        vertices, triangles = transition.mesh.vertices[photo - first], transition.mesh.triangles
        return draw_mesh(transition.photos[photo - first], vertices, triangles)

    def _read(
        self,
        points: Sequence[PointsLike | None] | None,
        faces: Sequence[int | None] | None,
        head: bool,
        match_colour: bool,
    ) -> tuple[list[Subject], list[Floats]]:
        count = len(self._sources)
        given, chosen = (
            options.one_each("points", points, count),
            options.one_each("faces", faces, count),
        )
        subjects: dict[int, Subject] = {}
        skins = {}
        # Given points come first: predicted ones then get a head outline only if those have one.
        for n in sorted(range(count), key=lambda n: given[n] is None):
            source = self._sources[n]
            image, subjects[n] = find_subject(source, f"photo {n + 1}", given[n], chosen[n], head)
            head = len(subjects[n].points) == HEAD_POINT_COUNT
            if match_colour:
                skins[n] = face_region.skin_range(image, subjects[n].points)
            if count <= KEPT_DECODED:
                self._sources[n] = image
        in_order = [subjects[n] for n in range(count)]
        check_same_count(in_order)
        return in_order, [skins[n] for n in sorted(skins)]

    def _placed(self, number: int) -> Image:
        image = read_image(self._sources[number])
        photo = crop(image, self._matrices[number], self.size, cv2.BORDER_REPLICATE)
        if not self._skins:
            return photo
        wanted = np.mean(self._skins, axis=0) if self._host is None else self._skins[self._host]
        return face_region.recoloured(photo, self._skins[number], wanted)

    def _transition(self, first: int, second: int) -> Transition:
        latest = self._latest
        if latest is None or latest[0] != (first, second):
            shapes = np.array([self.points[first], self.points[second]])
            # A head point beyond the canvas would drag in pixels that aren't there.
            kept = np.array(((shapes >= 0) & (shapes < self.size)).all(axis=(0, 2)))
            kept[: self._core_count] = True
            kept[self._without] = False
            mesh = build_mesh(shapes[0, kept], shapes[1, kept], self.size)
            latest = (first, second), Transition(self._placed(first), self._placed(second), mesh)
            self._latest = latest
        return latest[1]

    def _mix(self, way: Transition, first: int, second: int, shape: float, colour: float) -> Image:
        picture = way.frame(shape, colour)
        points = (1 - shape) * self.points[first] + shape * self.points[second]
        if self._host is not None and self._host_photo is not None:
            own = self.points[self._host]
            moving = slice(self._core_count)
            host = face_region.reshaped(self._host_photo, own[moving], points[moving])
            return face_region.blended(host, picture, face_region.outline(points, 0.6))
        if self._backdrop is None:
            return picture
        opacity = face_region.mask(face_region.outline(points), self.size, 0.04)
        if self._backdrop == TRANSPARENT:
            alpha = cv2.convertScaleAbs(opacity, alpha=255)
            # What is invisible is also gone, or any editor would bring the photo back.
            return np.dstack([cv2.copyTo(picture, alpha), alpha])
        plain = np.full_like(picture, self._backdrop)
        return cv2.blendLinear(picture, plain, opacity, 1 - opacity)

    def _play(self, moments: list[Moment]) -> Iterator[Image]:
        def mixed(job: tuple[Transition, Moment, int]) -> tuple[Image, int]:
            way, (first, second, amount), count = job
            return self._mix(way, first, second, amount, amount), count

        jobs = ((self._transition(*m[:2]), m, len([*same])) for m, same in groupby(moments))
        workers = int(np.clip(PIXELS_AT_ONCE // np.prod(self.size), 1, MOST_AT_ONCE))
        for frame, count in in_order(mixed, jobs, workers):
            for _ in range(count - 1):
                yield frame.copy()
            yield frame


def morph(
    images: Sequence[ImageLike],
    frames: int = DEFAULT_FRAMES,
    size: Size | None = None,
    points: Sequence[PointsLike | None] | None = None,
    align: bool = True,
    *,
    hold: int | Sequence[int] = 0,
    easing: str = "linear",
    repeat: str = "once",
    **look: Any,
) -> Frames:
    """The frames of a morph through two or more photos. `Morph` explains the options."""
    return Morph(images, size, points, align, **look).frames(frames, hold, easing, repeat)


def midway(
    images: Sequence[ImageLike], shape: float = 0.5, colour: float = 0.5, **look: Any
) -> Image:
    """A mix of two photos. `Morph` explains the options."""
    if len(photos := _as_list(images)) > 2:
        raise InputError(f"a midway face mixes two photos, not {len(photos)}")
    return Morph(photos, **look).midway(shape, colour)


def _as_list(images: Sequence[ImageLike]) -> list[ImageLike]:
    is_one_image = isinstance(images, str | os.PathLike | PIL.Image.Image) or (
        isinstance(images, np.ndarray) and images.ndim < 4
    )
    if is_one_image or not isinstance(images, Iterable) or len(sources := list(images)) < 2:
        raise InputError("a morph needs a list of at least two photos")
    return sources


def _colour(background: Any) -> str | tuple[int, ...] | None:
    if background is None or (isinstance(background, str) and background == TRANSPARENT):
        return background
    if isinstance(background, tuple | list | np.ndarray) and len(background) == 3:
        return tuple(options.whole_number("a colour's level", c, 0, 255) for c in background)
    try:
        return ImageColor.getrgb(background)[:3]
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(
            f"background must be a colour like 'white' or '#80a0ff', {TRANSPARENT!r}, "
            f"or one of {', '.join(map(repr, HOSTS))}, not {background!r}"
        ) from error
