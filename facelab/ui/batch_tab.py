"""The Batch tab."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

import gradio as gr

import facelab
from facelab.core import limits, options
from facelab.core.arrays import Size, size_of
from facelab.core.errors import FacelabError, InputError
from facelab.core.face import fit_warning
from facelab.io import archives, batches, points, results
from facelab.io.video import DEFAULT_MAX_SIDE
from facelab.ops import alignment
from facelab.ops.morphing import export
from facelab.ops.subjects import find_subject
from facelab.ui import bounds, storage
from facelab.ui.photos import Upload, gather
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
    with storage.scratch() as given, storage.scratch() as made, storage.scratch() as packed:
        source, target = Path(given), Path(made)
        try:
            options.choice("format", kind, dict.fromkeys(options.choice("job", job, JOBS)))
            canvas = bounds.size(size) if job in SIZED else None
            gather(uploads, source)
            plan = _pairs if job == "Morph pairs" else _photos
            items, work = plan(source, target, job, kind, canvas)
            failures, remarks, size_so_far = [], [], 0
            for _, outcome in progress.tqdm(batches.attempts(work, items), total=len(items)):
                if isinstance(outcome, FacelabError):
                    failures.append(str(outcome))
                    continue
                written, remark = outcome
                remarks += [remark] if remark else []
                size_so_far += sum(f.stat().st_size for f in (written, *written.glob("*")))
                limits.check("The results", size_so_far, limits.ZIP_BYTES, "bytes")
        except FacelabError as error:
            yield None, problem(storage.without_folders(f"{error}."))
            return
        done = len(items) - len(failures)
        summary = (problem if failures else note)(f"{done} of {len(items)} done.")
        archive = str(archives.pack(target, Path(packed, "results.zip"))) if done else None
        yield archive, summary + listing([storage.without_folders(n) for n in failures + remarks])


Done = tuple[Path, str]  # What was written, and a remark.
Plan = tuple[Collection[Any], Callable[[Any], Done]]


def _photos(source: Path, target: Path, job: str, kind: str, size: Size | None) -> Plan:
    places = batches.find_photos([source])
    stems = batches.output_stems(places)

    def work(photo: Path) -> Done:
        path = target / f"{stems[photo]}.{kind}"
        if job.startswith("Align"):
            image, subject = find_subject(photo, head=False)
            by = "eyes" if job.endswith("eyes") else "procrustes"
            canvas = size or alignment.DEFAULT_SIZE
            facelab.write_image(path, alignment.aligned(image, subject, canvas, by, None))
            return path, subject.note
        image = facelab.read_image(photo)
        faces = facelab.landmarks(image) if job == "Landmarks" else facelab.detect(image)
        results.write_result(path, results.Result(str(places[photo]), size_of(image), faces), image)
        remark = fit_warning(faces) if faces else "no face found"
        return path, remark and f"{photo}: {remark}"

    return places, work


def _pairs(source: Path, target: Path, job: str, kind: str, size: Size | None) -> Plan:
    lists = [path for path in source.rglob("[!.]*") if path.suffix.lower() == ".csv"]
    if len(lists) != 1:
        raise InputError("to morph pairs, upload one CSV with rows like a.jpg,b.jpg")
    pairs = batches.read_pairs(lists[0])
    if len(pairs) > (most := bounds.BATCH_PAIRS):
        raise InputError(f"the app morphs up to {most} pairs at once; the command takes more")

    def work(pair: batches.Pair) -> Done:
        photos = pair.photos()
        for photo in photos:
            if not photo.resolve().is_relative_to(source.resolve()):
                raise InputError(f"{photo.name}: it isn't among the uploads")
        morph = facelab.Morph(photos, size, max_side=DEFAULT_MAX_SIDE)
        export.save(morph, path := target / f"{pair.name}{export.KINDS[kind]}", kind)
        return path, " ".join(morph.notes)

    return pairs, work
