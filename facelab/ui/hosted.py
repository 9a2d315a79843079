"""Running a job on a visitor's files, within the server's limits."""

import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from facelab.core import limits
from facelab.core.errors import InputError
from facelab.core.notices import Notice, Progress, printable, quietly
from facelab.io import archives
from facelab.jobs._job import Bound, Job, Output
from facelab.ui import bounds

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
        archives.pack(self.folder, path)
        if self.remarks:
            with zipfile.ZipFile(path, "a") as archive:
                archive.writestr(NOTICES_NAME, "".join(f"{printable(n)}\n" for n in self.remarks))
        return path


def check_within(what: Bound, amount: int) -> None:
    if amount > (most := bounds.HOSTED[what]):
        raise InputError(f"the app takes up to {most:,} {what}; the command takes more")


def perform(
    job: Job,
    given: Sequence[Path],
    values: Mapping[str, Any],
    folder: Path,
    scratch: Path,
    progress: Progress = quietly,
) -> Outcome:
    """The `given` files lie in `scratch`, whose name is kept out of every message."""
    outcome, written = Outcome(folder, []), 0

    def listen(notice: Notice) -> None:
        nonlocal written
        if notice.kind == "done" and Path(notice.source).is_relative_to(folder):
            made = Path(notice.source)
            written += sum(path.stat().st_size for path in (made, *made.glob("*")))
            limits.check("The results", written, limits.ZIP_BYTES, "bytes")
        outcome.notices.append(Notice(notice.kind, notice.source, notice.replace(f"{folder}/", "")))

    hooks = {"scratch": scratch, "listener": listen, "progress": progress, "bounds": bounds.HOSTED}
    job.perform(given, [Output(folder, "usual")], values, **hooks)
    return outcome
