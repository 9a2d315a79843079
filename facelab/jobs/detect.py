"""Boxes."""

from facelab.core.errors import InputError
from facelab.io import results
from facelab.io.points import ONE_FACE_SUFFIXES
from facelab.jobs._job import Job, Request
from facelab.jobs._report import AS_JSON, OUTPUT, formats, report
from facelab.models.detection import DETECTOR, MIN_FACE, SVM_THRESHOLD, THRESHOLD, TURNED, detect

HOSTED_LEAST_FACE = 12  # An enlarged search is slow.
SEARCH = (THRESHOLD, MIN_FACE, TURNED)
POINTS_ONLY = (*ONE_FACE_SUFFIXES, ".tps")
FORMAT = formats([suffix for suffix in results.SUFFIXES if suffix not in POINTS_ONLY])


def search_arguments(request: Request) -> dict:
    arguments = request.arguments(*SEARCH)
    if request.bounds and request[MIN_FACE]:
        arguments["min_face"] = max(arguments["min_face"], HOSTED_LEAST_FACE)
    return arguments


def run(request: Request) -> None:
    """Find the faces in photos."""
    for output in request.outputs:
        if not output.is_folder and output.path.suffix.lower() in POINTS_ONLY:
            raise InputError(f"{output.path}: boxes have no points to write; use facelab landmarks")
    arguments = search_arguments(request) | request.arguments(DETECTOR, SVM_THRESHOLD)
    report(request, lambda image: detect(image, **arguments), "json")


JOB = Job(
    "detect",
    run,
    "each",
    [DETECTOR, *SEARCH, SVM_THRESHOLD, FORMAT, AS_JSON],
    OUTPUT,
    prints_faces=True,
)
