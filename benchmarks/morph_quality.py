"""Ghosts, teeth and detail in midway faces, for both styles. Ghosts are judged by MediaPipe."""

import argparse
import subprocess
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from morph_sheet import portrait_pairs
from skimage.color import rgb2lab

import facelab
from facelab import Portrait
from facelab.core.arrays import Floats
from facelab.ops.lips import Opening
from facelab.ops.masking import region_mask
from facelab.ops.texture import face_detail

SIZE = (768, 768)
# For the peers' own environment. It writes each picture's mask in its place.
SELFIE_SEGMENTER = """
import sys, pathlib, cv2, mediapipe
segmenter = mediapipe.solutions.selfie_segmentation.SelfieSegmentation(model_selection=0)
for path in map(str, pathlib.Path(sys.argv[1]).iterdir()):
    mask = segmenter.process(cv2.imread(path)[..., ::-1].copy()).segmentation_mask
    cv2.imwrite(path, (mask > 0.5).astype("uint8") * 255)
"""


def teeth(portrait: Portrait) -> Floats:
    """The mean CIELAB of the brighter half of the mouth's inside."""
    inside = region_mask(portrait.points, portrait.template, "inner_mouth", portrait.size) > 0.9
    colours = rgb2lab(portrait.image[inside])
    return colours[colours[:, 0] >= np.median(colours[:, 0])].mean(axis=0)


def measure(pairs: list[tuple[Path, Path]], style: str, peers_python: str) -> None:
    portraits = {photo: Portrait.open(photo) for pair in pairs for photo in pair}
    details, tooth_misses = [], []
    with tempfile.TemporaryDirectory() as folder:
        for number, pair in enumerate(pairs):
            morph = facelab.Morph([portraits[photo] for photo in pair], SIZE, style=style)
            *ends, midway = (morph.midway(amount, amount) for amount in (0, 1, 0.5))
            first, last, between = (
                face_detail(p.image, p.points, p.template) for p in (*ends, midway)
            )
            details.append(2 * between / (first + last))
            shut, opened = sorted(ends, key=lambda end: Opening.of(end.points, end.template).gap)
            if [Opening.of(end.points, end.template).openness for end in (shut, opened)] == [0, 1]:
                tooth_misses.append(np.linalg.norm(teeth(midway) - teeth(opened)))
            for colour in (0, 1):
                facelab.write_image(f"{folder}/{number}-{colour}.bmp", morph.midway(0.5, colour))
        subprocess.run(
            [peers_python, "-Ic", SELFIE_SEGMENTER, folder], check=True, capture_output=True
        )
        names = product(range(len(pairs)), (0, 1))
        masks = np.array(
            [facelab.read_image(f"{folder}/{n}-{c}.bmp")[..., 0] > 0 for n, c in names]
        )
    ghosts = (masks[::2] ^ masks[1::2]).sum(axis=(1, 2)) / (masks[::2] | masks[1::2]).sum(
        axis=(1, 2)
    )
    print(
        f"{style}: ghost {np.median(ghosts):.1%}, teeth {np.median(tooth_misses):.1f} in {len(tooth_misses)} pairs, "
        f"detail {np.median(details):.2f} ({min(details):.2f} to {max(details):.2f})"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--python", default=".peers/bin/python", help="with MediaPipe, as peers.py makes"
    )
    arguments = parser.parse_args()
    for style in ("layered", "classic"):
        measure(portrait_pairs(arguments.data), style, arguments.python)
