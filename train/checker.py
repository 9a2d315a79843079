"""Train the network that checks the CNN detector's proposals, and score the two together."""

from facelab.training import command
from facelab.training.recipes.checker import DEFAULTS, CheckerRecipe
from facelab.training.recipes.scenes import Folders

if __name__ == "__main__":
    parser = command.parser_for(__doc__, DEFAULTS)
    Folders.add_to(parser)
    command.main(parser, lambda given, settings: CheckerRecipe(Folders.given(given), settings))
