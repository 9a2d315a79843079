"""The `facelab` command. Results go to stdout; progress and messages go to stderr."""

import io
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

import facelab
from facelab.cli.commands import command_for, tell
from facelab.core.errors import FacelabError
from facelab.jobs import all_jobs

GROUPS = {
    "population": "Build a population, and use its means.",
    "pca": "Eigenfaces and shape modes.",
}

app = typer.Typer(add_completion=False, rich_markup_mode=None)
groups = {name: typer.Typer(help=about, rich_markup_mode=None) for name, about in GROUPS.items()}
for job in all_jobs().values():
    group, _, name = job.name.rpartition(" ")
    groups.get(group, app).command(name)(command_for(job))
for name, members in groups.items():
    app.add_typer(members, name=name)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"facelab {facelab.__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Face detection, landmarks, morphs, mean faces and PCA."""


@app.command()
def serve(
    host: Annotated[
        str | None, typer.Option(help="Address to listen on; default localhost.")
    ] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default 7860.")] = None,
    share: Annotated[bool, typer.Option("--share", help="Also open a public Gradio link.")] = False,
    password: Annotated[
        str | None,
        typer.Option(envvar="FACELAB_PASSWORD", help="Ask visitors for this password."),
    ] = None,
    model: Annotated[
        list[Path] | None, typer.Option(help="Also offer your own .onnx file. Can be repeated.")
    ] = None,
) -> None:
    """Run the app in the browser."""
    from facelab import ui  # Gradio takes seconds to import.

    ui.serve(ui.build_app(*model or []), host, port, share, password)


def main(words: list[str] | None = None) -> None:
    # Pillow remarks on a damaged file before it fails, and an error is one line.
    warnings.filterwarnings("ignore", category=UserWarning, module="PIL")
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows would redirect it in a legacy code page.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        # On Windows, Typer expands *.jpg only where it reads the arguments itself.
        words = words or (None if sys.argv[1:] else ["--help"])
        sys.exit(app(words, prog_name="facelab", standalone_mode=False))
    except FacelabError as error:
        tell(f"error: {error}")
        sys.exit(1)
    except OSError as error:  # Such as a name that is too long, or a folder that can't be listed.
        tell(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        sys.exit(1)
    except MemoryError:
        tell("error: there isn't enough memory for this job")
        sys.exit(1)
    except typer.TyperException as error:
        tell(f"error: {error.format_message()}")
        sys.exit(2)
