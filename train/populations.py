"""Build the shipped populations, and fit the head turns that a caricature leaves alone."""

from pathlib import Path

from facelab.training import command, populations

if __name__ == "__main__":
    parser = command.plain_parser(__doc__)
    parser.add_argument("london", type=Path, help="the London set's folder")
    parser.add_argument("imm", type=Path, help="the IMM folder")
    parser.add_argument("faces_300w", type=Path, help="the 300-W folder")
    parser.add_argument("--out", type=Path, default="runs", help="folder for the three files")
    arguments = parser.parse_args()
    with command.one_line_errors():
        populations.build_london(arguments.london, arguments.out)
        populations.build_imm(arguments.imm, arguments.out)
        populations.fit_head_turns(arguments.faces_300w, arguments.out, command.as_typed())
