"""Train the segmentation model, export it, and score it on CelebAMask-HQ's test heads."""

from pathlib import Path

from facelab.training import command
from facelab.training.recipes.segmentation import DEFAULTS, SegmentationRecipe

if __name__ == "__main__":
    parser = command.parser_for(__doc__, DEFAULTS)
    parser.add_argument("celebamask", type=Path, help="CelebAMask-HQ's folder")
    parser.add_argument("wider", type=Path, help="WIDER FACE's folder, for wide shots")
    parser.add_argument("london", type=Path, help="the London set's folder, for studio shots")
    parser.add_argument("sliding_window", type=Path, help="its faceless scenes are backgrounds")
    command.main(
        parser,
        lambda a, settings: SegmentationRecipe(
            a.celebamask, a.wider, a.london, a.sliding_window, settings
        ),
    )
