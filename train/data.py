"""List the data sets with their sources and terms, download them, or check a folder of them."""

import sys
from pathlib import Path

from facelab.core.errors import FacelabError
from facelab.training import command
from facelab.training.data.downloads import fetch
from facelab.training.data.sources import SOURCES, check, describe


def attend_to(name: str, folder: Path, download: bool) -> bool:
    source = SOURCES[name]
    try:
        for file in source.downloads if download else ():
            fetch(file, folder)
        print(f"{name}: {check(name, folder)}")
    except FacelabError as error:
        print(f"{name}: not ready: {error}")
        if source.by_hand:
            print(f"  Fetch it by hand from {source.page}\n  {source.by_hand}")
        return False
    return True


if __name__ == "__main__":
    parser = command.plain_parser(__doc__)
    parser.add_argument("action", choices=["list", "download", "check"], help="what to do")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(SOURCES)}; by default all")
    parser.add_argument("--data", type=Path, default="data", help="holds a folder for each set")
    given = parser.parse_intermixed_args()
    if unknown := [name for name in given.names if name not in SOURCES]:
        parser.error(f"there is no data set {unknown[0]!r}; choose from {', '.join(SOURCES)}")
    names = given.names or list(SOURCES)
    with command.one_line_errors():
        if given.action == "list":
            print("\n\n".join(map(describe, names)))
        else:
            ready = [attend_to(n, given.data / n, given.action == "download") for n in names]
            sys.exit(not all(ready))
