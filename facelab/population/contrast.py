"""The difference between two groups or faces, which a transform adds to a third."""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from facelab.core.errors import InputError
from facelab.core.notices import Tell, warn
from facelab.core.template import Template
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, is_one_image, name_of
from facelab.io.names import folded, is_photo_name
from facelab.models.keypoints import model_for
from facelab.ops import alignment, texture
from facelab.ops.averaging import averaged
from facelab.ops.finding import FaceLike, PointsLike, in_template
from facelab.ops.frames import Frames
from facelab.ops.members import Member, Points, members_of
from facelab.population.layout import Layout
from facelab.population.shifting import shifted
from facelab.population.statistics import Mean, Statistics, Subject

End = str | ImageLike | Iterable[ImageLike]  # A group's name, a face, a folder or some faces.
MOST_SIDE = 2048


@dataclass(frozen=True)
class Contrast:
    layout: Layout
    start: Mean
    end: Mean
    settings: dict[str, Any]  # For the history.

    @classmethod
    def between(
        cls,
        population: Statistics,
        source: End,
        target: End,
        model: PathLike | None = None,
        points: Points = None,
        tell: Tell = warn,
    ) -> "Contrast":
        """Where neither end is a group, the faces keep their own template and resolution."""
        ends, model = (source, target), model or model_for(population.template)
        means = {
            n: population.group(end) for n, end in enumerate(ends) if _is_group(end, population)
        }  # type: ignore[arg-type]
        settings = {"source": name_of(source, "faces"), "target": name_of(target, "faces")}
        settings |= {"population": population.name} if means else {}
        with ExitStack() as stack:
            sets = {
                n: stack.enter_context(
                    members_of([end] if is_one_image(end) else end, points, model=model, tell=tell)
                )  # type: ignore[arg-type]
                for n, end in enumerate(ends)
                if n not in means
            }
            template = population.template if means else sets[0][0].template
            sets = {n: [_in(template, member) for member in own] for n, own in sets.items()}
            layout = population.layout if means else _layout_for(sets[0], sets[1])
            means |= {n: _mean(own, layout) for n, own in sets.items()}
        return cls(layout, means[0], means[1], settings)

    def subject(
        self,
        image: ImageLike,
        points: PointsLike | None = None,
        face: FaceLike | None = None,
        model: PathLike | None = None,
    ) -> Subject:
        return Subject.of(self.layout, image, points, face, model)

    def applied(
        self,
        subject: Subject,
        steps: Sequence[tuple[float, float, float]],
        region: str | Sequence[str],
    ) -> Frames:
        """A picture for each step's amounts of shape, texture and colour."""
        regions = list(region) if isinstance(region, list | tuple) else [region]
        known = ["face", "head", *self.layout.template.regions]
        if unknown := [name for name in regions or [""] if name not in known]:
            raise InputError(
                f"there is no region {unknown[0]!r}; there are {', '.join(dict.fromkeys(known))}"
            )

        def frame(amounts: tuple[float, float, float]) -> Any:
            change = partial(
                shifted, start=self.start, end=self.end, amounts=amounts, regions=regions
            )
            told = dict(zip(("shape", "texture", "colour"), amounts, strict=True))
            return subject.changed(change, "transform", **self.settings, **told, region=regions)

        return Frames.of(frame, steps)


def _is_group(end: End, population: Statistics) -> bool:
    """Text that names neither a group nor a file counts as a group, whose error lists them."""
    if not isinstance(end, str):
        return end is None
    is_file = is_photo_name(end) or Path(end).suffix.lower() == ".zip" or os.path.exists(end)  # noqa: PTH110
    return folded(end) in map(folded, population.groups) or not is_file


def _in(template: Template, member: Member) -> Member:
    if len(member.template) == len(template):
        return replace(member, template=template)
    if (own := in_template(member.portrait(), template)) is None:
        raise InputError(
            f"{member.name} has {len(member.template)} points, and the others {len(template)}"
        )
    return replace(member, points=own.points, template=template)


def _layout_for(first: list[Member], second: list[Member]) -> Layout:
    members, template = [*first, *second], first[0].template
    span = np.median([texture.eye_span(member.points, template) for member in members])
    side = int(np.clip(span / (1.45 * alignment.EYE_DISTANCE), 256, MOST_SIDE))
    weights = np.array([1 / len(own) for own in (first, second) for _ in own])
    shape = alignment.procrustes(
        [member.points for member in members], template, (side, side), weights
    )[0]
    return Layout.around(template, shape, (side, side), first[0].size)


def _mean(members: list[Member], layout: Layout) -> Mean:
    shapes, weights = [layout.aligned(m.points) for m in members], [m.weight for m in members]
    total = averaged(members, layout.shape, layout.size)
    return Mean.of(total, np.average(shapes, 0, weights), np.ones(len(members), bool))
