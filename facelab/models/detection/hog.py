"""Histograms of oriented gradients (Dalal and Triggs, 2005), for training and for detection.

As in Felzenszwalb et al. (2010), a cell keeps both signed and unsigned orientations.
"""

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image

WINDOW = 36
SIGNED_BINS = 18
UNSIGNED_BINS = SIGNED_BINS // 2
CHANNELS = SIGNED_BINS + UNSIGNED_BINS
NOISE_FLOOR = 2.0  # A gradient, in grey levels. It keeps a flat wall's grain from counting.
REACH = 2  # Cells. Pixels further from a cell than this don't change it.
GLYPH = 21


def features(grey: Image, cell: int) -> Floats:
    """A picture's cells `(rows, columns, CHANNELS)`. Pixels beyond the last whole cell are unused.

    Each gradient is shared between its two nearest orientations. A cell's histogram is divided
    by the mean gradient of the 3×3 cells around it, and its square root is taken.
    """
    rows, columns = grey.shape[0] // cell, grey.shape[1] // cell
    grey = grey[: rows * cell, : columns * cell]
    across, down = (cv2.Sobel(grey, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
    strength, angle = cv2.cartToPolar(across, down)
    angle *= np.float32(SIGNED_BINS / (2 * np.pi))
    lower = np.minimum(np.floor(angle), SIGNED_BINS - 1)
    share = strength * (angle - lower)
    slots = lower.astype(np.intp)
    slots += np.arange(columns * cell) // cell * SIGNED_BINS
    slots += np.arange(rows * cell)[:, None] // cell * (columns * SIGNED_BINS)
    # As complex numbers, the shares of both orientations are summed in one pass.
    sums = np.zeros(rows * columns * SIGNED_BINS, np.complex64)
    np.add.at(sums, slots.ravel(), cv2.merge([strength - share, share]).view(np.complex64).ravel())
    cells = sums.view(np.float32).reshape(-1, 2 * SIGNED_BINS) @ _TO_CHANNELS

    mean = cv2.resize(strength, (columns, rows), interpolation=cv2.INTER_AREA)
    cells *= (1 / cell**2 / (cv2.blur(mean, (3, 3)) + NOISE_FLOOR)).reshape(-1, 1)
    return np.sqrt(np.abs(cells, out=cells), out=cells).reshape(rows, columns, CHANNELS)


def window_features(windows: Image, cell: int) -> Floats:
    """The features `(N, D)` of grey windows `(N, 36, 36)`, each surrounded by its reflection."""
    margin, inner = REACH * cell, slice(REACH, -REACH)
    padded = np.pad(windows, ((0, 0), (margin, margin), (margin, margin)), "symmetric")
    cells = features(padded.reshape(-1, padded.shape[2]), cell)
    return cells.reshape(len(windows), -1, *cells.shape[1:])[:, inner, inner].reshape(
        len(windows), -1
    )


def glyphs(template: Floats) -> Image:
    """Draw a template `(cells, cells, CHANNELS)`: a stroke along each edge that it looks for."""
    folded = np.maximum(template, 0).reshape(*template.shape[:2], 3, UNSIGNED_BINS).sum(axis=2)
    strokes = np.zeros((UNSIGNED_BINS, GLYPH, GLYPH), np.uint8)
    for number, stroke in enumerate(strokes):
        gradient = np.pi * number / UNSIGNED_BINS
        half = GLYPH // 2 * np.array([-np.sin(gradient), np.cos(gradient)])
        ends = np.round(16 * (GLYPH // 2 + np.array([half, -half]))).astype(np.int32)
        cv2.polylines(stroke, [ends], False, (255,), 1, cv2.LINE_AA, 4)
    brightness = (folded / max(np.quantile(folded, 0.99), 1e-9)).clip(0, 1) ** 2
    tiles = (brightness[..., None, None] * strokes).max(axis=2)
    return cv2.cvtColor(np.block([list(row) for row in tiles]).astype(np.uint8), cv2.COLOR_GRAY2RGB)


def _to_channels() -> Floats:
    """From each orientation's own and passed-on shares to the signed and unsigned histograms."""
    own = np.eye(SIGNED_BINS, dtype=np.float32)
    signed = np.stack([own, np.roll(own, 1, axis=1)], axis=1).reshape(-1, SIGNED_BINS)
    return np.hstack([signed, signed[:, :UNSIGNED_BINS] + signed[:, UNSIGNED_BINS:]])


_TO_CHANNELS = _to_channels()
