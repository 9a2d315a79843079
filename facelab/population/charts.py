"""A population's charts."""

import numpy as np

from facelab.core.arrays import Floats, Image, as_points
from facelab.population.statistics import KIND, Statistics

MOST_COLOURS = 10


def variance_plot(population: Statistics, kind: str = KIND.default) -> Image:
    """Each component's share of the variance, as a picture."""
    from facelab.viz import plots  # matplotlib is slow to import.

    shares = 100 * population.space(kind).pca.shares[:30]
    numbers = np.arange(1, len(shares) + 1)
    figure, [panel] = plots.new_chart()
    panel.bar(numbers, shares, label="each")
    panel.plot(numbers, shares.cumsum(), "C1.-", label="together")
    panel.set(xlabel="component", ylabel="% of the variance", ylim=(0, 102))
    panel.locator_params(axis="x", integer=True)
    panel.legend()
    return plots.rendered(figure)


def scatter_plot(
    population: Statistics, kind: str = KIND.default, scores: Floats | None = None
) -> Image:
    """The members on the first two components, and a star for a photo's `scores` from `project`."""
    from facelab.viz import plots

    places = population.space(kind, 2).pca.scores[:, :2]
    figure, [panel] = plots.new_chart(height=4.4)
    memberships = [
        ", ".join(name for name, mean in population.groups.items() if mean.members[member])
        for member in range(len(population))
    ]
    labels = np.array(memberships if len(set(memberships)) <= MOST_COLOURS else [""] * len(places))
    for label in sorted(set(labels)):
        x, y = places[labels == label].T
        panel.scatter(x, y, s=14, alpha=0.7, label=plots.literal(label) or "members")
    if scores is not None:
        [scores] = as_points(np.ravel(scores)[:2])
        panel.scatter(
            scores[0], scores[1], s=260, c="gold", marker="*", edgecolors="black", label="the photo"
        )
    panel.set(xlabel="component 1, in standard deviations", ylabel="component 2")
    panel.legend(fontsize="small")
    return plots.rendered(figure)
