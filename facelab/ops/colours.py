"""Faces' colours in CIELAB: measuring them, making them equal, and taking them away."""

from collections.abc import Sequence

import cv2
import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, Image
from facelab.core.errors import InputError
from facelab.core.notices import Progress, Tell, quietly, warn
from facelab.core.parallel import in_order
from facelab.core.portrait import Picture, Portrait
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, read_image, with_alpha_kept
from facelab.ops.frames import Frames
from facelab.ops.masking import mask_of
from facelab.ops.members import Member, Photos, Points, lasting, members_of
from facelab.ops.segmenting import person_of

MATCH = options.Choice("match", "colour", "What is made equal.", ("colour", "luminance"))
REGION = options.Option("region", "face", "Whose mean it is.", many=True)
ROUNDS = 3  # A level that clips holds the mean back, and the next round makes up for it.
# sRGB's primaries as shares of D65's X, Y and Z, and its levels as light (IEC 61966-2-1).
_TO_XYZ = np.array([[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]])
_LEVELS = np.arange(256) / 255
_LIGHT = np.where(_LEVELS > 0.04045, ((_LEVELS + 0.055) / 1.055) ** 2.4, _LEVELS / 12.92).astype(
    np.float32
)


def grey(image: ImageLike) -> Picture:
    """A grey version with the same luminance in every pixel.

    Parameters
    ----------
    image : path, array, Portrait or anything that `read_image` takes

    Returns
    -------
    (H, W, 3) uint8 array, or Portrait for a Portrait
        Its channels are equal. Transparency is kept.

    Examples
    --------
    >>> len(set(facelab.grey("a.jpg")[300, 250]))
    1
    """
    result = with_alpha_kept(image).copy()
    luminance = cv2.transform(cv2.LUT(result[..., :3], _LIGHT), _TO_XYZ[1:2])
    result[..., :3] = np.searchsorted((_LIGHT[1:] + _LIGHT[:-1]) / 2, luminance)[..., None]
    return image.changed(result).after("grey") if isinstance(image, Portrait) else result


def equalise(
    images: Photos,
    match: str = MATCH.default,
    region: str | Sequence[str] = REGION.default,
    *,
    points: Points = None,
    model: PathLike | None = None,
    tell: Tell = warn,
    progress: Progress = quietly,
) -> Frames:
    """Give each face of a set the set's mean CIELAB colour. Backgrounds stay as they are.

    Parameters
    ----------
    images, points, model, tell, progress
        As in `average`.
    match : str
        "colour" for L*, a* and b*, or "luminance" for L* alone.
    region : str or list of str
        Where the mean is measured, as in `mask`. The whole person is shifted.

    Returns
    -------
    Frames
        A picture for each photo that can be used, in order: an array, or a Portrait for Portraits.

    Examples
    --------
    >>> first, second = facelab.equalise(["a.jpg", "b.jpg"], "luminance")
    """
    match = MATCH.check(match)
    members, keep = lasting(members_of(images, points, model=model, tell=tell, progress=progress))
    wanted = set_mean(members, region, progress)

    def picture(member: Member) -> Picture:
        result = with_mean(member.portrait(), wanted, match, region)
        return result if member.was_portrait else result.image

    return keep(Frames.of(picture, members))


def set_mean(members: list[Member], region: str | Sequence[str], progress: Progress) -> Floats:
    means = in_order(lambda member: region_lab(member.portrait(), region), members)
    return np.mean(list(progress(means, "Measuring", len(members))), axis=0)


def with_mean(
    portrait: Portrait, wanted: Floats, match: str, region: str | Sequence[str]
) -> Portrait:
    measured, photo, person = mask_of(portrait, region), read_image(portrait), person_of(portrait)
    changed = np.maximum(person.mask(), measured) if person else np.ones_like(measured)
    lab = cv2.cvtColor(photo.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    result, shift = photo, np.zeros(3)
    for _ in range(ROUNDS):
        shift += (wanted - mean_lab(result, measured, portrait.name)) * (
            1,
            *[match == "colour"] * 2,
        )
        moved = cv2.cvtColor(lab + changed[..., None] * shift.astype(np.float32), cv2.COLOR_Lab2RGB)
        result = np.where(changed[..., None] > 0.004, cv2.convertScaleAbs(moved, alpha=255), photo)
    return portrait.changed(result).after(
        "equalise", match=match, region=region, lab=wanted.round(2)
    )


def region_lab(portrait: Portrait, region: str | Sequence[str]) -> Floats:
    return mean_lab(read_image(portrait), mask_of(portrait, region), portrait.name)


def mean_lab(image: Image, weights: Floats, name: str) -> Floats:
    """The mean L*, a* and b* under D65. OpenCV's own conversion is off by up to half a unit."""
    if not (inside := weights > 0).any():
        raise InputError(f"{name}: it shows none of that region")
    xyz = _LIGHT[image[inside]] @ _TO_XYZ.T.astype(np.float32)
    x, y, z = np.average(
        np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 4 / 29).astype(float),
        0,
        weights[inside],
    )
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])
