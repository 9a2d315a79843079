"""Train the CNN face detector or its proposal network, and score it on WIDER test and CMU+MIT."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from facelab.training import command
from facelab.training.recipe import Recipe, Settings
from facelab.training.recipes.detector import DEFAULTS, DetectorRecipe, ProposalRecipe


def recipe(given: Namespace, settings: Settings) -> Recipe:
    if given.proposals:
        return ProposalRecipe(
            given.wider, given.sliding_window, replace(settings, pretrained=False)
        )
    return DetectorRecipe(given.wider, given.sliding_window, settings, given.pets)


if __name__ == "__main__":
    parser = command.parser_for(__doc__, DEFAULTS)
    parser.add_argument("wider", type=Path, help="the WIDER FACE folder")
    parser.add_argument("sliding_window", type=Path, help="the folder of faceless and test scenes")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--pets", type=Path, help="a folder of cats and dogs, to learn to ignore")
    kind.add_argument("--proposals", action="store_true", help="train the light network instead")
    command.main(parser, recipe)
