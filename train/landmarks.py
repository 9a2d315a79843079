"""Train the "fast" 68-point model, export it, and score it on the 300-W test sets."""

from pathlib import Path

from facelab.training import command
from facelab.training.recipes.landmarks import DEFAULTS, LandmarkRecipe

if __name__ == "__main__":
    parser = command.parser_for(__doc__, DEFAULTS)
    parser.add_argument("data", type=Path, help="the 300-W folder")
    command.main(parser, lambda arguments, settings: LandmarkRecipe(arguments.data, settings))
