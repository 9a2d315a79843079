"""Fetching a data set's files into its folder."""

import hashlib
import shutil
import tarfile
import tempfile
import zipfile
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlretrieve

from rich.console import Console
from rich.progress import DownloadColumn, Progress

from facelab.core.errors import InputError


@dataclass(frozen=True)
class Download:
    url: str
    name: str
    digest: str = ""  # As "md5:..." or "sha256:...", where one is published.
    inner: str = ""  # The archive's one folder, if its contents are the data set.


def fetch(download: Download, folder: Path) -> None:
    """Nothing reaches `folder` before it is whole and verified, and nothing there is replaced."""
    done = folder / f".{download.name}.done"
    if done.exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".download-") as scratch:
        file, contents = Path(scratch, download.name), Path(scratch, "contents")
        try:
            _retrieve(download, file)
            _unpack(file, contents)
            _move_in(contents / download.inner, folder)
        except (OSError, HTTPException, EOFError, tarfile.TarError, zipfile.BadZipFile) as error:
            raise InputError(f"{download.url}: {error}") from error
    done.touch()


def _retrieve(download: Download, file: Path) -> None:
    columns = (*Progress.get_default_columns(), DownloadColumn())
    with Progress(*columns, console=Console(stderr=True)) as bar:
        task = bar.add_task(download.name, total=None)
        urlretrieve(
            download.url,
            file,
            lambda blocks, size, total: bar.update(task, completed=blocks * size, total=total),
        )
    if download.digest:
        algorithm, _, wanted = download.digest.partition(":")
        with file.open("rb") as stream:
            found = hashlib.file_digest(stream, algorithm).hexdigest()
        if found != wanted:
            raise InputError(f"{download.url}: its {algorithm} is {found}, and should be {wanted}")


def _unpack(file: Path, contents: Path) -> None:
    if file.suffix == ".zip":
        shutil.unpack_archive(file, contents)
    elif file.suffix == ".gz":
        shutil.unpack_archive(file, contents, filter="data")
    else:
        contents.mkdir()
        file.rename(contents / file.name)


def _move_in(contents: Path, folder: Path) -> None:
    for entry in list(contents.iterdir()):
        if entry.is_dir() and (folder / entry.name).is_dir():
            _move_in(entry, folder / entry.name)
        elif entry.name != "__MACOSX" and not (folder / entry.name).exists():
            entry.rename(folder / entry.name)
