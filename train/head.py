"""Train the head-outline model on the London set, export it, and score it on other people."""

from pathlib import Path

from facelab.training import command
from facelab.training.recipes.head import DEFAULTS, HeadRecipe

if __name__ == "__main__":
    parser = command.parser_for(__doc__, DEFAULTS)
    parser.add_argument("london", type=Path, help="the London set's folder")
    parser.add_argument("sliding_window", type=Path, help="its faceless scenes are backgrounds")
    command.main(parser, lambda a, settings: HeadRecipe(a.london, a.sliding_window, settings))
