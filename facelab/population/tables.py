"""A population's components as rows, for a statistics program."""

from typing import Any

from facelab.core.errors import InputError
from facelab.population.spaces import ShapeSpace
from facelab.population.statistics import KIND, Statistics

Rows = list[dict[str, Any]]


def score_table(population: Statistics, kind: str = KIND.default) -> Rows:
    """A row a member: `image`, `groups`, and `pc1`, `pc2` and so on in standard deviations."""
    names = population.names or [f"member {n}" for n in range(1, len(population) + 1)]
    return [
        {
            "image": name,
            "groups": " ".join(g for g, mean in population.groups.items() if mean.members[n]),
        }
        | {f"pc{number}": score for number, score in enumerate(scores, 1)}
        for n, (name, scores) in enumerate(
            zip(names, population.space(kind).pca.scores.tolist(), strict=True)
        )
    ]


def loading_table(population: Statistics, kind: str = "procrustes") -> Rows:
    """A row for each shape component and point.

    `x` and `y` are the component's entries, whose squares sum to 1 over the points. A member's
    point lies at its mean plus each loading times that component's `sd` and the member's score.
    """
    if not isinstance(space := population.space(kind), ShapeSpace):
        raise InputError(f"the loadings of {kind} components are pictures; write its eigenfaces")
    pca, mean = space.pca, space.pca.mean.reshape(-1, 2).tolist()
    names = [*population.template.names, *(f"corner_{n}" for n in range(4))]
    return [
        {
            "component": number + 1,
            "sd": float(pca.deviations[number]),
            "share": float(pca.shares[number]),
        }
        | {
            "point": point,
            "name": names[point],
            "mean_x": mean[point][0],
            "mean_y": mean[point][1],
            "x": x,
            "y": y,
        }
        for number, component in enumerate(pca.components)
        for point, (x, y) in enumerate(component.reshape(-1, 2).tolist())
        if point not in population.layout.ignored
    ]
