"""A labelled figure of a whole set."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from facelab.core import limits, options
from facelab.core.arrays import Image, size_of
from facelab.core.errors import InputError
from facelab.core.geometry import resize, scaled_size
from facelab.core.parallel import in_order
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, name_of, read_image
from facelab.ops.batches import photos_in
from facelab.ops.filling import Colour, as_colour

COLUMNS = options.Whole("columns", None, "By default about as many as rows.", 1, 1000)
WIDTH = options.Whole("width", 400, "Of each picture, in pixels.", 16, 4096, hosted=(16, 1024))
BACKGROUND = options.Option("background", "white", "The sheet's colour.")


def figure(
    images: PathLike | Iterable[ImageLike],
    labels: Sequence[str] | None = None,
    columns: int | None = COLUMNS.default,
    width: int = WIDTH.default,
    background: Colour = BACKGROUND.default,
) -> Image:
    """Pictures side by side, each with a label under it.

    Parameters
    ----------
    images : folder, or iterable of folders and images
    labels : list of str, optional
        By default the files' names, or else numbers. Empty ones leave no room for labels.
    columns : int, optional
        By default about as many as rows.
    width : int
        Of each picture, in pixels. The first one sets the height.
    background : str or (r, g, b)

    Returns
    -------
    (H, W, 3) uint8 array

    Examples
    --------
    >>> sheet = facelab.figure(["a.jpg", "b.jpg"], ["before", "after"])
    """
    photos, width = list(photos_in(images)), WIDTH.check(width)
    if not photos:
        raise InputError("there are no photos")
    columns = min(COLUMNS.check(columns) or math.ceil(len(photos) ** 0.5), len(photos))
    usual = [Path(name_of(photo, str(number))).stem for number, photo in enumerate(photos, 1)]
    texts = (
        usual if labels is None else list(map(str, options.one_each("labels", labels, len(photos))))
    )
    first, gap = read_image(photos[0]), max(2, width // 40)
    cell = np.array(scaled_size(size_of(first), width / first.shape[1]))
    pitch = cell + gap + (0, width // 9 * any(texts))
    size = pitch * (columns, math.ceil(len(photos) / columns)) + gap
    limits.check("the figure", size.prod(), limits.PIXELS, "pixels")
    paper = as_colour("background", background)
    sheet = PIL.Image.new("RGB", tuple(size.tolist()), paper)

    def fitted(photo: ImageLike) -> Image:
        image = first if photo is photos[0] else read_image(photo)
        return resize(image, scaled_size(size_of(image), (cell / size_of(image)).min()))

    pen, ink = ImageDraw.Draw(sheet), "black" if sum(paper) > 380 else "white"
    for number, (picture, text) in enumerate(zip(in_order(fitted, photos), texts, strict=True)):
        corner = pitch * divmod(number, columns)[::-1] + gap
        sheet.paste(
            PIL.Image.fromarray(picture), tuple((corner + (cell - size_of(picture)) // 2).tolist())
        )
        font = _font(width / 15, text := " ".join(text.split()), width)
        pen.text(
            tuple(corner + np.array([width / 2, cell[1] + width / 16])),
            text,
            ink,
            font,
            anchor="mm",
        )
    return np.array(sheet)


def _font(size: float, text: str, width: int) -> ImageFont.FreeTypeFont:
    """Small enough for the text. matplotlib's DejaVu has far more letters than Pillow's own."""
    from matplotlib import get_data_path  # Slow to import.

    font = ImageFont.truetype(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"), size)
    return font.font_variant(size=max(1, size * min(1, width / max(font.getlength(text), 1))))
