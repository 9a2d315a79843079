"""What every run leaves beside its checkpoint: the record, and a self-contained report."""

import json
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from facelab.core.arrays import Floats, Image
from facelab.io.files import write_text
from facelab.models import checkpoint
from facelab.training.recipe import Evaluation, Figure
from facelab.viz import model_card

SAMPLES = 12
MOST_FILTERS, MOST_CHANNELS = 16, 8


def write(
    path: Path, entries: checkpoint.Record, samples: Sequence[Image], evaluation: Evaluation
) -> None:
    """Write the `.json` and `.html` files of the checkpoint `path`."""
    record = {"format_version": checkpoint.FORMAT_VERSION, "name": path.stem, **entries}
    record |= {"scores": evaluation.scores, **evaluation.record_entries}
    record = _rounded(record)
    write_text(path.with_suffix(".json"), json.dumps(record, indent=2) + "\n")

    name = escape(path.stem)
    page = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"<title>{name}: training report</title><style>{model_card.STYLE}",
        "body { font-family: system-ui, sans-serif; max-width: 1100px; margin: 2em auto; }</style>",
        f'<body class="card"><h1>{name}</h1>{model_card.describe(record)}',
        "<h3>Augmented samples with their labels</h3>",
        _photos([(sample, "") for sample in samples]),
    ]
    for title, cases in (("Best cases", evaluation.best), ("Worst cases", evaluation.worst)):
        if cases:
            page += [f"<h3>{title}</h3><p>{escape(evaluation.legend)}</p>", _photos(cases)]
    for title, cases in evaluation.more_cases.items():
        page += [f"<h3>{escape(title)}</h3>", _photos(cases)]
    write_text(path.with_suffix(".html"), "\n".join(page) + "\n</body></html>\n")


def write_files(path: Path, files: Iterable[Path], folders: Sequence[Path]) -> None:
    """List the photos that the checkpoint `path` was trained on, from their data set's folder."""

    def name(file: Path) -> str:
        inside = (
            f"{f.resolve().name}/{file.relative_to(f).as_posix()}"
            for f in folders
            if f in file.parents
        )
        return next(inside, file.name)

    write_text(path.with_suffix(".files.txt"), "\n".join(sorted(set(map(name, files)))) + "\n")


def filter_entry(layer: int, kernels: Floats) -> dict[str, str]:
    """A picture of a convolution's weights `(filters, channels, H, W)`, a pixel for each."""
    count, channels, height, width = kernels.shape
    caption = f"Layer {layer}: {count} filters of {height}×{width}"
    reach = np.abs(kernels).max(axis=(1, 2, 3), keepdims=True)
    levels = 127.5 + 127.5 * kernels / np.maximum(reach, 1e-12)
    if channels in (1, 3):
        columns = min(8, count)
        levels = np.pad(
            levels, ((0, -count % columns), (0, 0), (0, 0), (0, 0)), constant_values=255
        )
        grid = levels.transpose(0, 2, 3, 1).reshape(-1, columns, height, width, channels)
    else:
        grid = levels[:MOST_FILTERS, :MOST_CHANNELS].transpose(1, 0, 2, 3)[..., None]
        caption += f" on {channels} channels. A column is a filter, and a row a channel"
        if grid.shape[:2] != (channels, count):
            caption += f"; the first {grid.shape[1]} and {grid.shape[0]} are shown"
    grid = np.pad(grid, ((0, 0), (0, 0), (0, 1), (0, 1), (0, 0)), constant_values=255)
    mosaic = np.vstack([np.hstack(list(row)) for row in grid])[:-1, :-1].astype(np.uint8)
    picture = np.broadcast_to(mosaic, (*mosaic.shape[:2], 3)).copy()
    return {"caption": f"{caption}.", "png": model_card.encoded(picture)}


def _photos(shown: Sequence[Figure]) -> str:
    entries = ((model_card.encoded(image, ".jpg"), caption) for image, caption in shown)
    return model_card.figures(entries, kind="jpeg")


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [_rounded(entry) for entry in value]
    return float(f"{value:.6g}") if isinstance(value, float) else value
