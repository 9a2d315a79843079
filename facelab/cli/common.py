"""What the commands share: options, progress, and the guard on existing files."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from facelab.core.errors import FacelabError, InputError
from facelab.core.parallel import Item, Result
from facelab.io.batches import attempts
from facelab.io.video import frames_in

Photos = Annotated[list[Path], typer.Argument(metavar="PHOTO...", help="Image files or folders.")]
Force = Annotated[bool, typer.Option("--force", help="Replace existing outputs.")]
FaceNumber = Annotated[int | None, typer.Option(min=1, help="Which face; 1 is the largest.")]


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def shown(items: Iterable[Item], label: str, total: int) -> Iterator[Item]:
    """The items, with a progress bar on a terminal."""
    if total < 2 or not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console  # Slow to import, and most commands are brief.
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield from progress.track(items, total, description=label)


class Batch:
    """Runs a job on all cores. A bad file is named and skipped, and `finish` then exits with 1."""

    failures = 0

    def run(
        self, job: Callable[[Item], Result], items: Collection[Item], label: str
    ) -> Iterator[tuple[Item, Result]]:
        self.total = len(items)
        for item, result in shown(attempts(job, items), label, len(items)):
            if isinstance(result, FacelabError):
                tell(f"error: {result}")
                self.failures += 1
            else:
                yield item, result

    def finish(self) -> None:
        if self.total > 1:
            tell(f"{self.total - self.failures} of {self.total} done")
        if self.failures:
            raise typer.Exit(1)


def is_folder(output: Path) -> bool:
    return output.is_dir() or not output.suffix


def folder_formats(formats: list[str] | None, outputs: list[Path], usual: str) -> list[str]:
    if formats and not any(map(is_folder, outputs)):
        raise InputError("--format says what to write into a folder; give one with -o")
    return formats or [usual]


def protect(inputs: Iterable[Path], outputs: Iterable[Path], force: bool) -> None:
    """Refuse before any work starts. An output that is a folder stands for its numbered frames."""
    files = [file for path in outputs for file in (frames_in(path) if path.is_dir() else [path])]
    if not (existing := [path for path in files if path.exists()]):
        return
    sources = {_identity(path) for path in inputs if path.exists()}
    for path in existing:
        if _identity(path) in sources:
            raise InputError(f"{path}: this would overwrite an input; choose another name")
    if not force:
        raise InputError(f"{existing[0]}: it exists already; add --force to overwrite it")


def from_zero(number: int | None) -> int | None:
    return None if number is None else number - 1


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
