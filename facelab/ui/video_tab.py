"""The Video tab: an uploaded video, and the live camera."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gradio as gr

from facelab import limits, options
from facelab.errors import FacelabError
from facelab.io import tracks
from facelab.io.clips import Clip
from facelab.keypoints.tracking import VIDEO_MODEL, Tracker
from facelab.ui import bounds, storage, webcam
from facelab.ui.face_panel import PANEL_HEIGHT
from facelab.ui.photos import Upload, naming, upload_name, upload_path
from facelab.ui.status import note, problem, status_line
from facelab.ui.widgets import PRIVATE, looping_video

MODELS = dict.fromkeys((VIDEO_MODEL, "accurate"))
DOWNLOADS = {".mp4": "Video (MP4)", ".json": "JSON", ".csv": "CSV"}
WAITING = "Upload a video to follow its faces."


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
    shared: dict[str, Any] = {"preprocess": False, "show_progress_on": result, **PRIVATE}
    gr.on([video.change, model.change], _show, [video, model], outputs, **shared)


def track(
    video: Path, model: str, outputs: list[Path], progress: Callable[..., Any] = lambda _: None
) -> str:
    """Write the outputs, and say what was found."""
    options.choice("model", model, MODELS)
    clip, tracker = Clip(video, bounds.VIDEO_FRAMES, bounds.VIDEO_FRAME_PIXELS), Tracker(model)
    limits.check(video, clip.count * clip.size[0] * clip.size[1], bounds.VIDEO_PIXELS, "pixels")

    def shown() -> Iterator[tracks.Tracked]:
        for moment in tracks.tracked(clip, tracker):
            if moment.frame % 10 == 0:
                progress((moment.frame, clip.count))
            yield moment

    tracks.write(outputs, shown(), clip.fps, tracker.point_count)
    return tracker.summary()


def _show(
    upload: Upload | None,
    model: str,
    progress: gr.Progress = gr.Progress(),  # noqa: B008 (Gradio finds it by this default)
) -> Iterator[list[Any]]:
    disabled = [gr.update(value=None, interactive=False) for _ in DOWNLOADS]
    yield [None, note("Tracking…" if upload else WAITING), *disabled]
    if upload is None:
        return
    with storage.scratch() as folder:
        try:
            with naming(path := upload_path(upload, "This file"), "This file"):
                stem = Path(upload_name(upload)).stem[:50]
                files = [Path(folder, f"{stem}-faces{suffix}") for suffix in DOWNLOADS]
                summary = track(path, model, files, progress)
        except FacelabError as error:
            yield [None, problem(storage.without_folders(f"{error}.")), *disabled]
            return
        ready = [gr.update(value=str(file), interactive=True) for file in files]
        yield [str(files[0]), note(f"Found {summary}."), *ready]
