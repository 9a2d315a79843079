"""A morph's photos. Of a long sequence, only the points stay in memory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, Image, Size
from facelab.core.errors import InputError
from facelab.core.notices import Notice
from facelab.core.parallel import in_order
from facelab.core.portrait import Portrait
from facelab.core.template import HEAD100
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, name_of, read_image, rereadable
from facelab.models.segmentation.masks import MASKS, Segmentation
from facelab.ops import face_region
from facelab.ops.finding import FaceLike, PointsLike, find_portrait
from facelab.ops.mirroring import mirror as mirrored
from facelab.ops.segmenting import person_of

KEPT_DECODED = 4  # Of a longer sequence, each photo is read again when its turn comes.
# The nose's offset from the middle of the jaw, over the jaw's width. 0.15 is about 15 degrees.
TURNED, TOO_FAR_APART = 0.08, 0.36


@dataclass(frozen=True)
class Source:
    photo: ImageLike
    portrait: Portrait  # Without its pixels.
    size: Size
    is_mirrored: bool  # Whether `photo` has yet to be mirrored.
    skin: Floats
    head: Floats  # Points around the whole head, if it has been segmented.
    segmentation: Segmentation | None

    def pixels(self) -> Image:
        image = read_image(self.photo)
        return np.ascontiguousarray(image[:, ::-1]) if self.is_mirrored else image

    def person(self) -> Segmentation | None:
        return self.segmentation or person_of(self.portrait.changed(self.pixels()))


def read_sources(
    photos: list[ImageLike],
    points: Sequence[PointsLike | None] | None,
    faces: Sequence[FaceLike | None] | None,
    model: PathLike | None,
    head: bool,
    mirror: Sequence[int],
    with_heads: bool,
) -> list[Source]:
    count, is_short = len(photos), len(photos) <= KEPT_DECODED
    given, chosen = (
        options.one_each("points", points, count),
        options.one_each("faces", faces, count),
    )
    if not isinstance(mirror, Iterable):
        raise InputError(f"mirror must be a list of the photos' numbers, not {mirror!r}")
    flipped = {options.whole_number("a photo to mirror", n, 0, count - 1) for n in mirror}

    def read(number: int, head: bool) -> Source:
        name, photo = name_of(photos[number], f"photo {number + 1}"), rereadable(photos[number])
        own = find_portrait(photo, given[number], chosen[number], model, head, name)
        own = mirrored(own) if number in flipped else own
        image, person = read_image(own), person_of(own) if with_heads else None
        return Source(
            image if is_short else photo,
            own.without_pixels(),
            own.size,
            number in flipped and not is_short,
            face_region.skin_range(image, own.points, own.template),
            person.extent(MASKS["head"]) if person else np.empty((0, 2)),
            person if is_short else None,
        )

    # Given points come first: predicted ones then get a head outline only if those have one.
    known = [n for n in range(count) if given[n] is not None or isinstance(photos[n], Portrait)]
    sources = dict(zip(known, in_order(lambda n: read(n, head), known), strict=True))
    if known:
        head = sources[known[-1]].portrait.template.name == HEAD100.name
    rest = [n for n in range(count) if n not in sources]
    sources |= dict(zip(rest, in_order(lambda n: read(n, head), rest), strict=True))
    return [sources[n] for n in range(count)]


def turn_notices(portraits: list[Portrait]) -> list[Notice]:
    """No warp can turn a head, so two that look opposite ways collapse in the middle."""
    notices = []
    for (first, one), (second, other) in pairwise((own, _turn(own)) for own in portraits):
        if (
            one * other < 0
            and min(abs(one), abs(other)) > TURNED
            and abs(one - other) > TOO_FAR_APART
        ):
            text = f"{first.name} and {second.name} are turned opposite ways; mirror one of them."
            notices.append(Notice("turned", second.name, text))
    return notices


def _turn(portrait: Portrait) -> float:
    if not portrait.template.ibug68:
        return 0.0
    face = portrait.template.as_ibug68(portrait.points)
    across = face[15] - face[1]
    return float((face[30] - (face[1] + face[15]) / 2) @ across / max(across @ across, 1e-9))
