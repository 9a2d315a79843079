"""Train "fast" or "accurate" on 300-W or on your own points, export it, and score it."""

from pathlib import Path

from facelab.training import command
from facelab.training.recipes.landmarks import DEFAULTS, LandmarkRecipe

if __name__ == "__main__":
    parser = command.parser_for(__doc__, DEFAULTS)
    add = parser.add_argument
    add("data", type=Path, help="300-W's folder, a folder of images with point files, or dlib XML")
    add("--model", choices=["fast", "accurate"], default="fast", help="which network")
    add("--wider", type=Path, help='also learn from WIDER\'s faces, as "accurate" labels them')
    command.main(parser, lambda a, settings: LandmarkRecipe(a.data, settings, a.model, a.wider))
