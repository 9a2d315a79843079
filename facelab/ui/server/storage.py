"""Where visitors' files lie: in folders that only this server reads, and that go with it."""

import atexit
import os
import re
import secrets
import shutil
import tempfile
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from facelab.core.errors import FacelabError

SWEEP_SECONDS, KEPT_SECONDS = 300, 3000
_PREFIX = "facelab-visitors-"
_WORKSPACES = "workspaces"


@cache
def folder() -> Path:
    """For the endpoints' files. It lies inside Gradio's folder, which other apps share."""
    gradios = os.environ.get("GRADIO_TEMP_DIR") or Path(tempfile.gettempdir(), "gradio")
    own = _swept_folder(Path(gradios))
    _job_folder()
    atexit.register(delete_all)
    os.environ["GRADIO_TEMP_DIR"] = str(own)
    return own


def workspaces_folder() -> Path:
    """Gradio serves nothing from it, and a workspace deletes its own files."""
    return _job_folder() / _WORKSPACES


def holds(path: object) -> bool:
    with suppress(OSError, ValueError):
        # A URL would pass for a relative path, which `..` can lead anywhere.
        if isinstance(path, str) and Path(path).is_absolute():
            return Path(path).resolve().is_relative_to(folder())
    return False


def scratch() -> tempfile.TemporaryDirectory[str]:
    """For the files of an endpoint's job."""
    return tempfile.TemporaryDirectory(dir=_job_folder())


def lasting_folder() -> Path:
    """For a result that is fetched later. Its name can't be guessed."""
    return Path(tempfile.mkdtemp(prefix=secrets.token_hex(16), dir=folder()))


def without_folders(message: str) -> str:
    starts = "|".join(re.escape(f"{own}{os.sep}") for own in (folder(), _job_folder()))
    in_workspace = rf"{_WORKSPACES}[/\\]\w+[/\\]"
    inside = re.sub(rf"({starts})({in_workspace})?\w+[/\\](uploads-\d+[/\\])?", "", message)
    return re.sub(rf"({starts})\w+", "The upload", inside)


def message_for(error: FacelabError | OSError | MemoryError) -> str:
    """What a visitor is told."""
    if isinstance(error, FacelabError):
        return without_folders(str(error))
    cause = getattr(error, "strerror", None) or "Not enough memory"
    return f"The server can't finish this: {cause}"


def delete_all() -> None:
    for own in (folder(), _job_folder()):
        shutil.rmtree(own, ignore_errors=True)


def sweep(own: Path, before: float) -> None:
    """Delete what was last changed `before` that time, and the folders of servers that were killed.

    Gradio's own clean-up misses broken-off uploads.
    """
    own.touch()  # A sign of life for other servers.
    others = [path for path in own.parent.glob(f"{_PREFIX}*") if path != own]
    for path in (*sorted(own.rglob("*"), reverse=True), *others):
        with suppress(OSError):
            if not path.is_relative_to(own / _WORKSPACES) and path.lstat().st_mtime < before:
                delete = shutil.rmtree if path in others else os.rmdir
                (delete if path.is_dir() else os.unlink)(path)


@cache
def _job_folder() -> Path:
    return _swept_folder(Path(tempfile.gettempdir()))


def _swept_folder(parent: Path) -> Path:
    def keep_sweeping() -> None:
        while True:
            with suppress(OSError):
                own.mkdir(mode=0o700, exist_ok=True)
                sweep(own, time.time() - KEPT_SECONDS)
            time.sleep(SWEEP_SECONDS)

    parent.mkdir(parents=True, exist_ok=True)
    own = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent)).resolve()
    threading.Thread(target=keep_sweeping, daemon=True).start()
    return own
