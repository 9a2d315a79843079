"""The Morph tab."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gradio as gr

import facelab
from facelab import options
from facelab.arrays import Floats, Image
from facelab.errors import FacelabError, NoFaceError
from facelab.io.video import DEFAULT_FPS, DEFAULT_MAX_SIDE
from facelab.morphing.sequence import DEFAULT_FRAMES
from facelab.ui.photos import ASTRONAUT, HOPPER, Upload, photo_input, read_upload
from facelab.ui.status import note, problem, status_line

LABELS = ("First photo", "Second photo")
WAITING = "Upload two photos, or pick an example."
MOST_FRAMES = 240


def build() -> None:
    with gr.Row():
        with gr.Column():
            with gr.Row():
                first = photo_input(LABELS[0], "morph-first", 280)
                second = photo_input(LABELS[1], "morph-second", 280)
            gr.Examples([[ASTRONAUT, HOPPER]], [first, second], elem_id="morph-examples")
            frames = gr.Slider(2, MOST_FRAMES, DEFAULT_FRAMES, step=1, label="Frames")
            fps = gr.Slider(1, 60, DEFAULT_FPS, step=1, label="Frames a second")
            align = gr.Checkbox(
                True, label="Align the faces", info="Without this, each photo keeps its framing."
            )
        with gr.Column():
            video = gr.Video(
                label="Morph",
                interactive=False,
                autoplay=True,
                loop=True,
                height=440,
                buttons=[],
                elem_id="morph-result",
            )
            status = status_line(WAITING, "morph-status")
            download = gr.DownloadButton("Video (MP4)", interactive=False, size="md")

    # An example changes both photos. A state reports only real changes, so it is morphed once.
    request = gr.State()
    gr.on(
        [first.change, second.change, frames.change, fps.change, align.change],
        lambda *values: values,
        [first, second, frames, fps, align],
        request,
        preprocess=False,
        trigger_mode="always_last",
        concurrency_limit=None,
        api_visibility="private",
    )
    request.change(
        morph,
        request,
        [video, download, status],
        trigger_mode="always_last",
        show_progress_on=video,
        api_visibility="private",
    )


def morph(
    request: tuple[Upload | None, Upload | None, int, float, bool],
    progress: gr.Progress = gr.Progress(),  # noqa: B008 (Gradio finds it by this default)
) -> Iterator[tuple[Any, Any, str]]:
    first, second, frames, fps, align = request
    nothing = (None, gr.update(value=None, interactive=False))
    try:
        faces = [
            _largest_face(upload, label)
            for upload, label in zip((first, second), LABELS, strict=True)
            if upload is not None
        ]
        if len(faces) < 2:
            yield *nothing, note("Now add the other photo." if faces else WAITING)
            return
        images, points, remarks = zip(*faces, strict=True)
        frames = options.whole_number("frames", frames, 2, MOST_FRAMES)
        sequence = facelab.morph(images, frames, None, points, align, max_side=DEFAULT_MAX_SIDE)
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "morph.mp4"))
            facelab.write_video(path, progress.tqdm(sequence, "Morphing", frames, "frames"), fps)
            summary = f"{frames} frames, {frames / fps:.1f} seconds.{''.join(remarks)}"
            yield path, gr.update(value=path, interactive=True), note(summary)
    except FacelabError as error:
        yield *nothing, problem(f"{error}.")


def _largest_face(upload: Upload, label: str) -> tuple[Image, Floats | None, str]:
    """A photo, the points to morph it by, and a remark if there was a choice."""
    image = read_upload(upload, label)
    faces = facelab.detect(image)
    if not faces:
        raise NoFaceError(f"No face found in the {label.lower()}")
    remark = f" The {label.lower()} has {len(faces)} faces; the largest is used."
    points = facelab.landmarks(image, boxes=faces, max_faces=1)[0].points
    return image, points, remark if len(faces) > 1 else ""
