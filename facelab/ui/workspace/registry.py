"""The workspaces of all visitors: who may open one, how much they hold, and when they expire."""

import hashlib
import secrets
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from facelab.core import limits
from facelab.core.errors import InputError
from facelab.ui.bounds import HOSTED
from facelab.ui.workspace.originals import forget_pixels
from facelab.ui.workspace.tasks import Tasks
from facelab.ui.workspace.tray import Tray, new_id

KEPT_SECONDS, SWEEP_SECONDS = 3600, 20
MOST_WORKSPACES = 300
MOST_FILES, MOST_FILES_IN_ALL = HOSTED["photos in a set"] + 100, 30_000
MOST_BYTES, MOST_BYTES_IN_ALL = limits.ZIP_BYTES, 20 * 10**9
MOST_PREPARED = 12  # Workspaces whose prepared morphs and populations stay in memory.


class Workspace:
    def __init__(self, name: str, everyone: "Workspaces") -> None:
        self.name, self.folder, self._everyone = name, everyone.folder / name, everyone
        self.folder.mkdir(parents=True)
        self.tray, self.tasks = Tray.of_examples(), Tasks(self.folder)
        self.used_at, self.has_work = everyone.clock(), False
        self.uploads: dict[str, int] = {}  # The sizes of files that aren't in the tray yet.
        self.held_bytes = self.held_files = 0  # Of the tray.
        # The page repeats a command whose answer was lost, and gets that answer.
        self.latest_command: tuple[object, dict[str, Any]] = (new_id(), {})
        self.lock = threading.RLock()

    @property
    def byte_count(self) -> int:
        return self.held_bytes + sum(list(self.uploads.values())) + self.tasks.byte_count

    def change(self, changed: Callable[[Tray], Tray]) -> None:
        """The only way in which a tray changes."""
        with self.lock:
            if (tray := changed(before := self.tray)) is before:
                return
            files = tray.files
            if files.keys() - before.files.keys():
                self.check_room(len(files) - self.held_files, 0)
            ids = {photo.id for photo in tray.photos}
            undo = tuple(step for step in tray.undo if ids & step.keys())
            self.tray, self.has_work = replace(tray, undo=undo, revision=new_id()), True
            self.held_bytes, self.held_files = sum(files.values()), len(files)
            if removed := before.files.keys() - files.keys():
                forget_pixels()
            for file in removed:
                shutil.rmtree(file.parent, ignore_errors=True)

    def check_room(self, files: int, byte_count: int) -> None:
        """For that much more."""
        if self.held_files + files > MOST_FILES:
            raise InputError(f"a workspace holds up to {MOST_FILES:,} files; remove some first")
        if self.byte_count + byte_count > MOST_BYTES:
            most = f"{MOST_BYTES / 10**6:,.0f} MB"
            raise InputError(f"a workspace holds up to {most}; remove some files first")
        self._everyone.check_room(files, byte_count)

    def new_upload(self) -> tuple[str, Path]:
        if len(self.uploads) >= 3 * MOST_FILES:  # A photo may bring points and their template.
            raise InputError(f"a workspace holds up to {MOST_FILES:,} files")
        self.uploads[key := new_id()] = 0
        return key, self.folder / key

    def reserve(self, upload: str, byte_count: int) -> None:
        self.check_room(0, byte_count)
        self.uploads[upload] = self.uploads.get(upload, 0) + byte_count

    def drop_upload(self, key: str) -> None:
        if self.uploads.pop(key, None) is not None:
            (self.folder / key).unlink(missing_ok=True)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        (folder := self.folder / new_id()).mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def keeping(self) -> Iterator[Callable[[Path], Path]]:
        """A function that copies a file into the workspace. Only what joins the tray stays."""
        kept: list[Path] = []

        def keep(file: Path) -> Path:
            (folder := self.folder / new_id()).mkdir()
            kept.append(target := folder / file.name)
            shutil.copyfile(file, target)
            return target

        try:
            yield keep
        finally:
            for file in set(kept) - self.tray.files.keys():
                shutil.rmtree(file.parent, ignore_errors=True)

    def address(self, result: Path) -> list[str]:
        """The parts of a task's file's URL."""
        return ["results", self.name, *result.relative_to(self.folder).parts]


class Workspaces:
    """A browser tab holds its workspace's token. The server keeps only the token's hash."""

    def __init__(self, folder: Path, clock: Callable[[], float] = time.monotonic) -> None:
        self.folder, self.clock = folder, clock
        self._all: dict[str, Workspace] = {}
        self._lock = threading.RLock()
        threading.Thread(target=self._keep_sweeping, daemon=True).start()

    def open(self) -> str:
        """A new workspace's token. Where there are too many, one without any work makes room."""
        with self._lock:
            if len(self._all) >= MOST_WORKSPACES:
                if not (spare := [own for own in self._latest_first() if not own.has_work]):
                    raise InputError("the server has too many visitors; try again later")
                self.delete(spare[-1])
            name = _name_for(token := secrets.token_urlsafe(32))
            self._all[name] = Workspace(name, self)
            return token

    def use(self, token: str) -> Workspace | None:
        if workspace := self.named(_name_for(token)):
            workspace.used_at = self.clock()
        return workspace

    def named(self, name: str) -> Workspace | None:
        workspace = self._all.get(name)
        return None if workspace is None or self._has_expired(workspace) else workspace

    def delete(self, workspace: Workspace) -> None:
        self._all.pop(workspace.name, None)
        workspace.tasks.drop(lambda _: True)
        shutil.rmtree(workspace.folder, ignore_errors=True)
        forget_pixels()

    def check_room(self, files: int, byte_count: int) -> None:
        everyone = list(self._all.values())
        if (
            files + sum(own.held_files for own in everyone) > MOST_FILES_IN_ALL
            or byte_count + sum(own.byte_count for own in everyone) > MOST_BYTES_IN_ALL
        ):
            raise InputError("the server is full; try again later")

    def sweep(self) -> None:
        for place, workspace in enumerate(self._latest_first()):
            if self._has_expired(workspace):
                self.delete(workspace)
            elif place >= MOST_PREPARED:
                workspace.tasks.drop(lambda task: task.future.done() and not task.byte_count)
        with self._lock:  # A job that was running when its workspace went may have written on.
            for folder in self.folder.glob("*"):
                if folder.name not in self._all:
                    shutil.rmtree(folder, ignore_errors=True)

    def _has_expired(self, workspace: Workspace) -> bool:
        return self.clock() - workspace.used_at > KEPT_SECONDS

    def _latest_first(self) -> list[Workspace]:
        return sorted(self._all.copy().values(), key=lambda own: -own.used_at)

    def _keep_sweeping(self) -> None:
        while True:
            time.sleep(SWEEP_SECONDS)
            self.sweep()


def _name_for(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()[:32]
