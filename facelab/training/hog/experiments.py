"""The usual sliding-window experiments. Each changes one thing in the plain course recipe."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from facelab.io.files import write_text
from facelab.io.images import write_image
from facelab.models.detection.sliding_window import SlidingWindow
from facelab.training.evaluation import scoring
from facelab.training.hog.data import HogData
from facelab.training.hog.recipe import HogRun, HogSettings
from facelab.viz import plots

PLAIN = HogSettings(jitter=False, negatives=10_000, mining_rounds=0)
# A plot's title, then each line's label and its change.
SVM_EXPERIMENTS: dict[str, dict[str, dict[str, Any]]] = {
    "Positives": {
        "without mirrors": {"mirrors": False},
        "with noisy copies": {"noise": True},
        "with median-filtered copies": {"median": True},
    },
    "Negatives": {
        "30,000 negatives": {"negatives": 30_000},
        "with mining": {"mining_rounds": 1},
    },
}
LEAST_MARGINS = (0, -0.2)


def run_experiments(data: HogData, folder: Path, seed: int) -> str:
    """Write `hog-experiments.md` and `.png` into `folder`, and return the table."""
    rows = ["| Experiment | Validation AP | CMU+MIT AP |", "|---|---|---|"]
    panels: dict[str, dict[str, plots.Curve]] = {}
    trained = {}

    def score(panel: str, label: str, detector: SlidingWindow) -> None:
        validation = scoring.ap(scoring.on_clear_faces(detector, data.validation))
        results = scoring.on_cmu_mit(detector, data.cmu_mit)
        rows.append(f"| {label} | {validation:.3f} | {scoring.ap(results):.3f} |")
        panels.setdefault(panel, {})[label] = scoring.precision_recall(results)

    def train_and_score(panel: str, label: str, change: dict[str, Any]) -> None:
        run = HogRun(data, replace(PLAIN, seed=seed, **change))
        trained[label] = run, run.train_svm()
        score(panel, f"SVM, {label}", trained[label][1])

    train_and_score("Positives", "plain", {})
    for title, experiments in SVM_EXPERIMENTS.items():
        panels[title] = {"SVM, plain": panels["Positives"]["SVM, plain"]}
        for label, change in experiments.items():
            train_and_score(title, label, change)
    for margin in LEAST_MARGINS:
        score(
            "Threshold",
            f"SVM, threshold {margin}",
            replace(trained["plain"][1], least_output=margin),
        )
    for label in ("plain", *SVM_EXPERIMENTS["Negatives"]):
        run, svm = trained[label]
        score("Network", f"Network, {label}", run.train_network(svm))
    for title in ("Threshold", "Network"):
        panels[title]["SVM, plain"] = panels["Positives"]["SVM, plain"]

    write_image(folder / "hog-experiments.png", plots.precision_recall(panels))
    write_text(folder / "hog-experiments.md", "\n".join(rows) + "\n")
    return "\n".join(rows)
