"""The Video tab: an uploaded video, and the live camera."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import gradio as gr

from facelab.core import limits, options
from facelab.core.errors import FacelabError
from facelab.io import tracks
from facelab.io.clips import Clip
from facelab.models.tracking import VIDEO_MODEL, Tracker
from facelab.ui import bounds, storage, webcam
from facelab.ui.face_panel import PANEL_HEIGHT
from facelab.ui.photos import Upload, naming, upload_name, upload_path
from facelab.ui.status import note, problem, status_line
from facelab.ui.widgets import PRIVATE, looping_video

MODELS = dict.fromkeys((VIDEO_MODEL, "accurate"))
DOWNLOADS = {".mp4": "Video (MP4)", ".json": "JSON", ".csv": "CSV"}
WAITING = "Upload a video to follow its faces."
REPORT_SECONDS = 0.3


def build() -> None:
    with gr.Row():
        with gr.Column():
            video = gr.Video(
                label="Video",
                sources=["upload"],
                buttons=[],
                height=PANEL_HEIGHT,
                elem_id="video-input",
            )
            model = gr.Radio(list(MODELS), value=VIDEO_MODEL, label="Model")
        with gr.Column():
            result = looping_video("Result", "video-result", PANEL_HEIGHT)
            status = status_line(WAITING, "video-status")
            with gr.Row():
                buttons = [
                    gr.DownloadButton(label, interactive=False, size="md", min_width=110)
                    for label in DOWNLOADS.values()
                ]
        with gr.Column():
            webcam.build()
    outputs = [result, status, *buttons]
    shared: dict[str, Any] = {"preprocess": False, "show_progress": "hidden", **PRIVATE}
    tracking = gr.on([video.change, model.change], _show, [video, model], outputs, **shared)
    video.clear(lambda: _idle(note(WAITING)), None, outputs, cancels=tracking, **shared)


def track(
    video: Path, model: str, outputs: list[Path], tell: Callable[[str], None] = lambda _: None
) -> str:
    """Write the outputs, and say what was found. `tell` hears of each frame."""
    options.choice("model", model, MODELS)
    clip, tracker = Clip(video, bounds.VIDEO_FRAMES, bounds.VIDEO_FRAME_PIXELS), Tracker(model)
    limits.check(video, clip.count * clip.size[0] * clip.size[1], bounds.VIDEO_PIXELS, "pixels")

    def shown() -> Iterator[tracks.Tracked]:
        for moment in tracks.tracked(clip, tracker):
            tell(f"Tracking frame {moment.frame + 1:,} of {clip.count:,}…")
            yield moment

    tracks.write(outputs, shown(), clip, len(tracker.template))
    return tracker.summary()


def _idle(status: str) -> list[Any]:
    return [None, status, *(gr.update(value=None, interactive=False) for _ in DOWNLOADS)]


def _show(upload: Upload | None, model: str) -> Iterator[list[Any]]:
    """Gradio stops a job only between two answers, so a thread tracks while this one reports."""
    latest, wanted = "Tracking…", True

    def tell(progress: str) -> None:
        nonlocal latest
        if not wanted:
            raise CancelledError
        latest = progress

    yield _idle(note(latest if upload else WAITING))
    if upload is None:
        return
    with storage.scratch() as folder, ThreadPoolExecutor(1) as pool:
        try:
            with naming(path := upload_path(upload, "This file"), "This file"):
                stem = Path(upload_name(upload)).stem[:50]
                files = [Path(folder, f"{stem}-faces{suffix}") for suffix in DOWNLOADS]
                job = pool.submit(track, path, model, files, tell)
                while wait([job], REPORT_SECONDS).not_done:
                    yield _idle(note(latest))
                summary = job.result()
        except FacelabError as error:
            yield _idle(problem(storage.without_folders(f"{error}.")))
            return
        finally:
            wanted = False
        ready = [gr.update(value=str(file), interactive=True) for file in files]
        yield [str(files[0]), note(f"Found {summary}."), *ready]
