"""A morph from photos to frames."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any, Literal

import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, Image, Size
from facelab.core.errors import InputError
from facelab.core.geometry import apply
from facelab.core.notices import Notice
from facelab.core.parallel import in_order
from facelab.core.portrait import Picture, Portrait
from facelab.core.template import shared_template
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, is_one_image, preview_png
from facelab.ops import face_region
from facelab.ops.filling import FILL, Colour, as_colour, coverage, on_canvas
from facelab.ops.finding import FaceLike, PointsLike
from facelab.ops.frames import Frames
from facelab.ops.masking import Plain
from facelab.ops.morphing import backdrops, canvas
from facelab.ops.morphing.layered import Layered
from facelab.ops.morphing.sources import read_sources, turn_notices
from facelab.ops.morphing.timeline import EASING, FRAMES, HOLD, REPEAT, Moment, timeline
from facelab.ops.morphing.transition import Classic, End, Transition
from facelab.viz.drawing import draw_mesh
from facelab.warps.mesh import build_mesh

SIZE = options.Dimensions[Size | None]("size", None, "By default it follows the photos.")
ALIGN = options.Flag("align", True, "Give the faces one place, size and tilt.")
HEAD = options.Flag("head", True, "Also morph hairline, ears and neck.")
BACKGROUND = options.Option[str | None](
    "background", None, "Put the face or person on a colour, transparent, first, second or last."
)
MATCH_COLOUR = options.Flag("match_colour", False, "Give the faces one skin colour.")
STYLES: dict[str, type[Transition]] = {"layered": Layered, "classic": Classic}
STYLE = options.Choice("style", "layered", "One solid person, or a plain cross-dissolve.", STYLES)
SHOW = options.Choice("show", "face", "What stays in front of a background.", ("face", "person"))
ZOOM = options.Number("zoom", 1.0, "Above 1 comes closer.", 0.1, 10, slider=(0.5, 2))
EYES = options.Place[tuple[float, float] | None](
    "eyes", None, "The place between the eyes, as fractions of the width and height."
)
SHAPE = options.Number("shape", 0.5, "How much of the second shape the midway face has.", 0, 1)
COLOUR = options.Number("colour", 0.5, "How much of the second colour the midway face has.", 0, 1)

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
    align : bool or "eyes"
        Give the faces one place, size and tilt: by all their points, or with their eyes on the same
        two pixels. Otherwise the photos keep their framing.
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
    style : str
        "layered" morphs one solid person in front of the fading backgrounds. "classic" is the
        Delaunay mesh with a cross-dissolve, which pictures without a face always get.
    show : str
        What stays in front of a `background`: the "face" alone, or the "person".
    zoom : float
    eyes : (x, y), optional
        Where the point between the eyes goes, as fractions of the width and height.
    fill : str or (r, g, b), optional
        The colour where a photo runs out. By default its edge fades softly.
    mirror : list of int
        The photos to mirror, from 0, as when two heads are turned opposite ways.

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
        align: bool | Literal["eyes"] = ALIGN.default,
        *,
        faces: Sequence[FaceLike | None] | None = None,
        model: PathLike | None = None,
        head: bool = HEAD.default,
        background: Background = BACKGROUND.default,
        match_colour: bool = MATCH_COLOUR.default,
        without: Sequence[int] = (),
        max_side: int = options.MAX_SIDE,
        style: str = STYLE.default,
        show: str = SHOW.default,
        zoom: float = ZOOM.default,
        eyes: tuple[float, float] | None = EYES.default,
        fill: Colour | None = FILL.default,
        mirror: Sequence[int] = (),
    ) -> None:
        max_side = options.whole_number("max_side", max_side, 1, options.MAX_SIDE)
        size, photos = SIZE.check(size), _as_list(images)
        self._style, self._show = STYLES[STYLE.check(style)], SHOW.check(show)
        align = align if isinstance(align, str) and align == "eyes" else ALIGN.check(align)
        zoom, eyes = ZOOM.check(zoom), EYES.check(eyes)
        self._fill = None if fill is None else as_colour("fill", fill)
        self._host = backdrops.HOSTS.get(background) if isinstance(background, str) else None
        self._backdrop: Plain | backdrops.Host | None = None
        if self._host is None and (background is not None or show == "person"):
            hosts = f", or one of {', '.join(map(repr, backdrops.HOSTS))}"
            self._backdrop = Plain.named("white" if background is None else background, hosts)
        if self._host is not None and show == "person":
            raise InputError("the person alone goes on a colour, or on 'transparent'")
        self._as_portraits = any(isinstance(photo, Portrait) for photo in photos)
        self._match_colour = match_colour or self._host is not None
        self._segmented = self._style is Layered or background is not None or show == "person"
        self._sources = read_sources(
            photos, points, faces, model, head, mirror, self._segmented and align is True
        )
        found = [source.portrait for source in self._sources]
        self.notes: list[Notice] = [notice for own in found for notice in own.notices]
        self.notes += turn_notices(found)

        template = shared_template([(own.name, own.template) for own in found])
        left_out = (
            options.whole_number("a point's index", n, 0, len(template) - 1) for n in without
        )
        self.template = template.without(left_out)
        look = {
            "style": style,
            "align": align,
            "background": background,
            "zoom": zoom,
            "eyes": eyes,
        }
        look |= {"show": background and show, "match_colour": match_colour, "fill": fill}
        self._model = replace(found[0], template=self.template, name="morph", notices=())
        self._model = self._model.after(
            "morph", photos=len(found), mirror=list(mirror) or None, **look
        )
        if background is not None and len(face_region.outline(found[0].points, template)) < 3:
            raise InputError("the face alone needs at least three points around it")
        self._matrices, self.size = self._framed(size, max_side, align)
        SIZE.check(self.size)
        if zoom != 1 or eyes is not None:
            shape = np.mean(
                [apply(m, own.points) for m, own in zip(self._matrices, found, strict=True)], 0
            )
            centre = (template.eyes(shape) if template.has_eyes else shape).mean(axis=0)
            view = canvas.reframed(centre, self.size, zoom, eyes)
            self._matrices = [view @ matrix for matrix in self._matrices]
        self._recent_ends: dict[int, End] = {}
        self.points = [apply(m, own.points) for m, own in zip(self._matrices, found, strict=True)]
        if self._host is not None:
            self._backdrop = backdrops.Host(self._end(self._host))
        self._latest: tuple[tuple[int, int], Transition] | None = None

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
        return self._mix(self._transition(first, first + 1), *amounts)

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
        return Frames(lambda chosen: map(self._as_given, self.play(chosen)), moments, self.notes)

    def portraits(self, frames: int, hold: int | Sequence[int], easing: str, repeat: str) -> Frames:
        """As `frames`, and always with the points."""
        return Frames(
            self.play, timeline(len(self.points), frames, hold, easing, repeat), self.notes
        )

    def mesh(self, photo: int = 0) -> Picture:
        """A photo on the canvas, with the triangles between its points."""
        photo = options.whole_number("photo", photo, 0, len(self.points) - 1)
        first = min(photo, len(self.points) - 2)
        meshed = self._meshed(first, first + 1)
        mesh = build_mesh(self.points[first][meshed], self.points[first + 1][meshed], self.size)
        picture = draw_mesh(self._end(photo).image, mesh.vertices[photo - first], mesh.triangles)
        return self._as_given(self._portrait(picture, self.points[photo]))

    def _repr_png_(self) -> bytes:
        return preview_png(self.mixed(SHAPE.default, COLOUR.default).image)

    def _framed(
        self, size: Size | None, max_side: int, align: bool | str
    ) -> tuple[list[Floats], Size]:
        template, sizes = self.template, [source.size for source in self._sources]
        shapes = [source.portrait.points for source in self._sources]
        cores = [shape[template.fit] for shape in shapes]
        if (host := self._host) is not None:
            [frame], size = canvas.unaligned([sizes[host]], [cores[host]], size, max_side)
            return [frame @ template.fit_onto(shape, shapes[host]) for shape in shapes], size
        if not align:
            return canvas.unaligned(sizes, cores, size, max_side)
        if align == "eyes":
            return canvas.eyes_locked(
                sizes, [template.eyes(shape) for shape in shapes], size, max_side
            )
        heads = [source.head for source in self._sources]
        return canvas.aligned(sizes, shapes, template, heads, size, max_side)

    def _portrait(self, picture: Image, points: Floats) -> Portrait:
        return self._model.changed(picture, points)

    def _as_given(self, result: Portrait) -> Picture:
        return result if self._as_portraits else result.image

    def _end(self, number: int) -> End:
        if number in (recent := self._recent_ends):
            return recent[number]
        source, matrix = self._sources[number], self._matrices[number]
        photo = on_canvas(source.pixels(), matrix, self.size, self._fill)
        if self._match_colour:
            skins = [own.skin for own in self._sources]
            wanted = np.mean(skins, axis=0) if self._host is None else skins[self._host]
            photo = face_region.recoloured(photo, source.skin, wanted)
        person = source.person() if self._segmented else None
        covered = coverage(source.size, matrix, self.size)
        end = End(
            photo,
            self.points[number],
            self.template,
            person and person.moved(photo, matrix),
            covered,
        )
        self._recent_ends = dict([*self._recent_ends.items()][-1:]) | {number: end}
        return end

    def _meshed(self, first: int, second: int) -> Floats:
        shapes = np.array([self.points[first], self.points[second]])
        # A head point beyond the canvas would drag in pixels that aren't there.
        kept = np.array(((shapes >= 0) & (shapes < self.size)).all(axis=(0, 2)))
        kept[self.template.fit] = True
        kept[list(self.template.unused)] = False
        return kept

    def _transition(self, first: int, second: int) -> Transition:
        latest = self._latest
        if latest is None or latest[0] != (first, second):
            start, end = in_order(self._end, (first, second))
            style = self._style if start.person and end.person else Classic
            latest = self._latest = (first, second), style(start, end, self._meshed(first, second))
        return latest[1]

    def _mix(self, way: Transition, shape: float, colour: float) -> Portrait:
        points = way.points(shape)
        if self._backdrop is None:
            picture = way.frame(shape, colour)
        else:
            picture = self._backdrop.behind(*way.cut_out(self._show, shape, colour), points)
        return self._portrait(picture, points).after("mix", shape=shape, colour=colour)

    def play(self, moments: Sequence[Moment]) -> Iterator[Portrait]:
        """The frames at those moments of a timeline."""

        def prepared(first: int, second: int, amount: float) -> Callable[[], Portrait]:
            if amount in (0, 1) and self._backdrop is None:  # A photo needs no transition.
                end = self._end(second if amount else first)
                return lambda: self._portrait(end.image.copy(), end.points)
            return partial(self._mix, self._transition(first, second), amount, amount)

        def mixed(job: tuple[Callable[[], Portrait], int]) -> tuple[Portrait, int]:
            return job[0](), job[1]

        jobs = ((prepared(*moment), len([*same])) for moment, same in groupby(moments))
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
    align: bool | Literal["eyes"] = ALIGN.default,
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
    style: str = STYLE.default,
    show: str = SHOW.default,
    zoom: float = ZOOM.default,
    eyes: tuple[float, float] | None = EYES.default,
    fill: Colour | None = FILL.default,
    mirror: Sequence[int] = (),
) -> Frames:
    """Morph each photo's face into the next.

    Parameters
    ----------
    images : list of paths, arrays, Portraits or anything that `read_image` takes
    frames, hold, easing, repeat
        The timing, as in `Morph.frames`.
    size, points, align, faces, model, head, background, match_colour, without, max_side
        The photos and their look, as in `Morph`.
    style, show, zoom, eyes, fill, mirror
        As there too.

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
    align: bool | Literal["eyes"] = ALIGN.default,
    faces: Sequence[FaceLike | None] | None = None,
    model: PathLike | None = None,
    head: bool = HEAD.default,
    background: Background = BACKGROUND.default,
    match_colour: bool = MATCH_COLOUR.default,
    without: Sequence[int] = (),
    max_side: int = options.MAX_SIDE,
    style: str = STYLE.default,
    show: str = SHOW.default,
    zoom: float = ZOOM.default,
    eyes: tuple[float, float] | None = EYES.default,
    fill: Colour | None = FILL.default,
    mirror: Sequence[int] = (),
) -> Picture:
    """A mix of two photos.

    Parameters
    ----------
    images : two paths, arrays, Portraits or anything that `read_image` takes
    shape, colour : float
        How much of the way from the first to the second, from 0 to 1.
    size, points, align, faces, model, head, background, match_colour, without, max_side
        The photos and their look, as in `Morph`.
    style, show, zoom, eyes, fill, mirror
        As there too.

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
