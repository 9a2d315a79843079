"""Train the "fast" landmark model on 300-W or on your own points, export it, and score it."""

from pathlib import Path

from facelab.training import command
from facelab.training.recipes.landmarks import DEFAULTS, LandmarkRecipe

if __name__ == "__main__":
    parser = command.parser_for(__doc__, DEFAULTS)
    add = parser.add_argument
    add("data", type=Path, help="300-W's folder, a folder of images with point files, or dlib XML")
    command.main(parser, lambda arguments, settings: LandmarkRecipe(arguments.data, settings))
