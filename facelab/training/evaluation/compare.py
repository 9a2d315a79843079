"""Several runs on one plot."""

from collections.abc import Sequence
from pathlib import Path

from facelab.core.errors import InputError
from facelab.io.images import write_image
from facelab.models import checkpoint
from facelab.viz import plots


def compare(runs: Sequence[Path], plot: Path) -> str:
    """Plot the runs' curves, and return their scores as a Markdown table.

    A run is a record, or a folder of records. Its label names the settings in which it differs.
    """
    paths = [path for run in runs for path in _records_in(run)]
    records = [checkpoint.read_record(path) for path in paths]
    settings = [{"model": record["name"], **record["settings"]} for record in records]
    varied = [key for key in settings[0] if len({str(s.get(key)) for s in settings}) > 1]
    labels = [
        ", ".join(_words(k, s[k]) for k in varied if s.get(k, False) is not False) for s in settings
    ]
    if len(varied) > 3 or len(set(labels)) < len(labels) or not all(labels):
        labels = [str(path.with_suffix("")) for path in paths]
    write_image(plot, plots.training_curves(dict(zip(labels, records, strict=True))))

    names = list(dict.fromkeys(name for record in records for name in record["scores"]))
    rows = [["Score", *labels], ["---"] * (1 + len(labels))]
    for name in names:
        values = (record["scores"].get(name) for record in records)
        rows.append(
            [checkpoint.score_title(name), *("" if v is None else f"{v:.3g}" for v in values)]
        )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _records_in(run: Path) -> list[Path]:
    paths = (
        sorted(path.with_suffix(".json") for path in run.glob("*.html")) if run.is_dir() else [run]
    )
    if not paths:
        raise InputError(f"{run}: there is no finished run in this folder")
    return paths


def _words(key: str, value: object) -> str:
    return key if value is True else f"{key} {value}"
