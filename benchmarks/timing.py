"""Timing a job."""

import statistics
import time
from collections.abc import Callable


def report(label: str, job: Callable[[], object], repeats: int) -> float:
    """Print and return the median time, after one run to warm up."""
    job()
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        job()
        seconds.append(time.perf_counter() - started)
    median = statistics.median(seconds)
    print(f"{label:58}{1000 * median:9.1f} ms")
    return median
