"""Using all cores. The decoders, OpenCV and ONNX Runtime release Python's lock, so threads do."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import cv2


def in_order[Item, Result](
    job: Callable[[Item], Result], items: Iterable[Item], most_workers: int | None = None
) -> Iterator[Result]:
    """As `map`. Few items are under way at once, so memory doesn't grow with their number."""
    workers = min(cv2.getNumThreads(), most_workers or cv2.getNumThreads())
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for item in items:
            pending.append(pool.submit(job, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
