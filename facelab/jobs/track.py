"""Points through a video."""

from collections.abc import Iterator
from dataclasses import replace

from facelab.core import limits
from facelab.io import tracks
from facelab.io.clips import Clip
from facelab.jobs._job import Job, Request
from facelab.jobs._report import AS_JSON, folder_formats, formats
from facelab.models import keypoints
from facelab.models.keypoints import MAX_FACES
from facelab.models.tracking import SMOOTH, VIDEO_MODEL, Tracker

MODEL = replace(keypoints.MODEL, default=VIDEO_MODEL)


def run(request: Request) -> None:
    """Follow the faces through a video or an animation."""
    [video], outputs = request.given, request.outputs
    tracker = Tracker(request[MODEL] or VIDEO_MODEL, request[MAX_FACES], request[SMOOTH])
    usual = "json" if any(output.kind == "usual" for output in outputs) else "csv"
    names = [f"{video.stem}.{kind}" for kind in folder_formats(request, usual)]
    files = list(dict.fromkeys(output.file(name) for output in outputs for name in names))
    tracks.check_outputs(files)
    request.protect([], files)
    most_frames = request.bounds.get("frames in a video", limits.FRAMES)
    clip = Clip(video, most_frames, request.bounds.get("pixels in a frame", limits.PIXELS))
    request.within("pixels in a video", clip.count * clip.size[0] * clip.size[1])
    point_count = len(tracker.template)

    def printed() -> Iterator[tracks.Tracked]:
        for moment in request.progress(tracks.tracked(clip, tracker), "Tracking", clip.count):
            if request[AS_JSON]:
                request.emit(tracks.as_json(moment) + "\n")
            elif not outputs:
                request.emit(tracks.as_csv(moment, point_count))
            yield moment

    tracks.write(files, printed(), clip, point_count)
    request.say("done", video, f"{video}: {tracker.summary()}")


JOB = Job(
    "track",
    run,
    "video",
    [formats(tracks.SUFFIXES), MODEL, MAX_FACES, SMOOTH, AS_JSON],
    "An annotated .mp4, a .json, a .csv or a folder. Can be repeated.",
    prints_faces=True,
)
