"""Using all cores. The decoders, OpenCV and ONNX Runtime release Python's lock, so threads do."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Generic, TypeVar

import cv2

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(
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


class lazy(Generic[Result]):
    """As `cached_property`, whose lock in Python 3.11 lets only one instance work at a time."""

    def __init__(self, make: Callable[[Any], Result]) -> None:
        self.make, self.__doc__ = make, make.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Result:
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self.make.__name__, self.make(instance))
