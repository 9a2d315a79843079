"""Where visitors' files lie: in folders that only this server reads, and that go with it."""

import atexit
import os
import re
import secrets
import shutil
import tempfile
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path

import PIL.Image
from gradio import processing_utils
from gradio.processing_utils import save_pil_to_cache
from gradio.utils import get_upload_folder

SWEEP_SECONDS, KEPT_SECONDS = 300, 3000
_PREFIX = "facelab-visitors-"
_examples: set[Path] = set()


@cache
def folder() -> Path:
    """For uploads and results. It lies inside Gradio's folder, which other apps and users share."""
    own = _swept_folder(Path(get_upload_folder()))
    _job_folder()
    atexit.register(delete_all)
    os.environ["GRADIO_TEMP_DIR"] = str(own)
    processing_utils.save_pil_to_cache = _cache_picture
    return own


def keep_examples() -> None:
    """What is there before the first visitor comes stays."""
    _examples.update(folder().rglob("*"))


def holds(path: object) -> bool:
    with suppress(OSError, ValueError):
        # A URL would pass for a relative path, which `..` can lead anywhere.
        if isinstance(path, str) and Path(path).is_absolute():
            return Path(path).resolve().is_relative_to(folder())
    return False


def scratch() -> tempfile.TemporaryDirectory[str]:
    """For a job's files. It lies outside Gradio's folder, so Gradio copies the results."""
    return tempfile.TemporaryDirectory(dir=_job_folder())


def lasting_folder() -> Path:
    """For a result that is fetched later. Its name can't be guessed."""
    return Path(tempfile.mkdtemp(prefix=secrets.token_hex(16), dir=folder()))


def without_folders(message: str) -> str:
    starts = "|".join(re.escape(f"{own}{os.sep}") for own in (folder(), _job_folder()))
    inside = re.sub(rf"({starts})\w+[/\\]", "", message)
    return re.sub(rf"({starts})\w+", "The upload", inside)


def delete_all() -> None:
    for own in (folder(), _job_folder()):
        shutil.rmtree(own, ignore_errors=True)


def sweep(own: Path, before: float, spared: Collection[Path] = ()) -> None:
    """Delete what was last changed `before` that time, and the folders of servers that were killed.

    Gradio's own clean-up misses broken-off uploads, and the pictures of updated components.
    """
    own.touch()  # A sign of life for other servers.
    others = [path for path in own.parent.glob(f"{_PREFIX}*") if path != own]
    for path in (*sorted(own.rglob("*"), reverse=True), *others):
        with suppress(OSError):
            if path not in spared and path.lstat().st_mtime < before:
                delete = shutil.rmtree if path in others else os.rmdir
                (delete if path.is_dir() else os.unlink)(path)


def _cache_picture(img: PIL.Image.Image, cache_dir: str, *more: str, **named: str) -> str:
    """Gradio would rewrite an equal picture's file in place, while a browser is fetching it."""
    with scratch() as own:
        whole = save_pil_to_cache(img, own, *more, **named)
        return processing_utils.save_file_to_cache(whole, cache_dir)


@cache
def _job_folder() -> Path:
    return _swept_folder(Path(tempfile.gettempdir()))


def _swept_folder(parent: Path) -> Path:
    def keep_sweeping() -> None:
        while True:
            with suppress(OSError):
                own.mkdir(mode=0o700, exist_ok=True)
                sweep(own, time.time() - KEPT_SECONDS, _examples)
            time.sleep(SWEEP_SECONDS)

    parent.mkdir(parents=True, exist_ok=True)
    own = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent)).resolve()
    threading.Thread(target=keep_sweeping, daemon=True).start()
    return own
