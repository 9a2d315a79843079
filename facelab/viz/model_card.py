"""How a model was trained, as HTML made from its record alone."""

import base64
from collections.abc import Iterable
from html import escape

import cv2

from facelab.core.arrays import Image
from facelab.models.checkpoint import Record, score_title

STYLE = """
.card figure { margin: 0; }
.card img { max-width: 100%; margin: 0; border-radius: 4px; }
.card .figures { display: flex; flex-wrap: wrap; gap: 12px; }
.card figcaption { font-size: 0.85em; width: 0; min-width: 100%; overflow-wrap: anywhere; }
.card .filters img { width: 420px; image-rendering: pixelated; }
.card table { border-collapse: collapse; }
.card td, .card th { padding: 3px 14px; text-align: left; border-bottom: 1px solid #8884; }
.card code { overflow-wrap: anywhere; }
"""


def describe(record: Record) -> str:
    from facelab.viz import plots  # matplotlib is slow to import, and the app starts without it.

    parts = [_summary(record), "<h3>Scores</h3>", _scores(record["scores"]), "<h3>Curves</h3>"]
    parts.append(figures([(encoded(plots.training_curves({"": record})), "")]))
    if curves := record.get("precision_recall"):
        chart = plots.precision_recall({t: {record["name"]: c} for t, c in curves.items()})
        parts.append(figures([(encoded(chart), "")]))
    if filters := record.get("filters"):
        parts += [
            "<h3>Filters</h3>",
            figures(((f["png"], f["caption"]) for f in filters), "filters"),
        ]
    if augmentation := record.get("augmentation"):
        settings = (f"{name.replace('_', ' ')} {value}" for name, value in augmentation.items())
        parts.append(f"<h3>Augmentation</h3><p>{escape(', '.join(settings))}</p>")
    if layers := record.get("layers"):
        rows = "".join(f"<li>{escape(layer)}</li>" for layer in layers)
        parts.append(f"<details><summary>Layers</summary><ol>{rows}</ol></details>")
    return "".join(parts)


def encoded(image: Image, suffix: str = ".png") -> str:
    orders = {3: cv2.COLOR_RGB2BGR, 4: cv2.COLOR_RGBA2BGRA, 1: None}
    order = orders[image.shape[2]]
    data = cv2.imencode(suffix, image if order is None else cv2.cvtColor(image, order))[1]
    return base64.b64encode(data.data).decode()


def figures(entries: Iterable[tuple[str, str]], style: str = "", kind: str = "png") -> str:
    """A row of encoded pictures, each with its caption."""
    shown = "".join(
        f'<figure><img alt="{escape(caption)}" src="data:image/{kind};base64,{escape(data)}">'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
        for data, caption in entries
    )
    return f'<div class="figures {style}">{shown}</div>'


def _summary(record: Record) -> str:
    data, trained = record["data"], record["trained"]
    budget = f"{trained['epochs']:,.0f} epochs in " if "epochs" in trained else ""
    text = f"Trained for {budget}{trained['minutes']:.1f} minutes on {data['training_items']:,} "
    text += f"items, with {data['validation_items']:,} more for validation."
    if reference := record.get("reference_recipe"):
        text += (
            f" The reference recipe is {reference['epochs']} epochs in batches of "
            f"{reference['batch_size']}, at a constant rate of {reference['rate']}."
        )
    if warning := record.get("warning"):
        text = f"Warning: {warning}. {text}"
    credit = " ".join(f"{line}." for line in data["credit"])
    return (
        f"<p>{escape(text)}</p><p><code>{escape(record['command'])}</code></p>"
        f"<p>{escape(credit)}</p><p>Terms of use: {escape(record['terms'])}</p>"
    )


def _scores(scores: dict[str, float]) -> str:
    baselines = {name: value for name, value in scores.items() if name.endswith("_baseline")}
    rows = ["<th>Measure</th><th>Model</th>" + "<th>Always the mean shape</th>" * bool(baselines)]
    for name, value in scores.items():
        if name not in baselines:
            cells = [escape(score_title(name)), f"{value:.3g}"]
            if baselines:
                baseline = baselines.get(f"{name}_baseline")
                cells.append("" if baseline is None else f"{baseline:.3g}")
            rows.append("".join(f"<td>{cell}</td>" for cell in cells))
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
