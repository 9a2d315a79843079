"""Rerun the usual sliding-window experiments into a table and precision-recall plots."""

from pathlib import Path

from facelab.training import command
from facelab.training.hog.data import HogData
from facelab.training.hog.experiments import run_experiments

if __name__ == "__main__":
    parser = command.plain_parser(__doc__)
    add = parser.add_argument
    add("sliding_window", type=Path, help="the folder of faces, faceless scenes and test scenes")
    add("wider", type=Path, nargs="?", help="the WIDER FACE folder, for more mining and validation")
    add("--out", type=Path, default="runs", help="folder for hog-experiments.md and .png")
    add("--seed", type=command.natural, default=0, help="seeds the sampling and the network")
    arguments = parser.parse_args()
    with command.one_line_errors():
        data = HogData(arguments.sliding_window, arguments.wider, arguments.out)
        print(run_experiments(data, arguments.out, arguments.seed))
