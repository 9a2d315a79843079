"""Train the network that checks the CNN detector's candidates, and score the two together."""

from facelab.training import command
from facelab.training.recipes.checker import DEFAULTS, CheckerRecipe
from facelab.training.recipes.detector import add_folders

if __name__ == "__main__":
    parser = command.parser_for(__doc__, DEFAULTS)
    add_folders(parser)
    command.main(
        parser, lambda a, settings: CheckerRecipe(a.wider, a.sliding_window, settings, a.pets)
    )
