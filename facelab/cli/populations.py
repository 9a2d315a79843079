"""The commands for means and transforms."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

import facelab
from facelab.cli.common import FaceNumber, Force, from_zero, is_folder, protect, shown, tell
from facelab.core import options
from facelab.core.arrays import Floats, Image
from facelab.core.errors import InputError
from facelab.io.batches import find_photos
from facelab.io.images import check_writable
from facelab.population import DEFAULT, Population, building

app = typer.Typer()
population_app = typer.Typer(help="Build a population, and use its means.", rich_markup_mode=None)
app.add_typer(population_app, name="population")

Photo = Annotated[Path, typer.Argument(metavar="PHOTO")]
Photos = Annotated[list[Path], typer.Argument(metavar="PHOTO...", help="Files, folders or zips.")]
Picture = Annotated[Path, typer.Option("--output", "-o", help="The picture to write.")]
Source = Annotated[str, typer.Option("--population", help="london, imm, or your own .npz file.")]
Group = Annotated[str | None, typer.Option(help="One group, in place of everyone.")]
Labels = Annotated[Path | None, typer.Option(help="A CSV with each photo's groups and weight.")]
OwnPoints = Annotated[
    bool, typer.Option("--own-points", help="Use the point file beside each photo.")
]
PointFile = Annotated[Path | None, typer.Option(help="The photo's point file.")]


class Skips:
    """Tells each message. A skipped photo makes the exit status 1."""

    any = False

    def __call__(self, message: str) -> None:
        self.any |= message.startswith("skipped")
        tell(message)


@app.command()
def average(
    photos: Photos,
    output: Picture,
    labels: Labels = None,
    group: Group = None,
    size: Annotated[str, typer.Option(metavar="WIDTHxHEIGHT")] = "512x512",
    own_points: OwnPoints = False,
    force: Force = False,
) -> None:
    """Make the mean face of any number of photos."""
    points, canvas, skips = "files" if own_points else None, options.parse_size(size), Skips()
    write_picture(
        output,
        [*find_photos(photos), labels],
        force,
        lambda: facelab.average(
            photos, None, points, canvas, groups=labels, group=group, tell=skips, progress=shown
        ),
    )
    raise typer.Exit(skips.any)


@app.command()
def caricature(
    photo: Photo,
    output: Picture,
    strength: Annotated[
        float, typer.Option(help="0 changes nothing; -1 gives the mean's shape.")
    ] = 0.5,
    population: Source = DEFAULT,
    group: Group = None,
    points: PointFile = None,
    face: FaceNumber = None,
    force: Force = False,
) -> None:
    """Exaggerate how a face's shape differs from the mean."""
    loaded, image, own = opened(population, photo, points, face)
    write_picture(
        output, [photo, points], force, lambda: loaded.caricature(image, strength, group, own)
    )


@app.command()
def transform(
    photo: Photo,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A picture, or a folder for a continuum.")
    ],
    source: Annotated[str, typer.Option("--from", help="The group to leave.")] = "neutral",
    target: Annotated[str, typer.Option("--to", help="The group to approach.")] = "smiling",
    shape: Annotated[float, typer.Option(help="How much of the difference in shape.")] = 1.0,
    texture: Annotated[float, typer.Option(help="How much of the difference in texture.")] = 1.0,
    steps: Annotated[int, typer.Option(help="A continuum's pictures.")] = 11,
    start: Annotated[float, typer.Option(help="Where a continuum starts: 0 is the photo.")] = 0.0,
    population: Source = DEFAULT,
    points: PointFile = None,
    face: FaceNumber = None,
    force: Force = False,
) -> None:
    """Shift a face along the difference of two groups."""
    loaded, image, own = opened(population, photo, points, face)
    shift = (image, source, target, shape, texture, own)
    if not is_folder(output):
        return write_picture(output, [photo, points], force, lambda: loaded.transform(*shift))
    protect([photo], [output], force)
    pictures = loaded.continuum(*shift, steps=steps, start=start)
    facelab.write_frames(output, shown(pictures, "Transforming", steps))
    tell(f"{output}: wrote {steps} pictures")


@population_app.command()
def build(
    photos: Photos,
    output: Annotated[Path, typer.Option("--output", "-o", help="The .npz file to write.")],
    labels: Labels = None,
    own_points: OwnPoints = False,
    components: Annotated[
        int, typer.Option(help="The most to keep.")
    ] = building.DEFAULT_COMPONENTS,
    leave_out: Annotated[
        list[str] | None, typer.Option(help="A photo's name. Can be repeated.")
    ] = None,
    statistics_only: Annotated[
        bool, typer.Option("--statistics-only", help="Keep nothing that could rebuild a member.")
    ] = False,
    force: Force = False,
) -> None:
    """Build a population from photos. Subfolders are groups."""
    if output.suffix.lower() != ".npz":
        raise InputError(f"{output}: a population's name must end in .npz")
    protect(photos, [output], force)
    skips = Skips()
    built = Population.build(
        photos,
        "files" if own_points else None,
        labels,
        components=components,
        leave_out=leave_out or (),
        tell=skips,
        progress=shown,
    )
    built.save(output, statistics_only)
    tell(f"{output}: {built.summary()}")
    raise typer.Exit(skips.any)


@population_app.command()
def info(population: Source = DEFAULT) -> None:
    """Print a population's size, groups and credit."""
    loaded = Population.load(population)
    print(f"{loaded.summary()} {loaded.credit}".strip())


@population_app.command()
def mean(
    output: Picture, population: Source = DEFAULT, group: Group = None, force: Force = False
) -> None:
    """Write the mean face."""
    write_picture(output, [], force, lambda: Population.load(population).mean(group))


@population_app.command()
def warp(
    photo: Photo,
    output: Picture,
    reverse: Annotated[
        bool, typer.Option("--reverse", help="Warp the mean into the face's geometry.")
    ] = False,
    population: Source = DEFAULT,
    group: Group = None,
    points: PointFile = None,
    face: FaceNumber = None,
    force: Force = False,
) -> None:
    """Warp a face into the mean's geometry."""
    loaded, image, own = opened(population, photo, points, face)
    job = loaded.mean_in_shape_of if reverse else loaded.to_mean_shape
    write_picture(output, [photo, points], force, lambda: job(image, group, own))


def opened(
    source: str, photo: Path, points: Path | None, face: int | None
) -> tuple[Population, Image, Floats]:
    population = Population.load(source)
    return population, *population.subject(photo, points, from_zero(face), tell)


def write_picture(
    output: Path, inputs: list[Path | None], force: bool, make: Callable[[], Image]
) -> None:
    check_writable(output)
    protect(filter(None, inputs), [output], force)
    facelab.write_image(output, make())
    tell(f"{output}: written")
