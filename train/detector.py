"""Train the CNN face detector, export it, and score it on WIDER test and CMU+MIT."""

from pathlib import Path

from facelab.training import command
from facelab.training.recipes.detector import DEFAULTS, DetectorRecipe

if __name__ == "__main__":
    parser = command.parser_for(__doc__, DEFAULTS)
    parser.add_argument("wider", type=Path, help="the WIDER FACE folder")
    parser.add_argument("sliding_window", type=Path, help="the folder of faceless and test scenes")
    parser.add_argument("--pets", type=Path, help="a folder of cats and dogs, to learn to ignore")
    command.main(
        parser, lambda a, settings: DetectorRecipe(a.wider, a.sliding_window, settings, a.pets)
    )
