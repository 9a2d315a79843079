"""Showing that data is being prepared."""

import sys
from collections.abc import Callable, Sequence

from rich.console import Console
from rich.progress import track

from facelab.core.parallel import in_order


def prepared[Item, Result](
    what: str, job: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """`job` on each item, on all cores. A log gets one line, and a terminal a bar too."""
    console = Console(stderr=True)
    print(f"{what}: {len(items):,}", file=sys.stderr, flush=True)
    results = in_order(job, items)
    shown = console.is_terminal
    return list(track(results, "", len(items), console=console, transient=True, disable=not shown))
