"""What a population holds, and how a photo is brought into its terms."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from facelab.core import options
from facelab.core.arrays import Floats, Image, Size
from facelab.core.errors import InputError
from facelab.core.portrait import Picture, Portrait, picture_like
from facelab.core.template import HEAD100, Template
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, read_image
from facelab.io.names import folded
from facelab.models.keypoints import model_for
from facelab.ops.averaging import Averager
from facelab.ops.finding import FaceLike, PointsLike, find_portrait, in_template
from facelab.ops.reshaping import Edit
from facelab.population.layout import Layout, Sample
from facelab.population.pca import Pca
from facelab.population.spaces import SPACES, Space

KIND = options.Choice("kind", "colour", "The components: two of texture, two of shape.", SPACES)


@dataclass(frozen=True)
class Mean:
    texture: Image  # On the population's canvas, warped to the whole population's mean shape.
    shape: Floats
    members: Floats  # Booleans: who belongs.
    # That picture with the members' fine detail, and the detail's strength. Older files lack them.
    detailed: Image | None = None
    amplitudes: Floats | None = None

    @classmethod
    def of(cls, total: Averager, shape: Floats, members: Floats) -> "Mean":
        return cls(total.plain(), shape, members, total.textured(), total.amplitudes.value)

    def picture(self, with_detail: bool = True) -> Image:
        return self.detailed if with_detail and self.detailed is not None else self.texture


@dataclass(frozen=True)
class Subject:
    """A user's photo, as it was given and in a population's terms."""

    source: ImageLike
    given: Portrait
    sample: Sample

    @classmethod
    def of(
        cls,
        layout: Layout,
        image: ImageLike,
        points: PointsLike | None,
        face: FaceLike | None,
        model: PathLike | None,
    ) -> "Subject":
        given = portrait_for(layout.template, image, points, face, model)
        if (own := in_template(given, layout.template, model)) is None:
            advice = "; give its point file" if points is None else ""
            counts = f"{len(given.template)} points, but the population has {len(layout.template)}"
            raise InputError(f"{given.name} has {counts}{advice}")
        return cls(image, given, Sample(layout, read_image(own), own.points))

    def changed(self, change: Callable[[Sample], Edit], step: str, **settings: Any) -> Picture:
        edit, own = change(self.sample), self.given.points
        points = edit.points if len(edit.points) == len(own) else edit.move(own)
        return picture_like(
            self.source, self.given.changed(edit.image, points).after(step, **settings)
        )


@dataclass(frozen=True, repr=False)
class Statistics:
    layout: Layout
    whole: Mean
    groups: dict[str, Mean]
    pcas: dict[str, Pca]  # By the space's name.
    # A small picture for each "colour" component: how the whole canvas changes with it.
    surrounds: Floats
    unaligned: Image  # The photos' plain mean, in the "classic" frame.
    names: list[str]  # The members' files; empty in a compact file.
    weighted: bool  # Whether some members weigh more in the means than others.
    credit: str = ""
    name: str = "own"  # For the history of what is made with it.

    def __len__(self) -> int:
        return len(self.whole.members)

    def __repr__(self) -> str:
        return f"<Population: {self.summary()}>"

    @property
    def size(self) -> Size:
        return self.layout.size

    @property
    def template(self) -> Template:
        return self.layout.template

    def summary(self) -> str:
        groups = ", ".join(f"{name} ({mean.members.sum()})" for name, mean in self.groups.items())
        return f"{len(self)} photos, {len(self.template)} points. Groups: {groups or 'none'}."

    def group(self, name: str | None) -> Mean:
        """A group's mean, whatever the letter case; for None, everyone's."""
        if name is None:
            return self.whole
        for own, mean in self.groups.items():
            if folded(own) == folded(str(name)):
                return mean
        known = f"the groups are {', '.join(self.groups)}" if self.groups else "there are no groups"
        raise InputError(f"the group {name!r} has no members; {known}")

    def space(self, kind: str, components: int = 1) -> Space:
        """One kind of components, of which there must be at least that many."""
        space = SPACES[KIND.check(kind)](self)
        if (have := len(space.pca.components)) < components:
            raise InputError(
                f"this population of {len(self)} has {have} {kind} components, "
                f"and this needs {components}"
            )
        return space

    def portrait_of(
        self,
        image: ImageLike,
        points: PointsLike | None = None,
        face: FaceLike | None = None,
        model: PathLike | None = None,
    ) -> Portrait:
        """With the given points, or else with this population's scheme if a model places it."""
        return portrait_for(self.template, image, points, face, model)

    def subject(
        self,
        image: ImageLike,
        points: PointsLike | None = None,
        face: FaceLike | None = None,
        model: PathLike | None = None,
    ) -> Subject:
        return Subject.of(self.layout, image, points, face, model)


def portrait_for(
    template: Template,
    image: ImageLike,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    model: PathLike | None = None,
) -> Portrait:
    return find_portrait(
        image, points, face, model or model_for(template), template.name == HEAD100.name
    )
