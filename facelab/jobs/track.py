"""Points through a video."""

from collections.abc import Iterator
from dataclasses import replace

from facelab.core import limits
from facelab.io import tracks
from facelab.io.clips import Clip
from facelab.io.images import write_image
from facelab.jobs._job import Job, Request
from facelab.jobs._report import AS_JSON, folder_formats, formats
from facelab.models import keypoints
from facelab.models.keypoints import MAX_FACES
from facelab.models.timeline import Timeline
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
    point_count, timeline = len(tracker.template), Timeline()

    def printed() -> Iterator[tracks.Tracked]:
        for moment in request.progress(tracks.tracked(clip, tracker), "Tracking", clip.count):
            timeline.add(moment.seconds, moment.faces)
            if request[AS_JSON]:
                request.emit(tracks.as_json(moment) + "\n")
            elif not outputs:
                request.emit(tracks.as_csv(moment, point_count))
            yield moment

    charts = [file for file in files if file.suffix.lower() == ".png"]
    tracks.write([file for file in files if file not in charts], printed(), clip, point_count)
    if clip.has_unreadable_sound and any(file.suffix.lower() == ".mp4" for file in files):
        request.say("unused", video, f"{video}: its sound can't be decoded, so the video is silent")
    for file in charts:
        from facelab.viz.time_chart import time_chart  # matplotlib is slow to import.

        write_image(file, time_chart(timeline))
    count = sum(map(len, timeline.blinks().values()))
    blinks = f", with {count:,} blink{'s' * (count != 1)}" if count else ""
    request.say("done", video, f"{video}: {tracker.summary()}{blinks}")


JOB = Job(
    "track",
    run,
    "video",
    [formats(tracks.SUFFIXES), MODEL, MAX_FACES, SMOOTH, AS_JSON],
    "An annotated .mp4, a .json, a .csv, a .png chart or a folder. Can be repeated.",
    prints_faces=True,
)
