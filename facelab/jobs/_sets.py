"""Running a job on a set of photos with groups."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from facelab.core import options
from facelab.core.errors import InputError
from facelab.io.inputs import Inputs
from facelab.io.labels import names_photos
from facelab.io.points import point_file_of
from facelab.jobs._job import Request
from facelab.jobs._pictures import OWN_POINTS
from facelab.ops.finding import MODEL
from facelab.ops.members import Member, members_of

LABELS = options.File[Path | None]("labels", None, "A CSV with each photo's groups and weight.")
SET_OPTIONS = (LABELS, MODEL, OWN_POINTS)


def members(
    request: Request, inputs: Inputs, leave_out: Iterable[str] = ()
) -> AbstractContextManager[list[Member]]:
    """A CSV that is given with the photos, and that names some, is their labels."""
    request.within("photos in a set", len(inputs.photos))
    photos, point_files = list(inputs.photos), {point_file_of(photo) for photo in inputs.photos}
    given = (file for file in inputs.others if file in request.given and file not in point_files)
    tables = [
        file for file in given if file.suffix.lower() == ".csv" and names_photos(file, photos)
    ]
    if len(tables) > 1 and not request[LABELS]:
        raise InputError(
            f"{tables[0].name} and {tables[1].name} could both be the labels; keep one"
        )
    return members_of(
        inputs,
        "files" if request[OWN_POINTS] else None,
        request[LABELS] or next(iter(tables), None),
        leave_out=leave_out,
        model=request[MODEL],
        tell=request.tell,
        progress=request.progress,
    )
