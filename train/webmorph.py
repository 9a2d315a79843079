"""Train the model of WebMorph's 189 points, export it, and score it on other people."""

from pathlib import Path

from facelab.training import command
from facelab.training.recipes.webmorph import DEFAULTS, WebMorphRecipe

if __name__ == "__main__":
    parser = command.parser_for(__doc__, DEFAULTS)
    parser.add_argument("london", type=Path, help="the London set's folder")
    parser.add_argument("dsk", type=Path, metavar="3dsk", help="the 3DSK set's folder")
    parser.add_argument("w300", type=Path, metavar="300w", help="300-W's folder, for expressions")
    command.main(parser, lambda a, settings: WebMorphRecipe(a.london, a.dsk, a.w300, settings))
