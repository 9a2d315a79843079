"""Keypoints painted in an image editor: single pixels on a black canvas of the photo's size."""

import cv2
import numpy as np

from facelab.core.arrays import Floats, Size
from facelab.core.errors import InputError
from facelab.io.files import PathLike
from facelab.io.images import opened

SUFFIXES = (".png", ".bmp", ".tif", ".tiff", ".gif")


def read_painted(path: PathLike, size: Size | None) -> Floats:
    """Each colour is a series, in order of its hex code and along the axis that varies more."""
    with opened(path) as picture:  # The codes count as they are stored, so no profile applies.
        if size is not None and picture.size != tuple(size):
            canvas, photo = ("{}×{}".format(*sides) for sides in (picture.size, size))
            raise InputError(f"{path}: the canvas is {canvas}, but the photo is {photo}")
        pixels = np.asarray(picture.convert("RGBA"))
    painted = pixels[..., :3].any(axis=2) & (pixels[..., 3] > 0)
    _, _, blobs, centres = cv2.connectedComponentsWithStats(painted.astype(np.uint8))
    # Two points may touch, as on closed lips. More is a brush's dab, or a canvas that isn't black.
    if len(large := np.flatnonzero(blobs[1:, cv2.CC_STAT_AREA] > 2)):
        x, y = centres[1 + large[0]].round().astype(int)
        raise InputError(
            f"{path}: the mark at ({x}, {y}) is not a single pixel; "
            "paint on black with a 1 px pencil, and save losslessly"
        )
    rows, columns = np.nonzero(painted)
    codes = pixels[rows, columns, :3] @ np.array([1 << 16, 1 << 8, 1])
    series = [np.empty((0, 2))]
    for code in np.unique(codes):
        points = np.c_[columns, rows][codes == code]
        along = int(points.var(axis=0).argmax())
        series.append(points[np.lexsort((points[:, 1 - along], points[:, along]))])
    return np.concatenate(series)
