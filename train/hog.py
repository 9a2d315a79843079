"""Train the sliding-window detectors, "hog-svm" and then "hog-mlp", and score them."""

import argparse
from dataclasses import fields
from pathlib import Path

from facelab.models.detection import MODELS
from facelab.training import command
from facelab.training.hog.data import HogData
from facelab.training.hog.recipe import HogRun, HogSettings

if __name__ == "__main__":
    parser = command.plain_parser(__doc__)
    add, switch = parser.add_argument, argparse.BooleanOptionalAction
    add("sliding_window", type=Path, help="the folder of faces, faceless scenes and test scenes")
    add("wider", type=Path, nargs="?", help="the WIDER FACE folder, for more mining and validation")
    add("--out", type=Path, default="runs", help="folder for the checkpoints, records and reports")
    add("--cell", type=int, choices=[3, 4, 6], help="a HOG cell's side in pixels")
    add("--mirrors", action=switch, help="add each face's mirror image")
    add("--noise", action=switch, help="add noisy copies of the faces")
    add("--median", action=switch, help="add median-filtered copies of the faces")
    add("--jitter", action=switch, help="add shifted, scaled, tilted and blurred copies")
    add("--negatives", type=command.count, help="random windows from the faceless scenes")
    add("--mining-rounds", type=command.natural, help="the SVM's; the network has up to 2 more")
    add("--epochs", type=command.count, help="the network's, in each round")
    add("--svm-threshold", type=float, help="test at this least raw output, such as -0.2")
    add("--seed", type=command.natural, help="seeds the sampling and the network")
    parser.set_defaults(**vars(HogSettings()))
    arguments = parser.parse_args()
    if (taken := arguments.out / MODELS["hog-mlp"]).exists():
        parser.error(f"{taken}: a run is there; choose another --out")

    settings = HogSettings(**{f.name: getattr(arguments, f.name) for f in fields(HogSettings)})
    with command.one_line_errors():
        run = HogRun(HogData(arguments.sliding_window, arguments.wider, arguments.out), settings)
        svm = run.train_svm()
        command.print_scores(run.export(svm, arguments.out, command.as_typed()), "hog-svm ")
        network = run.train_network(svm)
        command.print_scores(run.export(network, arguments.out, command.as_typed()), "hog-mlp ")
