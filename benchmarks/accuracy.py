"""Score the checkpoints on the test sets. Needs the data, but not torch."""

import argparse
from pathlib import Path

from facelab import checkpoint
from facelab.detection import cnn
from facelab.keypoints import heatmap
from facelab.training import datasets, scoring


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with wider, sliding_window and 300w")
    data = parser.parse_args().data
    detector, network = checkpoint.named(cnn.CHECKPOINT), checkpoint.named(heatmap.CHECKPOINT)

    print(
        f"WIDER test AP  {scoring.wider_ap(detector, datasets.wider(data / 'wider', 'test')):.3f}"
    )
    scenes = datasets.cmu_mit(data / "sliding_window")
    print(f"CMU+MIT AP  {scoring.cmu_mit_ap(detector, scenes):.3f}")
    for subset in ("common", "challenging"):
        faces = datasets.faces_300w(data / "300w", subset)
        scores = scoring.photo_to_points(detector, network, faces)
        print(f"300-W {subset}  NME {scores['nme']:.2f}, {scores['missed_percent']:.1f}% missed")


if __name__ == "__main__":
    main()
