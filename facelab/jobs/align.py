"""Alignment."""

from collections import Counter
from functools import partial
from pathlib import Path

from facelab.core import options
from facelab.core.arrays import Floats
from facelab.core.portrait import Portrait
from facelab.io.inputs import Inputs
from facelab.io.points import point_file_of
from facelab.jobs._job import Job, Request
from facelab.jobs._pictures import OWN_POINTS, PHOTO_OPTIONS, PICTURES, each_picture, portrait_of
from facelab.ops.alignment import BY, SIZE, align, procrustes
from facelab.ops.batches import attempts
from facelab.ops.filling import FILL
from facelab.ops.finding import MODEL, find_portrait

OWN_FRAME = options.Flag(
    "own_frame", False, "Keep the photo's size, and only turn the face upright."
)
ANCHOR = options.Option[list[str] | None](
    "anchor",
    None,
    "A point's name or number to align by, in place of the eyes. Give two.",
    many=True,
)
TARGET = options.Place[list[tuple[float, float]] | None](
    "target",
    None,
    "The pixel that an eye or anchor goes to. Give two.",
    many=True,
    most=options.MAX_SIDE,
)
TO_FACE = options.File[Path | None](
    "to_face", None, "A photo whose frame and face's place to take."
)
TO_SET = options.Flag("to_set", False, "By procrustes, fit these photos' own mean shape.")

_find = partial(find_portrait, head=False)


def run(request: Request) -> None:
    """Give each photo's face one place, size and tilt."""
    inputs, arguments = request.inputs(), request.arguments(SIZE, BY, FILL, TARGET)
    arguments["anchors"] = request[ANCHOR]
    if request[TO_FACE]:
        file = point_file_of(request[TO_FACE]) if request[OWN_POINTS] else None
        arguments["target"] = _find(request[TO_FACE], file, None, request[MODEL])
    if request[OWN_FRAME] or request[TO_FACE]:
        arguments["size"] = None
    if request[TO_SET] or (request[BY] == "procrustes" and _has_no_mean(request, inputs)):
        arguments |= {"by": "procrustes", "reference": _mean_shape(request, inputs)}
    each_picture(request, lambda portrait: align(portrait, **arguments), _find, inputs)


def _has_no_mean(request: Request, inputs: Inputs) -> bool:
    """Procrustes on points of a user's own scheme can only mean the set's mean."""
    outcomes = attempts(lambda photo: portrait_of(request, photo, _find), inputs.photos)
    first = next((own for _, own in outcomes if isinstance(own, Portrait)), None)
    return first is not None and not first.template.has_tilt and first.template.shape is None


def _mean_shape(request: Request, inputs: Inputs) -> Floats | None:
    def shape_of(photo: Path) -> Portrait:
        portrait = portrait_of(request, photo, _find)
        return portrait.without_pixels()

    found = [own for _, own in attempts(shape_of, inputs.photos) if isinstance(own, Portrait)]
    if not found:
        return None
    [(usual, _)] = Counter(own.template for own in found).most_common(1)
    shapes = [own.points for own in found if len(own.template) == len(usual)]
    return procrustes(shapes, usual, request[SIZE])[0]


JOB = Job(
    "align",
    run,
    "each",
    [SIZE, BY, FILL, OWN_FRAME, ANCHOR, TARGET, TO_FACE, TO_SET, *PHOTO_OPTIONS],
    PICTURES,
)
