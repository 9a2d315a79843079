"""The `pca` commands. They number components from 1."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import typer

import facelab
from facelab.cli.common import FaceNumber, Force, is_folder, protect, shown, tell
from facelab.cli.populations import Photo, Picture, PointFile, Source, opened, write_picture
from facelab.core.errors import InputError
from facelab.population import DEFAULT, Population
from facelab.viz.drawing import tiled

app = typer.Typer()
pca_app = typer.Typer(help="Eigenfaces and shape modes.", rich_markup_mode=None)
app.add_typer(pca_app, name="pca")

Kind = Annotated[str, typer.Option(help="Texture: colour or classic. Shape: procrustes or raw.")]
Component = Annotated[int, typer.Option(min=1, help="Counted from 1.")]
AnyPhoto = Annotated[Path | None, typer.Argument(metavar="[PHOTO]", help="Else the mean face.")]


@pca_app.command()
def eigenfaces(
    output: Picture,
    population: Source = DEFAULT,
    kind: Kind = "colour",
    count: Annotated[int | None, typer.Option(help="By default up to 20.")] = None,
    force: Force = False,
) -> None:
    """Write a sheet of the first eigenfaces or shape modes."""
    write_picture(
        output, [], force, lambda: tiled(Population.load(population).eigenfaces(kind, count), 5)
    )


@pca_app.command()
def variance(
    output: Picture, population: Source = DEFAULT, kind: Kind = "colour", force: Force = False
) -> None:
    """Plot each component's share of the variance."""
    write_picture(output, [], force, lambda: Population.load(population).variance_plot(kind))


@pca_app.command()
def vary(
    output: Picture,
    add: Annotated[
        list[str],
        typer.Option(metavar="KIND:COMPONENT=SD", help="Like colour:1=2.5. Can be repeated."),
    ],
    photo: AnyPhoto = None,
    population: Source = DEFAULT,
    points: PointFile = None,
    face: FaceNumber = None,
    force: Force = False,
) -> None:
    """Add components to a face, in standard deviations."""
    amounts: dict[str, dict[int, float]] = defaultdict(dict)
    for text in add:
        if not (match := re.fullmatch(r"(\w+):([1-9]\d{0,3})=([-+]?\d*\.?\d+)", text)):
            raise InputError(f"--add must look like colour:1=2.5, not {text!r}")
        amounts[match[1]][int(match[2]) - 1] = float(match[3])
    loaded, image, own = _maybe_opened(population, photo, points, face)
    write_picture(output, [photo, points], force, lambda: loaded.vary(amounts, image, own))


@pca_app.command()
def animate(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="An .mp4, .gif, .webp or a folder.")
    ],
    photo: AnyPhoto = None,
    kind: Kind = "colour",
    component: Component = 1,
    reach: Annotated[float, typer.Option(help="In standard deviations.")] = 2.5,
    frames: int = 48,
    population: Source = DEFAULT,
    points: PointFile = None,
    face: FaceNumber = None,
    force: Force = False,
) -> None:
    """Swing one component back and forth."""
    protect(filter(None, [photo, points]), [output], force)
    loaded, image, own = _maybe_opened(population, photo, points, face)
    swing = loaded.animate(kind, component - 1, image, own, reach=reach, frames=frames)
    write = facelab.write_frames if is_folder(output) else facelab.write_video
    write(output, shown(swing, "Animating", frames))
    tell(f"{output}: wrote {frames} frames")


@pca_app.command()
def random(
    output: Picture,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same face.")] = None,
    population: Source = DEFAULT,
    force: Force = False,
) -> None:
    """Draw a random face."""
    write_picture(output, [], force, lambda: Population.load(population).random_face(seed))


@pca_app.command()
def reconstruct(
    photo: Photo,
    output: Picture,
    components: Annotated[int | None, typer.Option(help="How many; by default all.")] = None,
    kind: Kind = "colour",
    population: Source = DEFAULT,
    points: PointFile = None,
    face: FaceNumber = None,
    force: Force = False,
) -> None:
    """Rebuild a photo from its first components."""
    loaded, image, own = opened(population, photo, points, face)
    write_picture(
        output, [photo, points], force, lambda: loaded.reconstruct(image, components, kind, own)
    )


@pca_app.command()
def scatter(
    output: Picture,
    photo: AnyPhoto = None,
    kind: Kind = "colour",
    population: Source = DEFAULT,
    points: PointFile = None,
    face: FaceNumber = None,
    force: Force = False,
) -> None:
    """Plot the population on its first two components, with a photo's place."""
    loaded, image, own = _maybe_opened(population, photo, points, face)
    scores = None if image is None else loaded.project(image, kind, own)
    write_picture(output, [photo, points], force, lambda: loaded.scatter_plot(kind, scores))


@pca_app.command()
def drivers(
    population: Annotated[str, typer.Option(help="Your own .npz file.")],
    kind: Kind = "colour",
    components: Annotated[int, typer.Option(min=1, help="How many to list, at most.")] = 30,
) -> None:
    """Print the photos that weigh most in each component."""
    loaded = Population.load(population)
    for component in range(min(components, len(loaded.pca(kind).deviations))):
        print(loaded.describe_drivers(kind, component))


def _maybe_opened(
    source: str, photo: Path | None, points: Path | None, face: int | None
) -> tuple[Population, Any, Any]:
    if photo is None and (points or face):
        raise InputError("--points and --face need a photo")
    return opened(source, photo, points, face) if photo else (Population.load(source), None, None)
