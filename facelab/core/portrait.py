"""A picture with its points."""

import os
from dataclasses import dataclass, field, replace
from numbers import Number
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from facelab.core.arrays import Floats, Image, Size, as_points, size_of
from facelab.core.errors import InputError
from facelab.core.notices import Notice
from facelab.core.template import Template, template_for
from facelab.core.version import __version__

if TYPE_CHECKING:
    from facelab.io.images import ImageLike
    from facelab.ops.finding import PointsLike

# A Portrait where one was given, and otherwise an array. A union would make every caller check.
Picture = Any


@dataclass(frozen=True, eq=False, init=False)
class Portrait:
    """A picture with the points of one face.

    Every function that makes a picture gives a `Portrait` for a `Portrait`, with its points moved
    along. It is also accepted wherever an image or points are.

    Parameters
    ----------
    image : array, path, bytes, open file or PIL image
        It is kept as a `uint8` array `(H, W, 3)`. An RGBA array keeps its transparency.
    points : (N, 2) array or Face
        They are taken as they are. `Portrait.open` checks them against the photo.
    template : Template or str, optional
        By default the face's, or else a guess from the points' shape.
    name : str
        What messages call it.
    point_format : str
        The suffix of the point file that `save` writes.
    notices : tuple of Notice
        Which face was taken where there was a choice, and whether it fits poorly.
    history : tuple of str
        The steps that made it, with their settings. A PNG or JPEG of it records them.

    Examples
    --------
    >>> portrait = facelab.Portrait.open("a.jpg")
    >>> facelab.caricature(facelab.align(portrait)).save("out.png")
    """

    image: Image = field(repr=False)
    points: Floats = field(repr=False)
    template: Template
    name: str
    point_format: str = field(repr=False)
    notices: tuple[Notice, ...] = field(repr=False)
    history: tuple[str, ...] = field(repr=False)

    def __init__(
        self,
        image: "ImageLike",
        points: ArrayLike,
        template: Template | str | os.PathLike[str] | None = None,
        name: str = "",
        point_format: str = ".json",
        notices: tuple[Notice, ...] = (),
        history: tuple[str, ...] = (),
    ) -> None:
        from facelab.io.images import name_of, with_alpha_kept  # The readers build on this module.

        name = name or name_of(image, "the photo")
        if len(shape := as_points(points)) == 0:
            raise InputError(f"{name}: its list of points is empty")
        template = getattr(points, "template", None) if template is None else template
        vars(self).update(
            image=with_alpha_kept(image),
            points=shape,
            template=template_for(shape, template),
            name=name,
            point_format=point_format,
            notices=notices,
            history=history,
        )

    @staticmethod
    def open(
        source: "ImageLike",
        points: "PointsLike | None" = None,
        face: int | None = None,
        model: str | os.PathLike[str] | None = None,
        head: bool = True,
        template: Template | str | os.PathLike[str] | None = None,
    ) -> "Portrait":
        """A photo with the point file that lies beside it, or else with predicted points.

        Parameters
        ----------
        source : path, array, bytes, open file or PIL image
        points : (N, 2) array, Face or point file, optional
            To use instead. Points that can't belong to the photo are refused.
        face : int, optional
            Which face; 0 is the largest.
        model : str or path, optional
            As in `landmarks`. Naming one predicts the points even where a point file lies.
        head : bool
            Add the head outline to 68 predicted points.
        template : Template, str or path, optional
            The scheme of the points, where their file doesn't say.

        Returns
        -------
        Portrait

        Examples
        --------
        >>> facelab.Portrait.open("a.jpg")["nose_tip"].shape
        (2,)
        """
        from facelab.io.points import point_file_of
        from facelab.ops.finding import find_portrait

        if points is None and model is None and isinstance(source, str | os.PathLike):
            points = point_file_of(source)
        found = find_portrait(source, points, face, model, head)
        return found if template is None else replace(found, template=Template.load(template))

    def save(self, path: str | os.PathLike[str], point_format: str | None = None) -> None:
        """Write the picture, and its point file beside it under the same name.

        Parameters
        ----------
        path : path
            The picture's name, whose suffix sets its format.
        point_format : str, optional
            Such as ".tem". By default that of the file which the points came from, or ".json".

        Examples
        --------
        >>> facelab.Portrait.open("a.jpg").save("out.png", ".pts")
        """
        from facelab.io.portraits import write_portrait

        write_portrait(path, self, point_format)

    @property
    def size(self) -> Size:
        """`(width, height)`"""
        return size_of(self.image)

    def changed(self, image: Image, points: Floats | None = None) -> "Portrait":
        """The same face in another picture, to which its points have moved."""
        return replace(self, image=image, points=self.points if points is None else points)

    def after(self, step: str, **settings: Any) -> "Portrait":
        """With a step added to its history. Settings that are None are left out."""
        told = ", ".join(
            f"{name}={_told(value)}" for name, value in settings.items() if value is not None
        )
        return replace(self, history=(*self.history, f"facelab {__version__}: {step}({told})"))

    def without_pixels(self) -> "Portrait":
        """To keep the points of many photos in little memory."""
        return self.changed(np.zeros((1, 1, 3), np.uint8))

    def __getitem__(self, name: str) -> Floats:
        return self.template.select(self.points, name)

    __iter__ = None  # Or Python would iterate by asking for points 0, 1 and so on.

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Image:
        return np.array(self.image, dtype, copy=copy)

    def _repr_png_(self) -> bytes:
        from facelab.io.images import preview_png

        return preview_png(self.image)


def picture_like(source: object, result: Portrait) -> Picture:
    return result if isinstance(source, Portrait) else result.image


def _told(value: Any) -> str:
    """A file is told by its name alone, since its folder is the user's own affair."""
    if isinstance(value, os.PathLike) or (isinstance(value, str) and os.sep in value):
        return repr(Path(value).name)
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{', '.join(map(_told, value))}]" if len(value) <= 10 else f"<{len(value)} values>"
    if isinstance(value, str | bool | Number):
        return (
            f"{value:g}"
            if isinstance(value, float)
            else repr(value)
            if isinstance(value, str)
            else str(value)
        )
    return repr(Path(getattr(value, "name", f"<{type(value).__name__}>")).name)
