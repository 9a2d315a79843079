"""A command for each job, made from what the job declares."""

import inspect
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from facelab.core import options
from facelab.core.notices import printable
from facelab.jobs._job import Job, Output

_PHOTOS = (list[Path], "PHOTO...", "Image files, folders or zips.", inspect.Parameter.empty)
# Each kind of input's type, name, help and default.
_ARGUMENTS: dict[str, tuple[Any, str, str, Any]] = {
    "each": _PHOTOS,
    "set": _PHOTOS,
    "optional": (Path | None, "[PHOTO]", "Else the mean face.", None),
    "video": (Path, "VIDEO", "A video or an animation.", inspect.Parameter.empty),
    "list": (Path, "LIST.xml", "A dlib image list.", inspect.Parameter.empty),
}


def command_for(job: Job) -> Callable[..., None]:
    def command(given: Any = None, output: Any = None, force: bool = False, **typed: Any) -> None:
        _clean_up_when_stopped()
        complete = job.perform(
            _as_list(given),
            [Output.typed(text) for text in _as_list(output)],
            job.values(typed),
            listener=tell,
            progress=shown,
            emit=lambda text: print(text, end="", flush=True),
            force=force,
        )
        raise typer.Exit(0 if complete else 1)

    parameters = list(_parameters(job))
    # Typer reads a command's options from these.
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__doc__ = job.help
    return command


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def shown[Item](items: Iterable[Item], label: str, total: int) -> Iterator[Item]:
    """The items, with a progress bar on a terminal."""
    if total < 2 or not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console  # Slow to import, and most commands are brief.
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield from progress.track(items, total, description=label)


def _parameters(job: Job) -> Iterator[inspect.Parameter]:
    def parameter(name: str, kind: Any, info: Any, default: Any) -> inspect.Parameter:
        annotation = Annotated[kind, info]
        return inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
        )

    if job.takes in _ARGUMENTS:
        kind, name, about, default = _ARGUMENTS[job.takes]
        yield parameter("given", kind, typer.Argument(metavar=name, help=about), default)
    if job.output:
        kind, default = (
            (list[str] | None, None) if job.prints_faces else (str, inspect.Parameter.empty)
        )
        yield parameter(
            "output", kind, typer.Option("--output", "-o", metavar="PATH", help=job.output), default
        )
    for option in job.options:
        kind = list[option.text_type] if option.many else option.text_type  # type: ignore[name-defined]
        about = option.describe() + " Can be repeated." * option.many
        info = typer.Option(_flag(option), help=about, metavar=option.metavar)
        yield parameter(
            option.name, kind | None, info, None if option.many else option.typed_default()
        )
    if job.output:
        yield parameter(
            "force", bool, typer.Option("--force", help="Replace existing outputs."), False
        )


def _flag(option: options.Option[Any]) -> str:
    name = option.name.replace("_", "-")
    can_be_off = isinstance(option, options.Flag) and option.default is not False
    return option.flag or (f"--{name}/--no-{name}" if can_be_off else f"--{name}")


def _as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def _clean_up_when_stopped() -> None:
    """Left alone, these signals end the process at once, and half-written pictures stay."""
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
