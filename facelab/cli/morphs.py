"""The `morph` command."""

from pathlib import Path
from typing import Annotated

import typer

from facelab.cli.common import Batch, Force, from_zero, is_folder, protect, shown, tell
from facelab.core import options
from facelab.core.errors import InputError
from facelab.io import batches, video
from facelab.io.images import WRITABLE_SUFFIXES
from facelab.io.points import point_file_of
from facelab.ops.morphing import export
from facelab.ops.morphing.sequence import Morph
from facelab.ops.morphing.timeline import DEFAULT_FRAMES, EASINGS, REPEATS, timeline

app = typer.Typer()


@app.command()
def morph(
    photos: Annotated[
        list[Path],
        typer.Argument(metavar="PHOTO...", help="Photos or a folder, or a CSV list of pairs."),
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            help="An .mp4, .gif or .webp; a .png or .jpg for the midway face; or a folder, "
            "for numbered PNGs or for a list's results.",
        ),
    ],
    kind: Annotated[
        str | None,
        typer.Option("--format", help=f"{', '.join(export.KINDS)}. By default it follows -o."),
    ] = None,
    frames: Annotated[int, typer.Option(help="Frames a transition.")] = DEFAULT_FRAMES,
    hold: Annotated[
        list[int] | None, typer.Option(help="Frames to add at a photo: once, or for each.")
    ] = None,
    fps: Annotated[float, typer.Option(help="Frames a second.")] = video.DEFAULT_FPS,
    easing: Annotated[str, typer.Option(help=f"{', '.join(EASINGS)}.")] = "linear",
    repeat: Annotated[str, typer.Option(help=f"{', '.join(REPEATS)}.")] = "once",
    shape: Annotated[float, typer.Option(help="The midway face's shape, from 0 to 1.")] = 0.5,
    colour: Annotated[float, typer.Option(help="The midway face's colour, from 0 to 1.")] = 0.5,
    size: Annotated[
        str | None,
        typer.Option(
            metavar="WIDTHxHEIGHT",
            help=f"By default it follows the photos, up to {video.DEFAULT_MAX_SIDE} px.",
        ),
    ] = None,
    align: Annotated[bool, typer.Option(help="Give the faces one place, size and tilt.")] = True,
    head: Annotated[bool, typer.Option(help="Also morph hairline, ears and neck.")] = True,
    background: Annotated[
        str | None,
        typer.Option(help="Show the face alone: on a colour, transparent, first, second or last."),
    ] = None,
    match_colour: Annotated[
        bool, typer.Option("--match-colour", help="Give the faces one skin colour.")
    ] = False,
    face: Annotated[
        list[int] | None, typer.Option(min=1, help="Which face, for each photo; 1 is the largest.")
    ] = None,
    points: Annotated[list[Path] | None, typer.Option(help="A point file, for each photo.")] = None,
    own_points: Annotated[
        bool, typer.Option("--own-points", help="Use the point file beside each photo.")
    ] = False,
    force: Force = False,
) -> None:
    """Morph each photo's face into the next."""
    is_list = len(photos) == 1 and photos[0].suffix.lower() == ".csv"
    chosen = _kind(output, kind, is_list)
    canvas = None if size is None else options.parse_size(size)
    holds = hold[0] if hold and len(hold) == 1 else hold or 0

    def files_of(sources: list[Path]) -> list[Path] | None:
        if not own_points:
            return points
        if missing := [photo for photo in sources if point_file_of(photo) is None]:
            raise InputError(f"{missing[0]}: its point file is missing")
        return [point_file_of(photo) or photo for photo in sources]

    def make(sources: list[Path], path: Path) -> str:
        made = Morph(
            sources,
            canvas,
            files_of(sources),
            align,
            faces=face and [from_zero(number) for number in face],
            head=head,
            background=background,
            match_colour=match_colour,
            max_side=video.DEFAULT_MAX_SIDE,
        )
        export.save(
            made,
            path,
            chosen,
            fps=fps,
            amounts=(shape, colour, 0),
            progress=iter if is_list else lambda images: shown(images, "Morphing", images.count),
            frames=frames,
            hold=holds,
            easing=easing,
            repeat=repeat,
        )
        return " ".join([f"{path}: written.", *made.notes])

    if not is_list:
        sources = [photo for path in photos for photo in batches.find_photos([path], [output])]
        if chosen == "midway" and len(sources) > 2:
            raise InputError(f"a midway face mixes two photos, not {len(sources)}")
        protect([*sources, *(files_of(sources) or [])], [output], force)
        if sources != photos:  # A folder may hold more than its owner remembers.
            tell(f"{len(sources)} photos: {', '.join(photo.name for photo in sources)}")
        tell(make(sources, output))
        return

    if points:
        raise InputError("a list's photos have their own point files: use --own-points")
    timeline(2, frames, holds, easing, repeat)  # A bad option is then named once.
    video.check_fps(fps, export.KINDS[chosen])
    targets = {p: output / f"{p.name}{export.KINDS[chosen]}" for p in batches.read_pairs(photos[0])}
    protect([*photos, *(f for p in targets for f in (p.first, p.second))], targets.values(), force)
    batch = Batch()
    for _, message in batch.run(lambda p: make(p.photos(), targets[p]), targets, "Pairs"):
        tell(message)
    batch.finish()


def _kind(output: Path, kind: str | None, is_list: bool) -> str:
    if kind is not None:
        options.choice("--format", kind, export.KINDS)
    if is_list:
        if not is_folder(output):
            raise InputError(f"{output}: a list of pairs needs a folder")
        return kind or "mp4"
    suffix = "" if is_folder(output) else output.suffix.lower()
    fitting = [name for name, own in export.KINDS.items() if own == suffix]
    fitting += ["midway", "strip", "mesh"] if suffix in WRITABLE_SUFFIXES else []
    if not fitting:
        raise InputError(
            f"{output}: it must end in .mp4, .gif, .webp, .png or .jpg, or be a folder"
        )
    if kind and kind not in fitting:
        raise InputError(f"{output}: this name doesn't suit --format {kind}")
    return kind or fitting[0]
