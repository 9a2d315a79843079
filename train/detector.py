"""Train the network that proposes faces, and score it with its checker on WIDER and CMU+MIT."""

from pathlib import Path

from facelab.training import command
from facelab.training.recipes.detector import DEFAULTS, DetectorRecipe
from facelab.training.recipes.scenes import Folders

if __name__ == "__main__":
    parser = command.parser_for(__doc__, DEFAULTS)
    Folders.add_to(parser)
    mixing = "start from the mean of --start-from and these other stages of its training"
    parser.add_argument("--mix-with", type=Path, nargs="+", default=[], metavar="ONNX", help=mixing)
    if (given := parser.parse_args()).mix_with and not given.start:
        parser.error("--mix-with needs --start-from")
    command.main(
        parser, lambda _, settings: DetectorRecipe(Folders.given(given), settings, given.mix_with)
    )
