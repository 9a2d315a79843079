"""Train the network that proposes faces, and score it with its checker on WIDER and CMU+MIT."""

from facelab.training import command
from facelab.training.recipes.detector import DEFAULTS, DetectorRecipe
from facelab.training.recipes.scenes import Folders

if __name__ == "__main__":
    parser = command.parser_for(__doc__, DEFAULTS)
    Folders.add_to(parser)
    command.main(parser, lambda given, settings: DetectorRecipe(Folders.given(given), settings))
