"""Run every stage of a shipped model, or of all. Run it again to carry on after a stop.

Further options, such as --bfloat16 or --workers 8, go to each stage that uses the training loop.
"""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from facelab.training import command
from facelab.training.data.sources import check
from facelab.training.stages import STAGES

if __name__ == "__main__":
    parser = command.plain_parser(__doc__)
    parser.allow_abbrev = False  # Other options are the stages'.
    parser.add_argument("model", choices=[*STAGES, "all"], help="what to train")
    parser.add_argument("--data", type=Path, default="data", help="holds a folder for each set")
    parser.add_argument("--out", type=Path, default="runs", help="folder for the results")
    parser.add_argument("--dry-run", action="store_true", help="only print the commands")
    given, more = parser.parse_known_args()
    stages = [s for name, own in STAGES.items() if given.model in (name, "all") for s in own]
    with command.one_line_errors("stopped; the same command carries on from here"):
        if not given.dry_run:  # Now, and not hours later.
            for name in dict.fromkeys(name for stage in stages for name in stage.data_sets):
                print(f"{name}: {check(name, given.data / name)}", flush=True)
            given.out.mkdir(parents=True, exist_ok=True)
        for stage in stages:
            if (result := given.out / stage.result).exists():
                print(f"# {result} is there already")
                continue
            script = os.path.relpath(Path(__file__).with_name(f"{stage.script}.py"))
            words = [script, *stage.words(given.data, given.out), *more * stage.resumes]
            words += ["--resume"] * result.with_suffix(".state").exists()
            print(shlex.join(["python", *words]), flush=True)
            retrained = os.environ | {"FACELAB_CHECKPOINTS": str(given.out)}
            if not given.dry_run and (
                status := subprocess.call([sys.executable, *words], env=retrained)
            ):
                sys.exit(status)
