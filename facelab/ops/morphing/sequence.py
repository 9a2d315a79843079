"""A morph from photos to frames."""

import inspect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import cv2
import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, Image, Size
from facelab.core.errors import InputError
from facelab.core.geometry import apply, crop
from facelab.core.notices import Notice
from facelab.core.parallel import in_order
from facelab.core.portrait import Picture, Portrait
from facelab.core.template import HEAD100, shared_template
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, is_one_image, name_of, preview_png, read_image, rereadable
from facelab.ops import face_region
from facelab.ops.finding import FaceLike, PointsLike, find_portrait
from facelab.ops.frames import Frames
from facelab.ops.morphing import backdrops, canvas
from facelab.ops.morphing.timeline import EASING, FRAMES, HOLD, REPEAT, Moment, timeline
from facelab.viz.drawing import draw_mesh
from facelab.warps.piecewise import MeshWarp
from facelab.warps.warp import Dissolve

SIZE = options.Dimensions[Size | None]("size", None, "By default it follows the photos.")
ALIGN = options.Flag("align", True, "Give the faces one place, size and tilt.")
HEAD = options.Flag("head", True, "Also morph hairline, ears and neck.")
BACKGROUND = options.Option[str | None](
    "background", None, "Show the face alone: on a colour, transparent, first, second or last."
)
MATCH_COLOUR = options.Flag("match_colour", False, "Give the faces one skin colour.")
SHAPE = options.Number("shape", 0.5, "How much of the second shape the midway face has.", 0, 1)
COLOUR = options.Number("colour", 0.5, "How much of the second colour the midway face has.", 0, 1)

KEPT_DECODED = 4  # Of a longer sequence, each file is read again when its turn comes.
MOST_AT_ONCE, PIXELS_AT_ONCE = 8, 32_000_000  # Of the frames that are being made.

Background = str | tuple[int, int, int] | None


