"""Train the CNN face detector, export it, and score it on WIDER test and CMU+MIT."""

from facelab.training import command
from facelab.training.recipes.detector import DEFAULTS, DetectorRecipe, add_folders

if __name__ == "__main__":
    parser = command.parser_for(__doc__, DEFAULTS)
    add_folders(parser)
    parser.add_argument(
        "--slim", action="store_true", help="a quick network, whose faces the checker confirms"
    )
    command.main(
        parser,
        lambda a, settings: DetectorRecipe(a.wider, a.sliding_window, settings, a.pets, a.slim),
    )
