"""A figure of a set."""

from facelab.core import options
from facelab.jobs._job import Job, Request
from facelab.jobs._pictures import FORMAT, PICTURE, one_picture
from facelab.ops.figures import BACKGROUND, COLUMNS, WIDTH, figure

LABEL = options.Option[list[str] | None](
    "label", None, "One for each picture; by default its name.", many=True
)


def run(request: Request) -> None:
    """Put pictures side by side on one sheet, each with a label."""
    inputs = request.inputs()
    request.within("photos in a set", len(inputs.photos))
    inputs.tell_unused(request.tell)
    labels, arguments = (
        request[LABEL] or [*inputs.stems().values()],
        request.arguments(COLUMNS, WIDTH, BACKGROUND),
    )
    one_picture(
        request, "figure", lambda: figure(inputs.photos, labels, **arguments), inputs.photos
    )


JOB = Job("figure", run, "set", [COLUMNS, WIDTH, BACKGROUND, LABEL, FORMAT], PICTURE)
