"""How well each measure from predicted points agrees with the same from the data sets' own."""

import sys
from pathlib import Path

import numpy as np

import facelab
from facelab.core.notices import ignore

TEST_EVERY = 5  # As in the model's recipe.
PAIRS = [
    ("left_pupil", "right_pupil"),
    ("left_mouth_corner", "right_mouth_corner"),
    ("chin", "trichion"),
]

if __name__ == "__main__":
    folders = (Path(sys.argv[1], name) for name in ("london/neutral", "3dsk"))
    photos = [
        p for folder in folders for p in sorted(folder.glob("*.jpg"))[TEST_EVERY - 1 :: TEST_EVERY]
    ]
    labelled, predicted = (
        facelab.measure(
            photos,
            points,
            axis=("female", "male"),
            distances=PAIRS,
            population="london",
            tell=ignore,
        )
        for points in ("files", None)
    )
    print("| Measure | Labelled: mean ± SD | Mean difference | Its SD | Correlation |")
    print("|---|---|---|---|---|")
    for name in (name for name, value in labelled[0].items() if isinstance(value, float)):
        own, guessed = (np.array([row[name] for row in rows]) for rows in (labelled, predicted))
        # The two sets' photos differ in size and light, which would flatter a pooled correlation.
        within = min(
            np.corrcoef(a, b)[0, 1]
            for a, b in zip(np.split(own, 2), np.split(guessed, 2), strict=True)
        )
        differences = f"{(guessed - own).mean():+.2g} | {(guessed - own).std():.2g}"
        print(f"| `{name}` | {own.mean():.3g} ± {own.std():.2g} | {differences} | {within:.2f} |")
