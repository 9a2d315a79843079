"""Plot the curves of several runs together, and print their scores."""

from pathlib import Path

from facelab.training import command
from facelab.training.evaluation.compare import compare

if __name__ == "__main__":
    parser = command.plain_parser(__doc__)
    parser.add_argument("runs", type=Path, nargs="+", help="runs' folders, or their records")
    parser.add_argument("-o", "--output", type=Path, default="comparison.png", help="the plot")
    arguments = parser.parse_args()
    with command.one_line_errors():
        print(compare(arguments.runs, arguments.output))
