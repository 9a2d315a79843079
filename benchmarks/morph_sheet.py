"""Draw 30 midway faces of the ten portraits, classic beside layered, to look at."""

import argparse
from itertools import combinations
from pathlib import Path

import facelab
from facelab.viz.drawing import tiled

PAIRS = 30


def portrait_pairs(data: Path) -> list[tuple[Path, Path]]:
    """They have long hair, a headscarf, glasses, beards, open mouths and turned heads."""
    photos = sorted(data.glob("photos/portrait_*.jpg"))
    pairs = combinations(range(len(photos)), 2)
    nearest = sorted(
        pairs, key=lambda pair: min(pair[1] - pair[0], len(photos) - pair[1] + pair[0])
    )
    return [(photos[first], photos[second]) for first, second in nearest[:PAIRS]]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path, help="the sheet, as .png or .jpg")
    parser.add_argument("--side", type=int, default=512, help="of each face, in pixels")
    arguments = parser.parse_args()
    size = (arguments.side, arguments.side)
    faces = [
        facelab.midway(pair, size=size, style=style)
        for pair in portrait_pairs(arguments.data)
        for style in ("classic", "layered")
    ]
    facelab.write_image(arguments.output, tiled(faces, 6))
