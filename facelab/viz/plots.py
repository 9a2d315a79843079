"""Charts. Importing this loads matplotlib."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from facelab.core.arrays import Image
from facelab.models.checkpoint import Record, score_title

Curve = Sequence[Sequence[float]]  # Rows of (recall, precision).


def new_chart(
    panels: int = 1, width: float = 5.2, height: float = 3.6
) -> tuple[Figure, list[Axes]]:
    rows, columns = (2, 2) if panels == 4 else (1, panels)
    figure = Figure((columns * width, rows * height), dpi=110, layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False).flat)
    for panel in axes:
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def rendered(figure: Figure) -> Image:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3]


def literal(text: str) -> str:
    """Text that matplotlib takes neither for a formula nor for a label to hide."""
    return text.replace("$", r"\$").lstrip("_")


def training_curves(records: Mapping[str, Record]) -> Image:
    """The loss and the validation score of each labelled run."""
    curves = {label: record["curves"] for label, record in records.items()}
    names = {name for curve in curves.values() for point in curve for name in point}
    baselines = {name for name in names if name.endswith("_baseline")}
    scores = sorted(
        {n for n in names if n.startswith("validation_")} - {"validation_loss"} - baselines
    )
    step = "epoch" if "epoch" in names else "round"
    figure, (losses, *others) = new_chart(1 + len(scores))

    def plot(panel: Axes, label: str, name: str, style: str, legend: str | None) -> None:
        points = [(point[step], point[name]) for point in curves[label] if name in point]
        if points:
            marker = "o" if len(points) < 8 else ""
            colour = f"C{list(curves).index(label)}"
            panel.plot(*np.transpose(points), style + marker, color=colour, label=legend)

    for label in curves:
        name = literal(label)
        plot(losses, label, "loss", "-", name or "training")
        plot(losses, label, "validation_loss", "--", None if name else "validation")
        for panel, score in zip(others, scores, strict=True):
            plot(panel, label, score, "-", name or "model")
            plot(panel, label, f"{score}_baseline", ":", None if name else "mean shape")
    several = len(curves) > 1
    losses.set(title="Loss" + ", with validation dashed" * several, xlabel=step, yscale="log")
    for panel, score in zip(others, scores, strict=True):
        dotted = several and f"{score}_baseline" in names
        panel.set(title=score_title(score) + "; mean shape dotted" * dotted, xlabel=step)
    for panel in (losses, *others):
        panel.legend(fontsize="small")
    return rendered(figure)


def precision_recall(panels: Mapping[str, Mapping[str, Curve]]) -> Image:
    """A panel for each title, with a line for each label."""
    figure, axes = new_chart(len(panels), width=4.6)
    for panel, (title, curves) in zip(axes, panels.items(), strict=True):
        for label, curve in curves.items():
            panel.plot(*np.reshape(curve, (-1, 2)).T, label=literal(label))
        panel.set(title=title, xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02))
        panel.legend(fontsize="small", loc="lower left")
    return rendered(figure)
