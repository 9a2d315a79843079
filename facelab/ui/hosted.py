"""Running a job on a visitor's uploads, within the server's limits."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from facelab.core import limits, options
from facelab.core.errors import InputError
from facelab.core.notices import Notice, Progress, printable, quietly
from facelab.io import archives
from facelab.io.files import write_text
from facelab.jobs._job import Job, Output
from facelab.ui import bounds, storage
from facelab.ui.photos import Upload, upload_name, upload_path

NOTICES_NAME = "notices.txt"


@dataclass(frozen=True)
class Outcome:
    folder: Path  # Holds the results, and nothing else.
    notices: list[Notice]

    @property
    def files(self) -> list[Path]:
        return sorted(path for path in self.folder.rglob("*") if path.is_file())

    @property
    def remarks(self) -> list[Notice]:
        return [notice for notice in self.notices if notice.kind != "done"]

    def zipped(self, path: Path) -> Path:
        """Whatever was given and not used is named inside."""
        if self.remarks:
            lines = "".join(f"{printable(notice)}\n" for notice in self.remarks)
            write_text(archives.free_name(self.folder, NOTICES_NAME), lines)
        return archives.pack(self.folder, path)


def perform(
    job: Job,
    uploads: Sequence[Upload],
    typed: Mapping[str, Any],
    folder: Path,
    progress: Progress = quietly,
) -> Outcome:
    """`typed` has the options as the visitor gave them, with uploads for files."""
    outcome, written = Outcome(folder, []), 0

    def listen(notice: Notice) -> None:
        nonlocal written
        if notice.kind == "done" and Path(notice.source).is_relative_to(folder):
            made = Path(notice.source)
            written += sum(path.stat().st_size for path in (made, *made.glob("*")))
            limits.check("The results", written, limits.ZIP_BYTES, "bytes")
        outcome.notices.append(Notice(notice.kind, notice.source, notice.replace(f"{folder}/", "")))

    with storage.scratch() as own:
        scratch, typed = Path(own), dict(typed)
        for option in job.options:
            if isinstance(option, options.File) and (files := typed.get(option.name)):
                paths = _laid_out(files if option.many else [files], scratch)
                typed[option.name] = paths if option.many else paths[0]
        job.perform(
            _laid_out(uploads, scratch),
            [Output(folder, "usual")],
            job.values(typed, hosted=True),
            scratch=scratch,
            listener=listen,
            progress=progress,
            bounds=bounds.HOSTED,
        )
    return outcome


def _laid_out(uploads: Any, scratch: Path) -> list[Path]:
    """The uploads in one folder, so that a point file lies beside its photo."""
    if not isinstance(uploads, list | tuple):
        raise InputError("photos must be a list of files")
    paths = [upload_path(upload, upload_name(upload)) for upload in uploads]
    archives.check_total("The upload", [n for path in paths for n in archives.unpacked_sizes(path)])
    folder = next(f for n in count() if not (f := scratch / f"uploads-{n}").exists())
    return [Path(shutil.copyfile(path, archives.free_name(folder, path.name))) for path in paths]
