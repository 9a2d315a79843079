"""Numbers about each face, for a statistics program. docs/measures.md defines and cites them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from facelab.core.arrays import Floats
from facelab.core.errors import FacelabError, InputError
from facelab.core.geometry import apply, fit_similarity
from facelab.core.notices import Notice, Progress, Tell, quietly, warn
from facelab.core.template import Template
from facelab.core.version import __version__
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, is_one_image
from facelab.io.names import natural_key
from facelab.ops.batches import attempts
from facelab.ops.colours import region_lab
from facelab.ops.finding import in_template
from facelab.ops.members import Groups, Member, Photos, Points, in_group, members_of
from facelab.population import Population
from facelab.population.tables import Rows

MODEL = "webmorph189"  # It has the points that the definitions name.

Pair = Sequence[int | str]


def measure(
    images: Photos | ImageLike,
    points: Points = None,
    groups: Groups = None,
    *,
    axis: Sequence[str] | None = None,
    distances: Sequence[Pair] = (),
    regions: Sequence[str] = ("face",),
    population: PathLike | Population | None = None,
    model: PathLike | None = MODEL,
    tell: Tell = warn,
    progress: Progress = quietly,
) -> Rows:
    """Measure each face of a set.

    Parameters
    ----------
    images, points, groups, model, tell, progress
        As in `average`. One image will do.
    axis : (str, str), optional
        Two groups. `axis_score` is 0 at the first one's mean shape, and 1 at the second's.
    distances : list of pairs
        Points' names or indices, or regions' names. Each pair's distance is given in pixels.
    regions : list of str
        As in `mask`. Each one's mean CIELAB is given.
    population : str, path or Population, optional
        Whose average and groups to go by. By default they are those of these faces.

    Returns
    -------
    list of dict
        A row a face: `image`, `groups`, `fwhr`, `asymmetry`, `distance_from_average`, what was
        asked for, `template` and `facelab_version`. What a template can't tell is None.

    Examples
    --------
    >>> [row] = facelab.measure("a.jpg", distances=[("left_pupil", "right_pupil")])
    >>> 1.5 < row["fwhr"] < 2.5
    True
    """
    photos: Any = [images] if is_one_image(images) else images
    with members_of(photos, points, groups, model=model, tell=tell, progress=progress) as members:
        return measures_of(members, axis, distances, regions, population, tell, progress)


def measures_of(
    members: list[Member],
    axis: Sequence[str] | None,
    distances: Sequence[Pair],
    regions: Sequence[str],
    population: PathLike | Population | None,
    tell: Tell,
    progress: Progress,
) -> Rows:
    template, regions = members[0].template, [regions] if isinstance(regions, str) else regions
    for pair in (*distances, *([] if axis is None else [axis])):
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise InputError(f"a distance or an axis takes two names, not {pair!r}")
    for name in (name for pair in distances for name in pair):  # An unknown one is named once.
        template.position(members[0].points, name)
    norms = _Norms.of(members, axis, None if population is None else Population.load(population))

    def row(member: Member) -> dict[str, Any]:
        points = member.points
        cells: dict[str, Any] = {
            "image": member.name,
            "groups": " ".join(sorted(member.groups, key=natural_key)),
        }
        cells |= {
            "fwhr": width_to_height(points, template),
            "asymmetry": asymmetry(points, template),
        }
        cells |= norms.scores(member)
        for first, second in distances:
            ends = (template.position(points, name) for name in (first, second))
            cells[f"distance_{first}_{second}"] = math.dist(*ends)
        portrait = member.portrait() if regions else None
        for region in regions:
            assert portrait is not None
            cells |= {
                f"{region}_{c}": v
                for c, v in zip("Lab", region_lab(portrait, region).tolist(), strict=True)
            }
        return cells | {"template": template.name, "facelab_version": __version__}

    rows = []
    for member, outcome in progress(attempts(row, members), "Measuring", len(members)):
        if not isinstance(outcome, FacelabError):
            rows.append(outcome)
        elif member.name in str(outcome):
            tell(Notice("skipped", member.name, f"skipped {outcome}"))
        else:  # It is no one photo's fault.
            raise outcome
    return rows


def width_to_height(points: Floats, template: Template) -> float | None:
    """With the eyes level: the cheeks' width, over the height from upper lip to upper lids."""
    if not {"cheeks", "upper_lids"} <= template.anchors.keys():
        return None
    x, y = apply(fit_similarity(template.eyes(points), np.eye(2)[::-1] * (1, 0)), points).T
    height = y[template.index("upper_lip_top")] - y[list(template.anchors["upper_lids"])].min()
    return float(np.ptp(x[list(template.anchors["cheeks"])]) / abs(height)) if height else None


def asymmetry(points: Floats, template: Template) -> float | None:
    """The Procrustes distance between the face and its relabelled mirror image."""
    if not template.mirror_pairs:
        return None
    own, mirrored = (
        _unit(shape[template.face]) for shape in (points, points[template.twins] * (-1, 1))
    )
    return float(np.linalg.norm(_turned(mirrored, own) - own))


@dataclass(frozen=True)
class _Norms:
    """Shapes are complex vectors of the face's points, centred and of length 1."""

    template: Template
    average: Floats
    ends: tuple[Floats, Floats] | None

    @classmethod
    def of(
        cls, members: list[Member], axis: Sequence[str] | None, population: Population | None
    ) -> "_Norms":
        template = members[0].template if population is None else population.template

        def mean(shapes: list[Floats], reference: Floats) -> Floats:
            return np.mean(
                [_turned(_unit(shape[template.face]), reference) for shape in shapes], axis=0
            )

        def shapes_of(group: str | None) -> list[Floats]:
            if population is not None:
                return [population.group(group).shape]
            return [member.points for member in in_group(members, group)]

        average = _unit(shapes_of(None)[0][template.face])
        for _ in range(5):
            average = mean(shapes_of(None), average)
            average /= np.linalg.norm(average)
        if axis is None:
            return cls(template, average, None)
        start, end = (mean(shapes_of(group), average) for group in axis)
        if np.linalg.norm(end - start) < 1e-9:
            raise InputError(f"the groups {axis[0]!r} and {axis[1]!r} have one mean shape")
        return cls(template, average, (start, end))

    def scores(self, member: Member) -> dict[str, float]:
        points = member.points
        if len(points) != len(self.template):
            if (own := in_template(member.portrait(), self.template)) is None:
                raise InputError(
                    f"they have {len(points)} points, but the population has {len(self.template)}"
                )
            points = own.points
        shape = _turned(_unit(points[self.template.face]), self.average)
        scores = {"distance_from_average": float(np.linalg.norm(shape - self.average))}
        if self.ends:
            way = self.ends[1] - self.ends[0]
            scores["axis_score"] = float(
                np.vdot(way, shape - self.ends[0]).real / np.vdot(way, way).real
            )
        return scores


def _unit(points: Floats) -> Floats:
    shape = (points - points.mean(axis=0)) @ (1, 1j)
    return shape / max(np.linalg.norm(shape), 1e-12)


def _turned(shape: Floats, reference: Floats) -> Floats:
    return shape * np.exp(1j * np.angle(np.vdot(shape, reference)))
