"""A mean face."""

from facelab.core.portrait import Portrait
from facelab.jobs._job import Job, Request
from facelab.jobs._pictures import FORMAT, PICTURE, one_picture
from facelab.jobs._sets import SET_OPTIONS, members
from facelab.ops.alignment import SIZE
from facelab.ops.averaging import GROUP, mean_of
from facelab.ops.members import in_group


def run(request: Request) -> None:
    """Make the mean face of any number of photos, folders and zips."""
    inputs = request.inputs()

    def mean() -> Portrait:
        with members(request, inputs) as found:
            return mean_of(in_group(found, request[GROUP]), request[SIZE], request.progress)

    one_picture(request, "mean", mean, inputs.photos)


JOB = Job("average", run, "set", [SIZE, GROUP, *SET_OPTIONS, FORMAT], PICTURE)
