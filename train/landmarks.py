"""Train "fast" or "accurate" on 300-W or on your own points, export it, and score it."""

from argparse import Namespace
from pathlib import Path

from facelab.core.errors import InputError
from facelab.training import command
from facelab.training.data.labelled_faces import is_300w
from facelab.training.networks.backbones import BACKBONES
from facelab.training.recipe import Recipe, Settings
from facelab.training.recipes import own
from facelab.training.recipes.landmarks import DEFAULTS, LandmarkRecipe, MoreFaces
from facelab.training.recipes.transfer import FINE_TUNING


def recipe(given: Namespace, settings: Settings) -> Recipe:
    more = MoreFaces(given.aflw, given.wider, given.celebamask)
    if is_300w(given.data):
        return LandmarkRecipe(given.data, settings, given.model, more)
    if more != MoreFaces():
        raise InputError("--aflw, --wider and --celebamask add faces with 300-W's 68 points only")
    return own.recipe(given.data, settings, given.model)


if __name__ == "__main__":
    parser = command.parser_for(__doc__, DEFAULTS)
    add = parser.add_argument
    add("data", type=Path, help="300-W's folder, a folder of images with point files, or dlib XML")
    add("--model", choices=list(BACKBONES), default="fast", help="which network")
    add("--aflw", type=Path, help="also learn profiles, and which points are visible, from AFLW")
    add("--wider", type=Path, help='also learn from WIDER\'s faces, as "accurate" labels them')
    add("--celebamask", type=Path, help="and likewise from CelebAMask-HQ's")
    given = parser.parse_args()
    with command.one_line_errors():
        if given.pretrained and not (is_300w(given.data) or own.is_run_of_0_1(given.out)):
            parser.set_defaults(**FINE_TUNING)
    command.main(parser, recipe)
