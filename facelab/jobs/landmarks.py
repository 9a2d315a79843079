"""Points on each face."""

from dataclasses import replace

import numpy as np

from facelab.core.errors import InputError
from facelab.io import results
from facelab.io.clips import is_video
from facelab.jobs import track
from facelab.jobs._job import Job, Request
from facelab.jobs._report import AS_JSON, OUTPUT, formats, report
from facelab.jobs.detect import SEARCH, search_arguments
from facelab.models import keypoints
from facelab.models.detection import MIN_FACE, THRESHOLD, TURNED
from facelab.models.keypoints import HEAD, MAX_FACES, NOSE_MODEL
from facelab.models.tracking import SMOOTH, VIDEO_MODEL
from facelab.ops import finding

MODEL = replace(
    finding.MODEL, help=f"By default {keypoints.DEFAULT_MODEL}, and {VIDEO_MODEL} for a video."
)
FORMAT = formats(results.SUFFIXES)
BLANK = np.zeros((1, 1, 3), np.uint8)


def landmarks(request: Request) -> None:
    """Place points on each face of some photos, or track them through a video."""
    wants_video = any(output.path.suffix.lower() == ".mp4" for output in request.outputs)
    if clips := [p for p in request.given if (is_video(p) or wants_video) and not p.is_dir()]:
        if len(request.given) > 1 or request.bounds:
            raise InputError(f"{clips[0]}: give a video alone, to track")
        if any(request[option] != option.default for option in (HEAD, TURNED, THRESHOLD, MIN_FACE)):
            raise InputError(
                f"{clips[0]}: --head, --turned, --upright and the search's options are for photos"
            )
        return track.run(request)
    model, search = request[MODEL] or keypoints.DEFAULT_MODEL, search_arguments(request)
    if search["threshold"] == THRESHOLD.default:
        del search["threshold"]  # The search for one face can then end early.
    arguments = request.arguments(MAX_FACES, HEAD) | search
    if len(request.given) > 1 or request.given[0].is_dir():
        keypoints.landmarks(BLANK, model, **arguments)  # A bad option is then named only once.
    return report(request, lambda image: keypoints.landmarks(image, model, **arguments), "pts")


def nose(request: Request) -> None:
    """Mark each face's nose tip."""
    arguments = request.arguments(NOSE_MODEL, MAX_FACES, TURNED)
    keypoints.nose(BLANK, **arguments)
    report(request, lambda image: keypoints.nose(image, **arguments), "json")


LANDMARKS = Job(
    "landmarks",
    landmarks,
    "each",
    [
        MODEL,
        MAX_FACES,
        HEAD,
        *SEARCH,
        formats((*results.SUFFIXES, ".mp4")),
        replace(SMOOTH, local=True),
        AS_JSON,
    ],
    f"{OUTPUT} For a video, .mp4, .json, .csv or a .png chart.",
    prints_faces=True,
)
NOSE = Job(
    "nose",
    nose,
    "each",
    [NOSE_MODEL, MAX_FACES, TURNED, FORMAT, AS_JSON],
    OUTPUT,
    prints_faces=True,
)
