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
from facelab.population import building, charts, modes, storage, tables, transforms
from facelab.population.contrast import End
from facelab.population.statistics import Statistics
from facelab.population.transforms import Amount, Regions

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
        without: Sequence[str] = (),
        full_size: bool = building.FULL_SIZE.default,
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
        without : list of str
            Regions that the components leave out, such as "hair", "ears" and "neck".
        full_size : bool
            Give classic eigenfaces the first photo's size, in place of 256 px.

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
            return cls(
                **building.statistics_of(
                    members,
                    components,
                    progress,
                    [without] if isinstance(without, str) else without,
                    building.FULL_SIZE.check(full_size),
                )
            )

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
    score_table = tables.score_table
    loading_table = tables.loading_table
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
    source: End = transforms.SOURCE.default,
    target: End = transforms.TARGET.default,
    shape: Amount = transforms.SHAPE.default,
    texture: Amount = transforms.TEXTURE.default,
    population: PathLike | Population = POPULATION.default,
    *,
    colour: Amount | None = transforms.COLOUR.default,
    region: Regions = transforms.REGION.default,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    model: PathLike | None = None,
) -> Picture:
    """Shift a face along the difference of two groups or faces (Rowland and Perrett, 1995).

    Parameters
    ----------
    image, points, face, model
        As in `align`.
    source, target : str, image, folder or list of images
        What to leave and what to approach: one of the population's groups, a face, or the mean of
        some faces.
    shape, texture, colour : float or list of float
        How much of the difference in each, from -5 to 5. `texture` is the strength of the fine
        detail, and `colour` follows it unless it is given. Lists give a picture for each entry.
    population : str, path or Population
    region : str or list of str
        "face" leaves the forehead, hair and neck as they are, and "head" takes them along. Other
        names are the template's regions, such as "eyes" or "mouth".

    Returns
    -------
    (H, W, 3) uint8 array, or Portrait for a Portrait
        In the photo's own frame. For lists of amounts, `Frames` of them.

    Examples
    --------
    >>> smile = facelab.transform("a.jpg", "neutral", "smiling")
    >>> len(facelab.transform("a.jpg", "female", "male", shape=[-0.5, 0.5], texture=0))
    2
    """
    return Population.load(population).transform(
        image,
        source,
        target,
        shape,
        texture,
        points,
        face,
        colour=colour,
        region=region,
        model=model,
    )


@lru_cache(maxsize=len(SHIPPED))
def _shipped(path: Path) -> Population:
    return Population(**storage.read(path))