class Morph:
    """Two or more photos on one canvas, ready to be mixed.

    Its pictures are `Portrait`s if any photo is one.

    Parameters
    ----------
    images : list of paths, arrays, Portraits or anything that `read_image` takes
    size : (width, height), optional
        By default it follows the photos, up to `max_side`.
    points : list, optional
        For each photo: an array, a `Face`, a point file, or None to predict them.
    align : bool
        Give the faces one place, size and tilt. Otherwise the photos keep their framing.
    faces : list, optional
        For each photo, which face: a `Face`, or a number from 0 for the largest.
    model : str or path, optional
        As in `landmarks`.
    head : bool
        Add the head outline to 68 predicted points.
    background : str or (r, g, b), optional
        Show the face alone: on a colour, on "transparent", or blended into the "first", "second"
        or "last" photo.
    match_colour : bool
        Move every photo's skin colour to their mean.
    without : list of int
        Points that the mesh leaves out.
    max_side : int

    Attributes
    ----------
    size : (width, height)
    points : list of (N, 2) arrays
        Each photo's, on the canvas.
    template : Template
    notes : list of Notice

    Examples
    --------
    >>> morph = facelab.Morph(["a.jpg", "b.jpg"], size=(300, 300))
    >>> morph.midway(shape=0.7, colour=0.3).shape
    (300, 300, 3)
    """

    def __init__(
        self,
        images: Sequence[ImageLike],
        size: Size | None = SIZE.default,
        points: Sequence[PointsLike | None] | None = None,
        align: bool = ALIGN.default,
        *,
        faces: Sequence[FaceLike | None] | None = None,
        model: PathLike | None = None,
        head: bool = HEAD.default,
        background: Background = BACKGROUND.default,
        match_colour: bool = MATCH_COLOUR.default,
        without: Sequence[int] = (),
        max_side: int = options.MAX_SIDE,
    ) -> None:
        max_side = options.whole_number("max_side", max_side, 1, options.MAX_SIDE)
        size, self._sources = SIZE.check(size), _as_list(images)
        self._host = backdrops.HOSTS.get(background) if isinstance(background, str) else None
        alone = background is not None and self._host is None
        self._backdrop: backdrops.Plain | backdrops.Host | None
        self._backdrop = backdrops.plain(background) if alone else None
        self._as_portraits = any(isinstance(source, Portrait) for source in self._sources)
        match_colour = match_colour or self._host is not None
        found, sizes, self._skins = self._read(points, faces, model, head, match_colour)
        self.notes: list[Notice] = [notice for own in found for notice in own.notices]

        template = shared_template([(own.name, own.template) for own in found])
        left_out = (
            options.whole_number("a point's index", n, 0, len(template) - 1) for n in without
        )
        self.template, shapes = template.without(left_out), [own.points for own in found]
        self._model = replace(found[0], template=self.template, name="morph", notices=())
        if background is not None and len(face_region.outline(shapes[0], template)) < 3:
            raise InputError("the face alone needs at least three points around it")
        cores = [shape[template.fit] for shape in shapes]
        if (host := self._host) is not None:
            [frame], self.size = canvas.unaligned([sizes[host]], [cores[host]], size, max_side)
            self._matrices = [frame @ template.fit_onto(shape, shapes[host]) for shape in shapes]
        elif align:
            self._matrices, self.size = canvas.aligned(sizes, shapes, template, size, max_side)
        else:
            self._matrices, self.size = canvas.unaligned(sizes, cores, size, max_side)
        SIZE.check(self.size)
        self.points = [apply(m, shape) for m, shape in zip(self._matrices, shapes, strict=True)]
        if host is not None:
            self._backdrop = backdrops.Host(self._portrait(self._placed(host), self.points[host]))
        self._latest: tuple[tuple[int, int], Dissolve] | None = None

    def midway(
        self, shape: float = SHAPE.default, colour: float = COLOUR.default, first: int = 0
    ) -> Picture:
        """A mix of two neighbouring photos.

        Parameters
        ----------
        shape, colour : float
            How much of the way from the one to the other, from 0 to 1.
        first : int
            The earlier photo.

        Returns
        -------
        (H, W, 3) uint8 array, or Portrait
            It has four channels on a transparent background.
        """
        return self._as_given(self.mixed(shape, colour, first))

    def mixed(self, shape: float, colour: float, first: int = 0) -> Portrait:
        """As `midway`, and always with the points."""
        first = options.whole_number("first", first, 0, len(self.points) - 2)
        amounts = SHAPE.check(shape), COLOUR.check(colour)
        return self._mix(self._transition(first, first + 1), first, first + 1, *amounts)

    def frames(
        self,
        frames: int = FRAMES.default,
        hold: int | Sequence[int] = HOLD.default,
        easing: str = EASING.default,
        repeat: str = REPEAT.default,
    ) -> Frames:
        """The whole sequence.

        Parameters
        ----------
        frames : int
            Of a transition, with both its ends.
        hold : int or list of int
            Frames to add at every photo, or at each.
        easing : str
            "linear", "ease-in", "ease-out" or "ease-in-out".
        repeat : str
            "once"; "loop" to morph back to the first photo; "bounce" to go back through all.

        Returns
        -------
        Frames
            They have a length and an index, and are made when they are asked for.
        """
        moments = timeline(len(self.points), frames, hold, easing, repeat)
        return Frames(lambda chosen: map(self._as_given, self._play(chosen)), moments, self.notes)

    def portraits(self, frames: int, hold: int | Sequence[int], easing: str, repeat: str) -> Frames:
        """As `frames`, and always with the points."""
        return Frames(
            self._play, timeline(len(self.points), frames, hold, easing, repeat), self.notes
        )

    def mesh(self, photo: int = 0) -> Picture:
        """A photo on the canvas, with the triangles between its points."""
        photo = options.whole_number("photo", photo, 0, len(self.points) - 1)
        first = min(photo, len(self.points) - 2)
        mesh = MeshWarp(*self._meshed_points(first, first + 1), self.size).mesh
        picture = draw_mesh(self._placed(photo), mesh.vertices[photo - first], mesh.triangles)
        return self._as_given(self._portrait(picture, self.points[photo]))

    def _repr_png_(self) -> bytes:
        return preview_png(self.mixed(SHAPE.default, COLOUR.default).image)

    def _read(
        self,
        points: Sequence[PointsLike | None] | None,
        faces: Sequence[FaceLike | None] | None,
        model: PathLike | None,
        head: bool,
        match_colour: bool,
    ) -> tuple[list[Portrait], list[Size], list[Floats]]:
        """Each photo's portrait without its pixels, its size, and its skin's colours."""
        count = len(self._sources)
        given = options.one_each("points", points, count)
        chosen = options.one_each("faces", faces, count)
        found: list[Any] = [None] * count
        sizes, skins = found.copy(), found.copy()
        predicted = [
            g is None and not isinstance(s, Portrait)
            for g, s in zip(given, self._sources, strict=True)
        ]
        # Given points come first: predicted ones then get a head outline only if those have one.
        for n in sorted(range(count), key=predicted.__getitem__):
            name = name_of(self._sources[n], f"photo {n + 1}")
            source = self._sources[n] = rereadable(self._sources[n])
            own = find_portrait(source, given[n], chosen[n], model, head, name)
            head, image = own.template.name == HEAD100.name, read_image(own)
            found[n], sizes[n] = own.without_pixels(), own.size
            if match_colour:
                skins[n] = face_region.skin_range(image, own.points, own.template)
            if count <= KEPT_DECODED:
                self._sources[n] = image
        return found, sizes, skins if match_colour else []

    def _portrait(self, picture: Image, points: Floats) -> Portrait:
        return self._model.changed(picture, points)

    def _as_given(self, result: Portrait) -> Picture:
        return result if self._as_portraits else result.image

    def _placed(self, number: int) -> Image:
        image = read_image(self._sources[number])
        photo = crop(image, self._matrices[number], self.size, cv2.BORDER_REPLICATE)
        if not self._skins:
            return photo
        wanted = np.mean(self._skins, axis=0) if self._host is None else self._skins[self._host]
        return face_region.recoloured(photo, self._skins[number], wanted)

    def _meshed_points(self, first: int, second: int) -> tuple[Floats, Floats]:
        shapes = np.array([self.points[first], self.points[second]])
        # A head point beyond the canvas would drag in pixels that aren't there.
        kept = np.array(((shapes >= 0) & (shapes < self.size)).all(axis=(0, 2)))
        kept[self.template.fit] = True
        kept[list(self.template.unused)] = False
        return shapes[0, kept], shapes[1, kept]

    def _transition(self, first: int, second: int) -> Dissolve:
        latest = self._latest
        if latest is None or latest[0] != (first, second):
            warp = MeshWarp(*self._meshed_points(first, second), self.size)
            latest = (first, second), warp.dissolve(self._placed(first), self._placed(second))
            self._latest = latest
        return latest[1]

    def _mix(self, way: Dissolve, first: int, second: int, shape: float, colour: float) -> Portrait:
        points = (1 - shape) * self.points[first] + shape * self.points[second]
        mix = self._portrait(way(shape, colour), points)
        return mix if self._backdrop is None else mix.changed(self._backdrop.behind(mix))

    def _play(self, moments: Sequence[Moment]) -> Iterator[Portrait]:
        def mixed(job: tuple[Dissolve, Moment, int]) -> tuple[Portrait, int]:
            way, (first, second, amount), count = job
            return self._mix(way, first, second, amount, amount), count

        jobs = ((self._transition(*m[:2]), m, len([*same])) for m, same in groupby(moments))
        workers = int(np.clip(PIXELS_AT_ONCE // np.prod(self.size), 1, MOST_AT_ONCE))
        for frame, count in in_order(mixed, jobs, workers):
            for _ in range(count - 1):
                yield frame.changed(frame.image.copy())
            yield frame


def morph(
    images: Sequence[ImageLike],
    frames: int = FRAMES.default,
    size: Size | None = SIZE.default,
    points: Sequence[PointsLike | None] | None = None,
    align: bool = ALIGN.default,
    *,
    hold: int | Sequence[int] = HOLD.default,
    easing: str = EASING.default,
    repeat: str = REPEAT.default,
    faces: Sequence[FaceLike | None] | None = None,
    model: PathLike | None = None,
    head: bool = HEAD.default,
    background: Background = BACKGROUND.default,
    match_colour: bool = MATCH_COLOUR.default,
    without: Sequence[int] = (),
    max_side: int = options.MAX_SIDE,
) -> Frames:
    """Morph each photo's face into the next.

    Parameters
    ----------
    images : list of paths, arrays, Portraits or anything that `read_image` takes
    frames, hold, easing, repeat
        The timing, as in `Morph.frames`.
    size, points, align, faces, model, head, background, match_colour, without, max_side
        The look, as in `Morph`.

    Returns
    -------
    Frames
        They have a length and an index, and are made when they are asked for.

    Examples
    --------
    >>> len(facelab.morph(["a.jpg", "b.jpg"], frames=30, hold=5))
    40
    """
    look = _look(locals())
    return Morph(images, **look).frames(frames, hold, easing, repeat)


def midway(
    images: Sequence[ImageLike],
    shape: float = SHAPE.default,
    colour: float = COLOUR.default,
    *,
    size: Size | None = SIZE.default,
    points: Sequence[PointsLike | None] | None = None,
    align: bool = ALIGN.default,
    faces: Sequence[FaceLike | None] | None = None,
    model: PathLike | None = None,
    head: bool = HEAD.default,
    background: Background = BACKGROUND.default,
    match_colour: bool = MATCH_COLOUR.default,
    without: Sequence[int] = (),
    max_side: int = options.MAX_SIDE,
) -> Picture:
    """A mix of two photos.

    Parameters
    ----------
    images : two paths, arrays, Portraits or anything that `read_image` takes
    shape, colour : float
        How much of the way from the first to the second, from 0 to 1.
    size, points, align, faces, model, head, background, match_colour, without, max_side
        The look, as in `Morph`.

    Returns
    -------
    (H, W, 3) uint8 array, or Portrait for Portraits

    Examples
    --------
    >>> mix = facelab.midway(["a.jpg", "b.jpg"], shape=0.7, colour=0.3)
    """
    look = _look(locals())
    if len(photos := _as_list(images)) > 2:
        raise InputError(f"a midway face mixes two photos, not {len(photos)}")
    return Morph(photos, **look).midway(shape, colour)


def _look(arguments: dict[str, Any]) -> dict[str, Any]:
    """Those that `Morph` takes after its images."""
    return {name: arguments[name] for name in list(inspect.signature(Morph).parameters)[1:]}


def _as_list(images: Sequence[ImageLike]) -> list[ImageLike]:
    if is_one_image(images) or not isinstance(images, Iterable) or len(sources := list(images)) < 2:
        raise InputError("a morph needs a list of at least two photos")
    return sources
