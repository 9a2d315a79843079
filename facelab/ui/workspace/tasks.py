"""Long jobs. Each runs in a thread, takes turns with its kind, and stops once it isn't wanted."""

import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, wait
from pathlib import Path
from typing import Any

from facelab.core.errors import FacelabError, InputError
from facelab.ui.workspace.tray import new_id

MOST_TASKS = 64
ABANDONED_SECONDS = 120  # Longer than most network cuts.
QUICK = "quick"  # The kind of the jobs that take about a second, of which several run at once.
QUICK_AT_ONCE = 4

_queues: dict[str, list["Task"]] = defaultdict(list)
_turns = threading.Condition()


class PendingError(Exception):
    """The result isn't there yet. The message says how far it is."""


class Task:
    def __init__(self, key: Hashable, kind: str, parent: Path, make: Callable[["Task"], Any]):
        self.key, self.kind, self.folder = key, kind, parent / new_id()
        self.status, self.byte_count = "Working…", 0
        self.future: Future[Any] = Future()
        self._asked_at, self._cancelled = time.monotonic(), False
        with _turns:
            if sum(map(len, _queues.values())) >= MOST_TASKS:
                raise InputError("the server is busy; try again in a minute")
            _queues[kind].append(self)
        threading.Thread(target=self._run, args=[make], daemon=True).start()

    @property
    def is_void(self) -> bool:
        """Whether it ended for a reason that another try may not meet."""
        error = self.future.exception() if self.future.done() else None
        return error is not None and not isinstance(error, FacelabError)

    def result(self, seconds: float) -> Any:
        self._asked_at = time.monotonic()
        wait([self.future], seconds)
        if not self.future.done() or isinstance(self.future.exception(), CancelledError):
            raise PendingError(self.status)
        return self.future.result()

    def progress(self, items: Iterable[Any], label: str, total: int) -> Iterator[Any]:
        for number, item in enumerate(items, 1):
            self.report(f"{label}: {number:,} of {total:,}…")
            yield item

    def report(self, status: str) -> None:
        """This is also where the job stops."""
        if self._cancelled or time.monotonic() - self._asked_at > ABANDONED_SECONDS:
            raise CancelledError
        self.status = status

    def cancel(self) -> None:
        self._cancelled = True
        self.future.add_done_callback(lambda _: shutil.rmtree(self.folder, ignore_errors=True))
        with _turns:
            _turns.notify_all()

    def _run(self, make: Callable[["Task"], Any]) -> None:
        try:
            self._wait_for_turn()
            self.folder.mkdir()
            value = make(self)
            self.byte_count = sum(path.stat().st_size for path in self.folder.rglob("*"))
            self.future.set_result(value)
        except Exception as error:  # Whoever asks for the result gets it.
            shutil.rmtree(self.folder, ignore_errors=True)
            self.future.set_exception(CancelledError() if self._cancelled else error)
        finally:
            with _turns:
                _queues[self.kind].remove(self)
                _turns.notify_all()

    def _wait_for_turn(self) -> None:
        queue, at_once = _queues[self.kind], QUICK_AT_ONCE if self.kind == QUICK else 1
        with _turns:
            while (place := queue.index(self)) >= at_once:
                ahead = sum(not task._cancelled for task in queue[:place])
                jobs = "1 other job" if ahead == 1 else f"{ahead} other jobs"
                self.report(f"Waiting for {jobs} on this server…" if ahead else "Working…")
                _turns.wait(1)
        self.report("Working…")


class Tasks:
    """A workspace's latest task for each purpose. A task with another key takes its place."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._tasks: dict[str, Task] = {}

    @property
    def byte_count(self) -> int:
        return sum(task.byte_count for task in list(self._tasks.values()))

    def find(self, purpose: str, key: Hashable) -> Task | None:
        task = self._tasks.get(purpose)
        return task if task and task.key == key and not task.is_void else None

    def ensure(self, purpose: str, key: Hashable, kind: str, make: Callable[[Task], Any]) -> Task:
        with self._lock:
            if (task := self.find(purpose, key)) is None:
                if outdated := self._tasks.pop(purpose, None):
                    outdated.cancel()
                task = self._tasks[purpose] = Task(key, kind, self._folder, make)
            return task

    def file(self, folder: str, name: str) -> Path | None:
        """A task's result, from the parts of its address."""
        for task in list(self._tasks.values()):
            if task.folder.name == folder and ".." not in Path(name).parts:
                path = task.folder / name
                return path if path.is_relative_to(task.folder) and path.is_file() else None
        return None

    def drop(self, unwanted: Callable[[Task], bool]) -> None:
        with self._lock:
            for purpose in [purpose for purpose, task in self._tasks.items() if unwanted(task)]:
                self._tasks.pop(purpose).cancel()
