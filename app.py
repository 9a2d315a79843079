"""The facelab app. Run `python app.py` and open the address that it prints; `--help` has more."""

import sys

from facelab import cli, ui

demo = ui.build_app()

if __name__ == "__main__":
    cli.main(["serve", *sys.argv[1:]])
