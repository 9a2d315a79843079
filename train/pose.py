"""Fit the head pose to AFLW2000-3D, and score it on other photos."""

from pathlib import Path

from facelab.training import command, pose

if __name__ == "__main__":
    parser = command.plain_parser(__doc__)
    parser.add_argument("aflw", type=Path, help="the AFLW folder")
    parser.add_argument("--out", type=Path, default="runs", help="folder for head-pose.json")
    arguments = parser.parse_args()
    with command.one_line_errors():
        command.print_scores(pose.train(arguments.aflw, arguments.out, command.as_typed()))
