"""Refusing points that can't belong to their photo, as after it was resized, turned or swapped."""

import math
import os
from pathlib import Path, PureWindowsPath

import numpy as np

from facelab.core.arrays import Floats, Size
from facelab.core.boxes import around
from facelab.core.errors import InputError
from facelab.core.face import Face
from facelab.core.portrait import Portrait
from facelab.core.template import Template
from facelab.io.files import PathLike
from facelab.io.names import folded
from facelab.io.points import default_image_name
from facelab.io.points.entry import Entry
from facelab.models.keypoints import landmarks

LEAST_INSIDE = 1 / 3  # Of a face's points. A photo may cut off half of a face.
MOST_MISS = 0.3  # Of the eyes and mouth on average, over the distance between them.


def check_record(entry: Entry, file: PathLike, photo: PathLike | None, size: Size) -> None:
    """What a point file says of its photo must be true."""
    if entry.size is not None and tuple(entry.size) != size:
        recorded, real = ("{}×{}".format(*sides) for sides in (entry.size, size))
        raise InputError(
            f"{file}: its points are for a photo of {recorded}, and this one is {real}"
        )
    recorded_name = PureWindowsPath(entry.image).name
    if photo is None or not recorded_name:
        return
    # A converted photo keeps its stem, and a writer that wasn't told the name made one up.
    is_made_up = recorded_name == default_image_name(file)
    is_made_up = is_made_up and not os.path.isfile(Path(file).with_name(recorded_name))  # noqa: PTH113
    if folded(Path(recorded_name).stem) != folded(Path(photo).stem) and not is_made_up:
        raise InputError(f"{file}: its points are for {recorded_name}, not for {Path(photo).name}")


def check_place(portrait: Portrait, file: str) -> None:
    """The points must lie in the photo, and a face's points on a face if it shows any."""
    points, template = portrait.points, portrait.template
    whose = f"{portrait.name}: {f'the points in {file}' if file else 'its points'}"
    cause = "Was the photo resized, turned or swapped since they were placed?"
    inside = np.array(((points >= -1) & (points <= portrait.size)).all(axis=1))[template.fit]
    if inside.mean() < LEAST_INSIDE and (template.has_tilt or not inside.any()):
        width, height = portrait.size
        raise InputError(f"{whose} lie outside its {width}×{height} pixels. {cause}")
    if not template.has_tilt:
        return
    given = _eyes_and_mouth(points, template)
    reach = max(math.dist(given[0], given[1]), math.dist(given[:2].mean(axis=0), given[2]), 1)

    def is_near(face: Face) -> bool:
        assert face.points is not None and face.template is not None
        misses = np.linalg.norm(_eyes_and_mouth(face.points, face.template) - given, axis=1)
        return bool(misses.mean() < MOST_MISS * reach)

    # One look where the points lie usually settles it, and spares the search of the whole photo.
    turn = round(template.tilt(points) / (np.pi / 2)) % 4 * 90
    box = Face(tuple(around(given.mean(axis=0), np.array([2.1, 2.6]) * reach)), turn=turn)
    [there] = landmarks(portrait, "fast", box)
    if is_near(there) and (there.confidence or 0) > 0.1:
        return
    shown = [face for face in landmarks(portrait, "fast") if not face.fits_poorly or is_near(face)]
    if shown and not any(map(is_near, shown)):
        raise InputError(f"{whose} lie far from any face that it shows. {cause}")


def _eyes_and_mouth(points: Floats, template: Template) -> Floats:
    return np.vstack([template.eyes(points), template.anchor(points, "mouth")])
