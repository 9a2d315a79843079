"""Triangulations."""

from facelab.jobs._job import Job, Request
from facelab.jobs._pictures import PHOTO_OPTIONS, PICTURES, each_picture
from facelab.ops.triangulation import mesh


def run(request: Request) -> None:
    """Draw the Delaunay triangulation of each photo's points."""
    each_picture(request, mesh)


JOB = Job("mesh", run, "each", PHOTO_OPTIONS, PICTURES)
