"""Zip files."""

import shutil
import zipfile
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from facelab.core import limits
from facelab.core.errors import InputError
from facelab.io.names import composed

_UTF8_FLAG = 0x800


def check_limits(archive: zipfile.ZipFile, name: str) -> None:
    """zipfile reads no more than an entry declares, so the declared sizes can be trusted."""
    entries = archive.infolist()
    check_total(name, [entry.file_size for entry in entries])


def check_total(name: str, sizes: list[int]) -> None:
    limits.check(name, len(sizes), limits.ZIP_FILES, "files")
    limits.check(f"{name}, unpacked", sum(sizes), limits.ZIP_BYTES, "bytes")


def unpacked_sizes(path: Path) -> list[int]:
    """Of a zip's files. Any other file, or a damaged zip, counts as itself."""
    if path.suffix.lower() == ".zip":
        with suppress(Exception), zipfile.ZipFile(path) as archive:  # `unpack` names the damage.
            return [entry.file_size for entry in archive.infolist()]
    return [path.stat().st_size]


def unpack(path: Path, folder: Path) -> None:
    """Unpack into `folder` and nowhere else."""
    try:
        with zipfile.ZipFile(path) as archive:
            check_limits(archive, path.name)
            folder.mkdir(parents=True, exist_ok=True)
            for entry in archive.infolist():
                parts = _parts(entry)
                if entry.filename.endswith(("/", "\\")) or parts[:1] in ([], ["__MACOSX"]):
                    continue
                with archive.open(entry) as source, free_name(folder, *parts).open("wb") as out:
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


def _parts(entry: zipfile.ZipInfo) -> list[str]:
    name = entry.filename
    if not entry.flag_bits & _UTF8_FLAG:  # `zip` and macOS write UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    path = PureWindowsPath(composed(name))  # It splits at both kinds of slash.
    return [part for part in path.parts if part not in (path.anchor, "..")]
