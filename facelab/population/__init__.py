"""Populations: mean faces, transforms and principal components."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from facelab.core import options
from facelab.core.notices import Progress, Tell, quietly, warn
from facelab.core.portrait import Picture
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, preview_png
from facelab.models import checkpoint
from facelab.ops.finding import FaceLike, PointsLike
from facelab.ops.members import Groups, Photos, Points, members_of
from facelab.population import building, charts, modes, storage, transforms
from facelab.population.statistics import Statistics

SHIPPED = {"london": "population-london.npz", "imm": "population-imm.npz"}
POPULATION = options.Choice("population", "london", "The faces to go by.", SHIPPED, or_file=".npz")


class Population(Statistics):
    """The means and components of a set of faces. `build` or `load` makes one.

    Attributes
    ----------
    template : Template
    groups : dict
        Each group's mean `shape` and `texture`, and its `members`.
    pcas : dict
        For each kind: `mean`, `components`, `deviations` and `scores`.
    names : list of str
        The members' files.

    Examples
    --------
    >>> facelab.Population.load("london").mean("smiling").shape
    (512, 512, 3)
    """

    @classmethod
    def build(
        cls,
        photos: Photos,
        points: Points = None,
        groups: Groups = None,
        weights: Sequence[float] | None = None,
        *,
        components: int = building.COMPONENTS.default,
        leave_out: Iterable[str] = (),
        model: PathLike | None = None,
        tell: Tell = warn,
        progress: Progress = quietly,
    ) -> "Population":
        """Build a population. A photo that can't be used is skipped, and named through `tell`.

        Parameters
        ----------
        photos, points, groups, model, tell, progress
            As in `facelab.average`.
        weights : list of float, optional
            They apply to the means, and not to the components.
        components : int
            The most to keep of each kind.
        leave_out : list of str
            Photos' names, as `drivers` gives them.

        Returns
        -------
        Population

        Examples
        --------
        >>> own = facelab.Population.build(["a.jpg", "b.jpg"], groups=["one", "other"])
        """
        components = building.COMPONENTS.check(components)
        with members_of(
            photos,
            points,
            groups,
            weights,
            leave_out=leave_out,
            model=model,
            tell=tell,
            progress=progress,
        ) as members:
            return cls(**building.statistics_of(members, components, progress))

    @classmethod
    def load(cls, source: "PathLike | Population" = POPULATION.default) -> "Population":
        """A shipped population, "london" or "imm", or an `.npz` file from `save`."""
        if isinstance(source, Population):
            return source
        if isinstance(source, str) and source.lower() in SHIPPED:
            return _shipped(checkpoint.locate(SHIPPED[source.lower()]))
        return cls(**storage.read(Path(POPULATION.check(source))))

    def _repr_png_(self) -> bytes:
        return preview_png(self.mean())

    save = storage.save

    mean = transforms.mean
    mean_portrait = transforms.mean_portrait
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
    strength: float = transforms.STRENGTH.default,
    population: PathLike | Population = POPULATION.default,
    *,
    group: str | None = None,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    model: PathLike | None = None,
) -> Picture:
    """Exaggerate how a face's shape differs from the mean (Brennan, 1985).

    The head's place, size, tilt, turn and nod, and an open mouth, don't count as differences.

    Parameters
    ----------
    image, points, face, model
        As in `align`.
    strength : float
        From -5 to 5. 0 is the photo, and -1 has the mean's shape.
    population : str, path or Population
    group : str, optional
        Its mean, in place of everyone's.

    Returns
    -------
    (H, W, 3) uint8 array, or Portrait for a Portrait
        In the photo's own frame.

    Examples
    --------
    >>> picture = facelab.caricature("a.jpg", strength=0.8)
    """
    return Population.load(population).caricature(image, strength, group, points, face, model=model)


def transform(
    image: ImageLike,
    source: str = transforms.SOURCE.default,
    target: str = transforms.TARGET.default,
    shape: float = transforms.SHAPE.default,
    texture: float = transforms.TEXTURE.default,
    population: PathLike | Population = POPULATION.default,
    *,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    model: PathLike | None = None,
) -> Picture:
    """Shift a face along the difference of two groups (Rowland and Perrett, 1995).

    Parameters
    ----------
    image, points, face, model
        As in `align`.
    source, target : str
        The groups to leave and to approach.
    shape, texture : float
        How much of each difference, from -5 to 5.
    population : str, path or Population

    Returns
    -------
    (H, W, 3) uint8 array, or Portrait for a Portrait
        In the photo's own frame.

    Examples
    --------
    >>> smile = facelab.transform("a.jpg", "neutral", "smiling")
    """
    loaded = Population.load(population)
    return loaded.transform(image, source, target, shape, texture, points, face, model=model)


@lru_cache(maxsize=len(SHIPPED))
def _shipped(path: Path) -> Population:
    return Population(**storage.read(path))
