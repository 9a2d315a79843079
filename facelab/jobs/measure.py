"""Measures."""

import re
from dataclasses import replace

from facelab.core import options
from facelab.jobs._job import Job, Request
from facelab.jobs._pictures import OWN_POINTS
from facelab.jobs._sets import LABELS, members
from facelab.jobs._tables import TABLE, table_path, write_table
from facelab.ops import finding
from facelab.population import SHIPPED, measures

AXIS = options.Option[str | None](
    "axis", None, "Two groups, like female,male: score faces between them."
)
DISTANCE = options.Option[list[str] | None](
    "distance", None, "Two points, like left_pupil,right_pupil.", many=True
)
REGION = options.Option[list[str] | None](
    "region", None, "Give its mean CIELAB; by default the face's.", many=True
)
POPULATION = options.Choice[str | None](
    "population",
    None,
    "Whose average and groups to go by; by default these photos'.",
    SHIPPED,
    or_file=".npz",
)
MODEL = replace(finding.MODEL, default=measures.MODEL)


def run(request: Request) -> None:
    """Write a CSV with a row a face: width-to-height ratio, asymmetry, colour and more."""
    table_path(request, "measures")
    axis, *distances = (
        text and re.split(r"\s*,\s*", text) for text in (request[AXIS], *(request[DISTANCE] or ()))
    )
    regions = request[REGION] or ["face"]
    with members(request, request.inputs()) as found:
        rows = measures.measures_of(
            found, axis, distances, regions, request[POPULATION], request.tell, request.progress
        )
    write_table(request, "measures", rows)


JOB = Job(
    "measure", run, "set", [AXIS, DISTANCE, REGION, POPULATION, LABELS, MODEL, OWN_POINTS], TABLE
)
