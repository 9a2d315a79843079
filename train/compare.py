"""Plot the curves of several runs together, and print their scores."""

import argparse
import sys
from pathlib import Path

from facelab.errors import FacelabError
from facelab.training.compare import compare

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+", help="runs' folders, or their records")
    parser.add_argument("-o", "--output", type=Path, default="comparison.png", help="the plot")
    arguments = parser.parse_args()
    try:
        print(compare(arguments.runs, arguments.output))
    except FacelabError as error:
        sys.exit(f"error: {error}")
