"""The Morph tab's layout and events."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gradio as gr

import facelab
from facelab.core import options
from facelab.core.errors import FacelabError, InputError
from facelab.io import archives, points
from facelab.io.inputs import Inputs
from facelab.io.video import DEFAULT_MAX_SIDE
from facelab.ops.morphing import export
from facelab.ops.morphing.sequence import Morph
from facelab.ui import bounds, storage
from facelab.ui.photos import ASTRONAUT, HOPPER, Upload, photo_input, upload_name
from facelab.ui.status import note, problem, status_line
from facelab.ui.storage import KEPT_SECONDS
from facelab.ui.studio import editor, settings
from facelab.ui.studio.project import Project
from facelab.ui.widgets import LIVE, PRIVATE, export_button, live_picture, looping_video, shown

WAITING = "Upload two photos, or pick an example."
CHANGING = "studio"  # The events that change the project take turns under this id.
EXPORTS = {
    "Video (MP4)": "mp4",
    "GIF": "gif",
    "Animated WebP": "webp",
    "Numbered PNGs (zip)": "frames",
    "Midway face (PNG)": "midway",
    "Contact strip (PNG)": "strip",
    "Meshes (PNG)": "mesh",
} | {f"Points as {suffix} (zip)": suffix for suffix in points.SUFFIXES}
VIEWS = ("Midway face", "Mesh on the first", "Mesh on the second")
SHOW_IN_EDITOR = """(photo) => {
  const show = (tries) => {
    const pane = document.querySelector("#morph-editor svg");
    if (pane?.clientHeight) pane.closest(".editor").scrollIntoView({ block: "center" });
    else if (tries) setTimeout(show, 200, tries - 1);
  };
  setTimeout(show, 200, 300);
  return JSON.parse(JSON.stringify(photo));
}"""


def build() -> tuple[gr.Image, gr.Accordion]:
    """Returns the first photo, and the editor's fold-out."""
    project = gr.State(Project(), time_to_live=KEPT_SECONDS)
    preview = gr.State(time_to_live=KEPT_SECONDS)
    # Counters. Each one's change starts the next step.
    changes, previews = gr.State(0), gr.State(0)

    with gr.Row():
        with gr.Column():
            with gr.Row():
                with gr.Column(min_width=140):
                    first = photo_input("First photo", "morph-first", 240)
                with gr.Column(min_width=140):
                    second = photo_input("Second photo", "morph-second", 240)
            gr.Examples([[ASTRONAUT, HOPPER]], [first, second], elem_id="morph-examples")
            strip = editor.photo_strip()
            with gr.Accordion("More photos, and point files", open=False):
                more = gr.File(label="More photos", file_count="multiple", elem_id="morph-more")
                files = gr.File(
                    label="Point files, named after their photos",
                    file_count="multiple",
                    elem_id="morph-points",
                )
        with gr.Column():
            status = status_line(WAITING, "morph-status")
            midway = live_picture("morph-midway")
            with gr.Row():
                shape = gr.Slider(0, 1, 0.5, step=0.01, label="Shape", elem_id="morph-shape")
                colour = gr.Slider(0, 1, 0.5, step=0.01, label="Colour", elem_id="morph-colour")
            pair = gr.Slider(1, 2, 1, step=1, label="Transition", visible=False)
            view = gr.Radio(VIEWS, value=VIEWS[0], container=False)
            with gr.Accordion("Look", open=False):
                head = gr.Checkbox(True, label="Whole head: also morph hairline, ears and neck")
                look = settings.look_controls()
        with gr.Column():
            video = looping_video("Preview", "morph-result", 460)
            with gr.Accordion("Timing", open=False):
                timing = settings.timing_controls()
            kind = gr.Dropdown(list(EXPORTS), label="Save as", filterable=False)
            inputs = [project, kind, shape, colour, pair, *look, *timing]
            export_button("Download", "morph-file", _export, inputs, "primary", after=CHANGING)
    with gr.Accordion("Point editor", open=False) as fold, gr.Row():
        with gr.Column(scale=3):
            point_editor = editor.point_editor()
        with gr.Column(scale=1, min_width=260):
            beside_editor = live_picture("morph-follows")

    changing: dict[str, Any] = {"concurrency_id": CHANGING, "show_progress": "hidden", **PRIVATE}
    rearranged = [project, changes, strip, point_editor, pair, fold]
    gr.on(
        [first.change, second.change, more.change, files.change, head.change],
        _take_uploads,
        [project, changes, first, second, more, files, head],
        rearranged,
        preprocess=False,
        **changing,
    )
    strip.select(_take_choice, [project, changes], rearranged, **changing)
    every_edit: dict[str, Any] = changing | {"trigger_mode": "multiple"}
    point_editor.input(_take_edit, [project, changes], changes, **every_edit)

    gr.on(
        [changes.change, *(control.change for control in look)],
        _make_preview,
        [project, previews, *look],
        [preview, previews, status],
        **changing,
    )
    mixing: list[Any] = [shape, colour, pair, view]
    gr.on(
        [previews.change, *(c.change for c in mixing)], _midway, [preview, *mixing], midway, **LIVE
    )
    previews.change(_midway, [preview, *mixing], beside_editor, **LIVE)
    gr.on(
        [previews.change, *(control.change for control in timing)],
        _video,
        [project, preview, *timing],
        [video, status],
        show_progress="minimal",
        show_progress_on=video,
        **PRIVATE,
    )
    return first, fold


