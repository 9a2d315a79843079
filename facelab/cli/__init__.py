"""The `facelab` command. Results go to stdout; progress and messages go to stderr."""

import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from facelab.cli import components, faces, morphs, populations
from facelab.cli.common import tell
from facelab.core.errors import FacelabError

app = typer.Typer(
    help="Face detection, landmarks, morphs, mean faces and PCA.",
    add_completion=False,
    rich_markup_mode=None,
)
for commands in (faces, morphs, populations, components):
    app.add_typer(commands.app)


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
    try:
        words = words or sys.argv[1:] or ["--help"]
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
