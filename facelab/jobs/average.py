"""A mean face."""

from facelab.core.portrait import Portrait
from facelab.jobs._job import Job, Request
from facelab.jobs._pictures import FORMAT, PICTURE, one_picture
from facelab.jobs._sets import SET_OPTIONS, members
from facelab.ops.alignment import SIZE
from facelab.ops.averaging import GROUP, TEXTURE, mean_of
from facelab.ops.filling import FILL
from facelab.ops.members import in_group


def run(request: Request) -> None:
    """Make the mean face of any number of photos, folders and zips."""
    inputs = request.inputs()

    def mean() -> Portrait:
        with members(request, inputs) as found:
            chosen, arguments = (
                in_group(found, request[GROUP]),
                request.arguments(SIZE, TEXTURE, FILL),
            )
            return mean_of(chosen, progress=request.progress, **arguments)

    one_picture(request, "mean", mean, inputs.photos)


JOB = Job("average", run, "set", [SIZE, GROUP, TEXTURE, FILL, *SET_OPTIONS, FORMAT], PICTURE)
