"""An endpoint for each job, for `gradio_client`. They keep nothing between calls."""

import inspect
import json
import shutil
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import gradio as gr
from gradio import FileData

from facelab.core import options
from facelab.core.errors import InputError
from facelab.io import archives
from facelab.jobs import all_jobs
from facelab.jobs._job import Job
from facelab.ui import hosted, models
from facelab.ui.server import storage

# Each kind of input's name, type and default.
_INPUTS: dict[str, tuple[str, Any, Any]] = {
    "each": ("photo", FileData, inspect.Parameter.empty),
    "set": ("photos", list[FileData], inspect.Parameter.empty),
    "optional": ("photo", FileData, None),
    "video": ("video", FileData, inspect.Parameter.empty),
}


def build(own_models: models.OwnModels) -> None:
    for job in all_jobs().values():
        if job.hosted:
            shared: dict[str, Any] = {"concurrency_limit": 2, "concurrency_id": "photo"}
            name = job.name.replace(" ", "_")
            gr.api(
                _endpoint(job, own_models), api_name=name, **shared if _answers_in_json(job) else {}
            )


def _answers_in_json(job: Job) -> bool:
    return job.prints_faces and job.takes == "each"


def _endpoint(job: Job, own_models: models.OwnModels) -> Callable[..., Any]:
    returned = dict if _answers_in_json(job) else FileData
    signature = inspect.Signature(list(_parameters(job)), return_annotation=returned)

    def endpoint(*arguments: Any) -> Any:
        typed = dict(zip(signature.parameters, arguments, strict=True))
        given: Any = typed.pop(_INPUTS[job.takes][0]) if job.takes in _INPUTS else None
        if job.takes != "set":
            given = [] if given is None and job.takes in ("optional", "nothing") else [given]
        typed |= {"format": "json"} if returned is dict else {}
        results = storage.lasting_folder() / "results"
        with storage.scratch() as own:
            values = _values(job, typed, own_models, scratch := Path(own))
            outcome = hosted.perform(job, _laid_out(given, scratch), values, results, scratch)
        if not (files := outcome.files):
            causes = [notice for notice in outcome.notices if notice.kind == "skipped"]
            raise InputError(causes[0].removeprefix("error: ") if causes else "there is no result")
        for notice in outcome.remarks:
            gr.Warning(notice)
        if returned is dict:
            answers = [json.loads(file.read_bytes()) for file in files]
            shutil.rmtree(results.parent)
            return answers[0] if len(answers) == 1 else answers
        path = files[0] if len(files) == 1 else outcome.zipped(results.with_suffix(".zip"))
        return FileData(path=str(path), orig_name=path.name)

    # Gradio reads an endpoint's arguments from these.
    endpoint.__signature__ = signature  # type: ignore[attr-defined]
    endpoint.__annotations__ = {name: p.annotation for name, p in signature.parameters.items()}
    endpoint.__annotations__["return"], endpoint.__doc__ = returned, job.help
    return endpoint


def _parameters(job: Job) -> Iterator[inspect.Parameter]:
    entries = [_INPUTS[job.takes]] if job.takes in _INPUTS else []
    for option in job.options:
        if not option.local and not (option.name == "format" and _answers_in_json(job)):
            kind: Any = FileData if isinstance(option, options.File) else option.text_type
            entries.append(
                (option.name, list[kind] if option.many else kind, option.typed_default())
            )
    for name, kind, default in entries:
        yield inspect.Parameter(
            name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=default, annotation=kind
        )


def _values(
    job: Job, typed: dict[str, Any], own_models: models.OwnModels, scratch: Path
) -> dict[str, Any]:
    values = {}
    for option in (option for option in job.options if not option.local):
        given = typed.get(option.name)
        if isinstance(option, options.File) and given:
            given = _laid_out(given, scratch) if option.many else _laid_out([given], scratch)[0]
        value = models.offered(option, own_models).parse(given, hosted=True)
        values[option.name] = models.resolved(option, value, own_models)
    return values


def _laid_out(uploads: Any, scratch: Path) -> list[Path]:
    """The uploads in one folder, so that a point file lies beside its photo."""
    if not isinstance(uploads, list | tuple):
        raise InputError("photos must be a list of files")
    paths = [_path_of(upload) for upload in uploads]
    archives.check_total("The upload", [n for path in paths for n in archives.unpacked_sizes(path)])
    folder = next(f for n in count() if not (f := scratch / f"uploads-{n}").exists())
    return [Path(shutil.copyfile(path, archives.free_name(folder, path.name))) for path in paths]


def _path_of(upload: Any) -> Path:
    if not isinstance(upload, dict) or not storage.holds(upload.get("path")):
        raise InputError("the server reads no paths or URLs; upload it as a file")
    if not (path := Path(upload["path"]).resolve()).is_file():
        raise InputError(f"{path.name}: it has expired; upload it again")
    return path
