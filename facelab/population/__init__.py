"""Populations: mean faces, transforms and principal components."""

import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from facelab.core.arrays import Image
from facelab.core.errors import InputError
from facelab.io.files import PathLike
from facelab.io.images import ImageLike
from facelab.models import checkpoint
from facelab.population import building, charts, modes, storage, transforms
from facelab.population.members import Groups, Photos, Points, Progress, Tell, quietly, warn
from facelab.population.statistics import Statistics

SHIPPED = {"london": "population-london.npz", "imm": "population-imm.npz"}
DEFAULT = "london"


class Population(Statistics):
    """The means and components of a set of faces."""

    @classmethod
    def build(
        cls,
        photos: Photos,
        points: Points = None,
        groups: Groups = None,
        weights: Sequence[float] | None = None,
        *,
        components: int = building.DEFAULT_COMPONENTS,
        leave_out: Iterable[str] = (),
        tell: Tell = warn,
        progress: Progress = quietly,
    ) -> "Population":
        """From a folder, a zip or a list of photos. Subfolders are groups.

        `points` is "files" for the point file beside each photo, or a list; by default they are
        predicted. `groups` is a CSV of labels, or a list with each photo's. `weights` apply to the
        means. A photo that can't be used is skipped, and named through `tell`.
        """
        arguments = (photos, points, groups, weights, components, leave_out, tell, progress)
        return cls(**building.statistics_of(*arguments))

    @classmethod
    def load(cls, source: "PathLike | Population" = DEFAULT) -> "Population":
        """A shipped population, "london" or "imm", or a file from `save`."""
        if isinstance(source, Population):
            return source
        if isinstance(source, str) and source.lower() in SHIPPED:
            return _shipped(checkpoint.locate(SHIPPED[source.lower()]))
        if not isinstance(source, str | os.PathLike) or Path(source).suffix.lower() != ".npz":
            names = ", ".join(map(repr, SHIPPED))
            raise InputError(
                f"a population is one of {names}, or an .npz file, not {str(source)!r}"
            )
        return cls(**storage.read(Path(source)))

    save = storage.save

    mean = transforms.mean
    to_mean_shape = transforms.to_mean_shape
    mean_in_shape_of = transforms.mean_in_shape_of
    caricature = transforms.caricature
    transform = transforms.transform
    continuum = transforms.continuum

    eigenfaces = modes.eigenfaces
    vary = modes.vary
    animate = modes.animate
    random_face = modes.random_face
    project = modes.project
    reconstruct = modes.reconstruct
    drivers = modes.drivers
    describe_drivers = modes.describe_drivers
    variance_plot = charts.variance_plot
    scatter_plot = charts.scatter_plot


def caricature(
    image: ImageLike,
    strength: float = 0.5,
    population: PathLike | Population = DEFAULT,
    **more: Any,
) -> Image:
    """`Population.caricature`, by default against the London set."""
    return Population.load(population).caricature(image, strength, **more)


def transform(
    image: ImageLike,
    source: str = "neutral",
    target: str = "smiling",
    shape: float = 1.0,
    texture: float = 1.0,
    population: PathLike | Population = DEFAULT,
    **more: Any,
) -> Image:
    """`Population.transform`, by default with the London set's groups."""
    return Population.load(population).transform(image, source, target, shape, texture, **more)


@lru_cache(maxsize=len(SHIPPED))
def _shipped(path: Path) -> Population:
    return Population(**storage.read(path))
