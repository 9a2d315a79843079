"""How pictures were made."""

from facelab.core.notices import printable
from facelab.io.images import history_of
from facelab.jobs._job import Job, Request


def run(request: Request) -> None:
    """Print the steps and settings that facelab has recorded in pictures."""
    for photo, steps in request.each(history_of, request.inputs().photos, "Reading"):
        for step in steps or ["no record"]:
            request.emit(printable(f"{request.plain(photo)}: {step}") + "\n")


JOB = Job("history", run, "each", [], "", hosted=False)
