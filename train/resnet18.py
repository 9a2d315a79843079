"""Train ResNet-18 to place landmarks, export it, and score it."""

from pathlib import Path

from facelab.training import command
from facelab.training.recipes import classic

if __name__ == "__main__":
    parser = command.parser_for(__doc__, classic.RESNET_DEFAULTS)
    add = parser.add_argument
    add("data", type=Path, help="300-W's folder, a folder of images with point files, or dlib XML")
    classic.add_options(parser, "course", for_imm=False)
    add("--first-stride", type=int, choices=[1, 2], default=2, help="1 is four times the work")
    command.main(parser, lambda a, settings: classic.resnet18(a.data, settings, a))
