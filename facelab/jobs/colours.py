"""Grey versions, and sets of one mean colour."""

from facelab.core.notices import ignore
from facelab.io.inputs import Inputs
from facelab.jobs._job import Job, Request
from facelab.jobs._pictures import FORMAT, OWN_POINTS, PICTURES, POINTS, any_picture, each_picture
from facelab.ops.colours import MATCH, REGION, grey, set_mean, with_mean
from facelab.ops.finding import MODEL
from facelab.ops.members import members_of


def grey_each(request: Request) -> None:
    """Make grey versions that keep each pixel's luminance."""
    each_picture(request, grey, any_picture)


def equalise_set(request: Request) -> None:
    """Give every face of a set the set's mean colour, or its mean luminance."""
    inputs, points = request.inputs(), "files" if request[OWN_POINTS] else None
    request.within("photos in a set", len(inputs.photos))
    # The second pass names each photo that can't be used.
    found = members_of(
        Inputs(inputs.photos), points, model=request[MODEL], tell=ignore, progress=request.progress
    )
    with found as members:
        wanted = set_mean(members, request[REGION], request.progress)
    each_picture(
        request, lambda own: with_mean(own, wanted, request[MATCH], request[REGION]), inputs=inputs
    )


GREY = Job("grey", grey_each, "each", [POINTS, OWN_POINTS, FORMAT], PICTURES)
EQUALISE = Job(
    "equalise", equalise_set, "set", [MATCH, REGION, MODEL, OWN_POINTS, FORMAT], PICTURES
)
