"""Train the classic 58-point network on IMM, export it, and score it on the test people."""

from pathlib import Path

from facelab.training import command
from facelab.training.recipes import classic

if __name__ == "__main__":
    parser = command.parser_for(__doc__, classic.IMM_DEFAULTS)
    parser.add_argument("imm", type=Path, help="the IMM folder")
    classic.add_options(parser, "course", for_imm=True)
    command.main(parser, lambda a, settings: classic.imm58(a.imm, settings, a))
