"""The `facelab` command. Results go to stdout; progress and messages go to stderr."""

import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

import facelab
from facelab import detection
from facelab.arrays import Image, Size, size_of
from facelab.errors import FacelabError, InputError
from facelab.face import Face, count_in_words
from facelab.io import results, video
from facelab.keypoints import DEFAULT_MODEL, MODELS
from facelab.morphing.sequence import DEFAULT_FRAMES, frame_count

app = typer.Typer(
    help="Face detection, 68 landmarks and morphs.", add_completion=False, rich_markup_mode=None
)

Item = TypeVar("Item")
Photos = Annotated[list[Path], typer.Argument(metavar="PHOTO...", help="Image files.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print a line of JSON for each photo.")]
Outputs = Annotated[
    list[Path] | None,
    typer.Option(
        "--output",
        "-o",
        help="Write one photo's result: an overlay (.png, .jpg), .json, .csv, or the largest "
        "face's .pts. Can be repeated.",
    ),
]
PointModel = Annotated[str, typer.Option(help=f"{', '.join(MODELS)}, or your own .onnx file.")]
MaxFaces = Annotated[int | None, typer.Option(help="Keep this many of the largest.")]


@app.command()
def detect(
    photos: Photos,
    as_json: AsJson = False,
    output: Outputs = None,
    model: Annotated[str, typer.Option(help=f"{', '.join(detection.MODELS)}.")] = "cnn",
    threshold: Annotated[float | None, typer.Option(help="Least score, from 0 to 1.")] = None,
    min_face: Annotated[float | None, typer.Option(help="Smallest face's height in px.")] = None,
) -> None:
    """Find the faces in photos."""
    _report(photos, as_json, output, lambda i: facelab.detect(i, model, threshold, min_face))


@app.command()
def landmarks(
    photos: Photos,
    as_json: AsJson = False,
    output: Outputs = None,
    model: PointModel = DEFAULT_MODEL,
    max_faces: MaxFaces = None,
) -> None:
    """Place 68 points on each face."""
    _report(photos, as_json, output, lambda i: facelab.landmarks(i, model, max_faces=max_faces))


@app.command()
def nose(
    photos: Photos,
    as_json: AsJson = False,
    output: Outputs = None,
    model: Annotated[
        str, typer.Option(help="classic for the small network, or a landmark model.")
    ] = DEFAULT_MODEL,
    max_faces: MaxFaces = None,
) -> None:
    """Mark each face's nose tip."""
    _report(photos, as_json, output, lambda i: facelab.nose(i, model, max_faces=max_faces))


@app.command()
def predict(
    image_list: Annotated[Path, typer.Argument(metavar="LIST.xml", help="A dlib image list.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .csv file to write.")],
    model: PointModel = DEFAULT_MODEL,
) -> None:
    """Place points in the boxes of a dlib list, and write the competition CSV Id,Predicted."""
    facelab.predict_list(image_list, output, model, progress=lambda i: _shown(i, "Placing", len(i)))
    _tell(f"{output}: written")


@app.command()
def morph(
    photos: Photos,
    output: Annotated[Path, typer.Option("--output", "-o", help="The .mp4 file to write.")],
    frames: Annotated[int, typer.Option(help="Frames a transition.")] = DEFAULT_FRAMES,
    fps: Annotated[float, typer.Option(help="Frames a second.")] = video.DEFAULT_FPS,
    size: Annotated[
        str | None,
        typer.Option(
            metavar="WIDTHxHEIGHT",
            help=f"By default it follows the photos, up to {video.DEFAULT_MAX_SIDE} px.",
        ),
    ] = None,
    align: Annotated[bool, typer.Option(help="Give the faces one place, size and tilt.")] = True,
) -> None:
    """Make a video that morphs the largest face of each photo into the next."""
    _protect(photos, [output])
    images = facelab.morph(
        photos, frames, _parse_size(size), align=align, max_side=video.DEFAULT_MAX_SIDE
    )
    total = frame_count(len(photos), frames)
    facelab.write_video(output, _shown(images, "Morphing", total), fps)
    _tell(f"{output}: wrote {total} frames")


@app.command()
def serve(
    host: Annotated[
        str | None, typer.Option(help="Address to listen on; default localhost.")
    ] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default 7860.")] = None,
    share: Annotated[bool, typer.Option("--share", help="Also open a public Gradio link.")] = False,
    model: Annotated[
        list[Path] | None, typer.Option(help="Also offer your own .onnx file. Can be repeated.")
    ] = None,
) -> None:
    """Run the app in the browser."""
    from facelab.ui import build_app, launch  # Gradio takes seconds to import.

    launch(build_app(model or []), host, port, share)


def main() -> None:
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="facelab", standalone_mode=False))
    except FacelabError as error:
        _tell(f"error: {error}")
        sys.exit(1)
    except typer.TyperException as error:
        _tell(f"error: {error.format_message()}")
        sys.exit(2)


def _report(
    photos: list[Path],
    as_json: bool,
    outputs: list[Path] | None,
    find: Callable[[Image], list[Face]],
) -> None:
    """Print each photo's faces. A file that can't be read doesn't stop the others."""
    if outputs and len(photos) > 1:
        raise InputError("--output takes one photo; for several, redirect --json to a file")
    _protect(photos, outputs or [])
    failed, header = False, True
    for photo in photos:
        try:
            image = facelab.read_image(photo)
        except InputError as error:
            _tell(f"error: {error}")
            failed = True
            continue
        faces = find(image)
        for path in outputs or []:
            results.write_result(path, str(photo), image, faces)
        _tell(f"{photo}: {count_in_words(faces)} found")
        if as_json:
            print(results.as_json(str(photo), size_of(image), faces), flush=True)
        elif faces and not outputs:
            print(results.as_csv(str(photo), faces, header), end="", flush=True)
            header = False
    if failed:
        raise typer.Exit(1)


def _protect(photos: list[Path], outputs: list[Path]) -> None:
    for path in outputs:
        if path.exists() and any(photo.exists() and path.samefile(photo) for photo in photos):
            raise InputError(f"{path}: this would overwrite the photo; choose another name")


def _parse_size(text: str | None) -> Size | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"(\d+)[xX×](\d+)", text)):
        raise InputError(f"--size must look like 1280x720, not {text!r}")
    return int(match[1]), int(match[2])


def _shown(items: Iterable[Item], label: str, total: int) -> Iterable[Item]:
    """The items, with a progress bar on a terminal."""
    from rich.console import Console  # Slow to import, and most commands are brief.
    from rich.progress import track

    console = Console(stderr=True)
    return track(
        items, label, total, console=console, transient=True, disable=not console.is_terminal
    )


def _tell(message: str) -> None:
    print(message, file=sys.stderr)
