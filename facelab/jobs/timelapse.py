"""A time-lapse."""

from facelab.core import options
from facelab.core.errors import InputError
from facelab.io import video
from facelab.jobs._job import Job, Request
from facelab.jobs._pictures import OWN_POINTS
from facelab.jobs.morph import SOUND
from facelab.ops.filling import FILL
from facelab.ops.finding import MODEL
from facelab.ops.morphing.sequence import EYES, SIZE, STYLE, ZOOM
from facelab.ops.morphing.timeline import HOLD
from facelab.ops.timelapse import CAPTION, EVEN_EXPOSURE, FRAMES, timelapse

FORMAT = options.Choice(
    "format", "mp4", "What to write into a folder.", ("mp4", "gif", "webp", "frames")
)
SETTINGS = (FRAMES, SIZE, HOLD, EVEN_EXPOSURE, CAPTION, STYLE, ZOOM, EYES, FILL, MODEL)


def run(request: Request) -> None:
    """Make a video of a photo a day: in order of date, with the eyes held still."""
    inputs, output = request.inputs(), request.output
    as_frames = output.is_folder and request[FORMAT] == "frames"
    target = output.path if as_frames else output.file(f"timelapse.{request[FORMAT]}")
    if not as_frames and target.suffix.lower() not in video.SUFFIXES:
        raise InputError(f"{target}: a video's name must end in {', '.join(video.SUFFIXES)}")
    if request[SOUND] and target.suffix.lower() != ".mp4":
        raise InputError(f"{target}: only an MP4 holds sound")
    request.within("photos in a set", len(inputs.photos))
    request.protect(inputs.photos, [target])
    frames = timelapse(
        inputs,
        points="files" if request[OWN_POINTS] else None,
        tell=request.tell,
        progress=request.progress,
        **request.arguments(*SETTINGS),
    )
    request.within("frames in a morph", len(frames))
    request.within("pixels in a morph", len(frames) * frames[0].size // 3)
    shown = request.progress(frames, "Morphing", len(frames))
    if as_frames:
        video.write_frames(target, shown)
    else:
        video.write_video(target, shown, request[video.FPS], request[SOUND])
    request.written(target)


JOB = Job(
    "timelapse",
    run,
    "set",
    [*SETTINGS, video.FPS, SOUND, OWN_POINTS, FORMAT],
    "An .mp4, .gif or .webp, or a folder.",
)
