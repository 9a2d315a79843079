"""The photos among what a user gave: files, folders and zips. The rest is kept, to be named."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from facelab.core.errors import InputError
from facelab.core.notices import Notice, Tell
from facelab.io import archives, points
from facelab.io.images import RAW_SUFFIXES, READABLE_SUFFIXES, opened
from facelab.io.names import composed, folded, natural_key, numbered_apart

LABELS_NAME = "labels.csv"
MOST_NAMED_TOGETHER = 3
_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx")


@dataclass
class Inputs:
    # Each photo, and its place: its name below the folder that it was found in.
    photos: dict[Path, Path] = field(default_factory=dict)
    others: list[Path] = field(default_factory=list)  # Lists, point files and anything else.

    def labels(self) -> list[Path]:
        return [file for file in self.others if file.name.lower() == LABELS_NAME]

    def stems(self) -> dict[Path, str]:
        """A name for each photo's results, without a suffix. No two are alike."""
        stems = {photo: str(place.with_suffix("")) for photo, place in self.photos.items()}
        counts = Counter(map(folded, stems.values()))
        whole = [str(self.photos[p]) if counts[folded(s)] > 1 else s for p, s in stems.items()]
        return dict(zip(self.photos, numbered_apart(whole), strict=True))

    def tell_unused(self, tell: Tell, used: Collection[Path | None] = ()) -> None:
        """Name the other files. A set's point files share one line."""
        used = {*used, *(Path(f"{file}{points.TEMPLATE_SUFFIX}") for file in used)}
        rest = [file for file in self.others if file not in used]
        beside = {points.point_file_of(photo) for photo in self.photos} if rest else set()
        if spare := [file for file in rest if file in beside]:
            names = ", ".join(file.name for file in spare[:MOST_NAMED_TOGETHER])
            more = len(spare) - MOST_NAMED_TOGETHER
            names += f" and {more} more" if more > 0 else ""
            tell(
                Notice("unused", spare[0], f"the point files aren't used unless asked for: {names}")
            )
        for file in rest:
            if file not in beside:
                tell(Notice("unused", file, f"{file}: not a photo, so it isn't used"))


def gather(
    paths: Sequence[Path],
    scratch: Path | None = None,
    outputs: Iterable[Path] = (),
    among_others: bool = False,
) -> Inputs:
    """Search the folders, and unpack the zips into `scratch` if there is one.

    Of several folders or zips, each one's name becomes part of its photos' places. Subfolders that
    are among the `outputs` hold an earlier run's results, and are passed over.
    """
    inputs, results = Inputs(), {output.resolve() for output in outputs}
    sets = [p for p in paths if p.is_dir() or p.suffix.lower() not in points.SUFFIXES]
    several = among_others or len(sets) > 1
    for path in paths:
        folder = path
        if scratch is not None and path.suffix.lower() == ".zip" and not path.is_dir():
            folder = archives.free_name(scratch, path.name)
            archives.unpack(path, folder)
        if not folder.is_dir():
            if path in sets:
                inputs.photos[path] = Path(composed(path.name))
            else:
                inputs.others.append(path)
            continue
        files = files_under(folder, results - {folder.resolve()})
        photos = [file for file in files if is_photo(file)]
        inputs.others += sorted(set(files) - set(photos), key=natural_key)
        if not photos and not several:
            raise InputError(f"{path}: there are no photos in this folder")
        if not photos:  # Reading it fails, so it is named and skipped as a bad file is.
            inputs.photos[folder] = Path(folder.resolve().name)
        root = folder if folder == path else _without_wrapper(folder, photos)
        title = root.stem if root == folder != path else root.resolve().name
        prefix = Path(title if several else "")
        inputs.photos |= {p: Path(composed(str(prefix / p.relative_to(root)))) for p in photos}
    return inputs


def files_under(folder: Path, passed_over: Collection[Path] = ()) -> list[Path]:
    """In natural order, with the subfolders. Hidden files and the system's own don't count."""

    def counts(name: str) -> bool:
        return not name.startswith(".") and name.lower() not in _CLUTTER

    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if counts(name) and Path(parent, name).resolve() not in passed_over
        ]
        files += [Path(parent, name) for name in names if counts(name)]
    return sorted(files, key=lambda file: (natural_key(file), file))


def images_under(folder: Path) -> list[Path]:
    return [file for file in files_under(folder) if is_photo(file)]


def is_photo(file: Path) -> bool:
    """By its suffix, or else by its content. A raw file counts, and is then refused."""
    if any(letter.isalpha() for letter in file.suffix):
        return file.suffix.lower() in READABLE_SUFFIXES | RAW_SUFFIXES
    try:
        with opened(file, upright=False):
            return True
    except InputError:
        return False


def _without_wrapper(folder: Path, photos: list[Path]) -> Path:
    """Zipping a folder wraps everything in it, and that one folder is no group."""
    tops = {folder / photo.relative_to(folder).parts[0] for photo in photos}
    return top if len(tops) == 1 and (top := tops.pop()).is_dir() else folder