def _take_uploads(
    project: Project,
    changes: int,
    first: Upload | None,
    second: Upload | None,
    more: list[Upload] | None,
    files: list[Upload] | None,
    head: bool,
) -> Any:
    pair = {"First photo": first, "Second photo": second}
    uploads = {label: (label, upload) for label, upload in pair.items() if upload}
    for number, upload in enumerate(more or []):
        key = str(upload.get("path"))
        uploads[f"{key} {number}" if key in uploads else key] = upload_name(upload), upload
    # An example changes both photos, and so arrives twice.
    if (request := repr((uploads, files, head))) == project.request:
        return gr.skip()
    project.request = request
    return _rearranged(project, changes, lambda: project.set_uploads(uploads, files or [], head))


def _take_choice(project: Project, changes: int, event: gr.EventData) -> Any:
    def choose() -> None:
        if hasattr(event, "face"):
            project.pick(event.place, event.face)
        else:
            project.move(event.place, event.by)

    return gr.skip() if project.problem else _rearranged(project, changes, choose)


def _rearranged(project: Project, changes: int, change: Callable[[], None]) -> tuple[Any, ...]:
    project.revision, project.problem = project.revision + 1, ""
    try:
        change()
    except FacelabError as error:
        project.problem = str(error)
    count = len(project.photos)
    pair = gr.update(maximum=max(2, count - 1), value=1, visible=count > 2)
    by_hand = count > 1 and not project.origins and not project.problem
    doubtful = any(photo.fits_poorly for photo in project.photos.values())
    fold = gr.update(open=True) if by_hand or doubtful else gr.skip()
    return (
        project,
        changes + 1,
        editor.strip_value(project),
        editor.editor_value(project),
        pair,
        fold,
    )


def _take_edit(project: Project, changes: int, event: gr.EventData) -> int:
    if event.revision == project.revision:  # Else the photos have changed since.
        project.edit(event.origins, event.shapes)
    return changes + 1


def _make_preview(project: Project, previews: int, *values: Any) -> tuple[Morph | None, int, Any]:
    try:
        project.check()
        if len(project.photos) < 2:
            return (
                None,
                previews + 1,
                note("Now add the other photo." if project.photos else WAITING),
            )
        look = settings.look_of(values)
        return project.preview(look.size, **look.arguments), previews + 1, note("Morphing…")
    except FacelabError as error:
        return None, previews + 1, problem(f"{error}.")


def _midway(preview: Morph | None, shape: float, colour: float, pair: int, view: str) -> str:
    if preview is None:
        return shown(None)
    first = min(int(pair), len(preview.points) - 1) - 1
    if view == VIEWS[0]:
        return shown(preview.midway(shape, colour, first))
    return shown(preview.mesh(first + (view == VIEWS[2])))


def _video(project: Project, preview: Morph | None, *values: Any) -> Iterator[tuple[Any, Any]]:
    if preview is None:
        yield None, gr.skip()
        return
    try:
        timing, fps = settings.timing_of(values, len(preview.points))
        frames = preview.frames(**timing)
        with storage.scratch() as folder:
            path = str(Path(folder, "preview.mp4"))
            facelab.write_video(path, map(facelab.read_image, frames), fps)
            summary = f"{frames.count} frames, {frames.count / fps:.1f} seconds."
            yield path, note(" ".join([summary, *project.notes()]))
    except FacelabError as error:
        yield None, problem(f"{error}.")


def _export(
    folder: Path,
    project: Project,
    choice: str,
    shape: float,
    colour: float,
    pair: int,
    *values: Any,
) -> Path:
    project.check()
    kind, contents = options.choice("save as", choice, EXPORTS), folder / "contents"
    if len(project.photos) < (1 if kind in points.SUFFIXES else 2):
        raise InputError("add two photos first")
    if kind in points.SUFFIXES:
        photos = list(project.photos.values())
        stems = Inputs({Path(str(n)): Path(p.path.name) for n, p in enumerate(photos)}).stems()
        for photo, stem in zip(photos, stems.values(), strict=True):
            file = contents / f"{stem}{kind}"
            facelab.write_points(file, project.shown_points(photo), photo.size, photo.path.name)
        return archives.pack(contents, folder / "points.zip")

    look = settings.look_of(values[:5])
    timing, fps = settings.timing_of(values[5:], len(project.photos))
    morph = project.full_size(look.size, max_side=DEFAULT_MAX_SIDE, **look.arguments)
    if export.KINDS[kind] != ".png":
        bounds.check_frames(morph.frames(**timing).count, morph.size)
    name = kind if export.KINDS[kind] == ".png" else "morph"
    path = contents if kind == "frames" else folder / f"{name}{export.KINDS[kind]}"
    first = options.whole_number("transition", pair, 1, len(project.photos) - 1) - 1
    export.save(morph, path, kind, fps=fps, amounts=(shape, colour, first), **timing)
    return archives.pack(contents, folder / "frames.zip") if kind == "frames" else path
