"""Zip files."""

import shutil
import zipfile
from pathlib import Path, PureWindowsPath

from facelab.errors import InputError

MAX_FILES = 20_000
MAX_UNPACKED = 4 * 2**30


def check_limits(archive: zipfile.ZipFile, name: str) -> None:
    """zipfile reads no more than an entry declares, so the declared sizes can be trusted."""
    entries = archive.infolist()
    if len(entries) > MAX_FILES:
        raise InputError(f"{name}: it holds over {MAX_FILES:,} files")
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED:
        raise InputError(f"{name}: it unpacks to over {MAX_UNPACKED // 2**30} GB")


def unpack(path: Path, folder: Path) -> None:
    """Unpack into `folder` and nowhere else. One folder that holds everything is left out."""
    try:
        with zipfile.ZipFile(path) as archive:
            check_limits(archive, path.name)
            files = {e: _parts(e.filename) for e in archive.infolist() if not e.is_dir()}
            files = {e: p for e, p in files.items() if p and not p[0].startswith("__MACOSX")}
            wrapped = len({p[0] for p in files.values()}) == 1 and min(map(len, files.values())) > 1
            for entry, parts in files.items():
                with (
                    archive.open(entry) as source,
                    free_name(folder, *parts[wrapped:]).open("wb") as out,
                ):
                    shutil.copyfileobj(source, out)
    except InputError:
        raise
    except Exception as error:  # zipfile and its decoders raise many unrelated types.
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path.name}: can't be unpacked: {cause}") from error


def free_name(folder: Path, *parts: str) -> Path:
    """A new file's path. Where the name is taken, it gets a number."""
    wanted = path = folder.joinpath(*parts)
    wanted.parent.mkdir(parents=True, exist_ok=True)
    number = 1
    while path.exists():
        number += 1
        path = wanted.with_stem(f"{wanted.stem} ({number})")
    return path


def pack(folder: Path, path: Path) -> Path:
    """The files are stored as they are: pictures and videos don't shrink."""
    with zipfile.ZipFile(path, "w") as archive:
        for file in sorted(folder.rglob("*")):
            if file.is_file():
                archive.write(file, file.relative_to(folder))
    return path


def _parts(name: str) -> list[str]:
    path = PureWindowsPath(name)  # It splits at both kinds of slash.
    return [part for part in path.parts if part not in (path.anchor, "..")]
