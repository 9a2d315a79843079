"""The Batch tab."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import gradio as gr

from facelab.core import options
from facelab.core.errors import FacelabError
from facelab.io import points
from facelab.jobs import all_jobs
from facelab.ops.morphing import export
from facelab.ui import hosted, storage
from facelab.ui.photos import Upload
from facelab.ui.status import listing, note, problem, status_line

WAITING = "Upload photos or a zip, choose a job, and press Run."
# Each job's formats.
JOBS = {
    "Detect faces": ["json", "csv", "xml", "png"],
    "Landmarks": [*(suffix[1:] for suffix in points.SUFFIXES), "png"],
    "Align by the eyes": ["png", "jpg"],
    "Align by Procrustes": ["png", "jpg"],
    "Morph pairs": list(export.KINDS),
}
SIZED = ("Align by the eyes", "Align by Procrustes", "Morph pairs")


def build() -> None:
    with gr.Row():
        with gr.Column():
            files = gr.File(label="Photos or a zip", file_count="multiple", elem_id="batch-files")
            job = gr.Radio(
                list(JOBS),
                value="Landmarks",
                label="Job",
                info="To morph pairs, also upload a CSV with rows like a.jpg,b.jpg.",
            )
            with gr.Row():
                kind = gr.Dropdown(JOBS["Landmarks"], label="Format", filterable=False)
                size = gr.Textbox(label="Size", placeholder="Like 512x512", visible=False)
            run = gr.Button("Run", variant="primary")
        with gr.Column():
            status = status_line(WAITING, "batch-status")
            result = gr.File(label="Results", interactive=False, elem_id="batch-result")

    def fit_controls(name: str) -> tuple[Any, Any]:
        return gr.update(choices=JOBS[name], value=JOBS[name][0]), gr.update(visible=name in SIZED)

    job.change(fit_controls, job, [kind, size], api_visibility="private")
    run.click(
        batch,
        [files, job, kind, size],
        [result, status],
        preprocess=False,
        show_progress_on=result,
        api_visibility="private",
    )


def batch(
    uploads: list[Upload] | None,
    job: str,
    kind: str,
    size: str,
    progress: gr.Progress = gr.Progress(),  # noqa: B008 (Gradio finds it by this default)
) -> Iterator[tuple[str | None, str]]:
    if not uploads:
        yield None, note(WAITING)
        return
    name = {"Detect faces": "detect", "Landmarks": "landmarks", "Morph pairs": "morph"}.get(
        job, "align"
    )
    typed = {"format": kind, "size": size, "by": "eyes" if job.endswith("eyes") else "procrustes"}

    def shown(items: Iterable[Any], label: str, total: int) -> Iterable[Any]:
        return progress.tqdm(items, label, total)

    with storage.scratch() as made, storage.scratch() as packed:
        try:
            options.choice("job", job, JOBS)
            outcome = hosted.perform(all_jobs()[name], uploads, typed, Path(made), shown)
        except FacelabError as error:
            yield None, problem(storage.without_folders(f"{error}."))
            return
        failed = any(notice.kind == "skipped" for notice in outcome.notices)
        total = next((n for n in outcome.notices if not n.source), f"{int(not failed)} of 1 done")
        archive = str(outcome.zipped(Path(packed, "results.zip"))) if outcome.files else None
        yield archive, (problem if failed else note)(f"{total}.") + listing(outcome.remarks)
