"""Sorting what a visitor drops into the tray. Whatever isn't used is named."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from facelab.core import options
from facelab.core.errors import FacelabError, InputError
from facelab.core.notices import Notice
from facelab.io import points
from facelab.io.clips import is_video
from facelab.io.images import frame_count
from facelab.io.inputs import LABELS_NAME, gather, is_photo
from facelab.io.labels import names_photos, read_labels
from facelab.io.names import composed, folded
from facelab.io.pairs import read_pairs
from facelab.ops.batches import attempts
from facelab.ui.workspace import point_files
from facelab.ui.workspace.originals import Original
from facelab.ui.workspace.tray import Attachment, AttachmentKind, Photo, Tray, free_name

SOUND_SUFFIXES = (".mp3", ".wav", ".m4a", ".aac", ".flac", ".ogg", ".opus", ".aiff")


@dataclass
class Intake:
    """One drop. `keep` makes a file outlast `scratch`, which holds the dropped ones."""

    tray: Tray
    scratch: Path
    keep: Callable[[Path], Path]
    notices: list[Notice] = field(default_factory=list)
    fresh: dict[str, Path] = field(default_factory=dict)  # Where each new photo lay, by its id.
    _given_points: set[str] = field(default_factory=set)  # The photos that have got some.

    def take(self, files: Sequence[Path], at: int | None = None) -> None:
        """New photos go to place `at`."""
        places, others = self._unpacked(files)
        self._take_photos(places, at)
        templates = [file for file in others if file.name.endswith(points.TEMPLATE_SUFFIX)]
        for file in (file for file in others if file not in templates):
            try:
                self._take_other(file)
            except FacelabError as error:
                self.notices.append(Notice("skipped", file, str(error)))
        for file in templates:
            if Path(str(file).removesuffix(points.TEMPLATE_SUFFIX)) not in others:
                self.notices.append(Notice("unused", file, f"{file}: its point file is missing"))

    def attach(self, kind: AttachmentKind, file: Path) -> None:
        name = free_name(composed(file.name), {folded(own.name) for own in self.tray.attachments})
        own = Attachment(kind, name, self.keep(file), file.stat().st_size)
        self.tray = replace(self.tray, attachments=(*self.tray.attachments, own))

    def _unpacked(self, files: Sequence[Path]) -> tuple[dict[Path, Path], list[Path]]:
        places: dict[Path, Path] = {}
        others: list[Path] = []
        for file in files:
            if file.suffix.lower() == ".zip":
                try:
                    inputs = gather([file], self.scratch, among_others=True)
                except FacelabError as error:
                    self.notices.append(Notice("skipped", file, str(error)))
                    continue
                places |= {path: own for path, own in inputs.photos.items() if path.is_file()}
                others += inputs.others
            elif is_photo(file):
                places[file] = Path(composed(file.name))
            else:
                others.append(file)
        return places, others

    def _take_photos(self, places: dict[Path, Path], at: int | None) -> None:
        photos = []
        for file, original in attempts(lambda path: Original.read(self.keep(path)), places):
            if isinstance(original, FacelabError):
                self.notices.append(Notice("skipped", file, str(original)))
                continue
            title, *groups = places[file].parts[:-1] or ("",)
            photo = Photo(original, places[file].as_posix(), groups=(*groups,), zip_title=title)
            photos.append(photo)
            self.fresh[photo.id] = file
            if (count := frame_count(file)) > 1:
                self.attach("video", file)
                text = f"{file.name} has {count:,} frames; only the Video tab uses them all."
                self.notices.append(Notice("unused", file, text))
        if photos:
            self.tray = _with_zips_as_groups(self.tray.joined(photos, at).with_examples_unticked())

    def _take_other(self, file: Path) -> None:
        suffix = file.suffix.lower()
        if is_video(file):
            self.attach("video", file)
        elif suffix == ".npz":
            self.attach("population", file)
        elif suffix in SOUND_SUFFIXES:
            self.attach("sound", file)
        elif not (
            (suffix in points.SUFFIXES and self._take_points(file))
            or (suffix == ".csv" and self._take_list(file))
        ):
            cause = "it names no photo in the tray" if suffix in points.SUFFIXES else "not a photo"
            self.notices.append(Notice("unused", file, f"{file}: {cause}, so it isn't used"))

    def _take_points(self, file: Path) -> bool:
        waiting = [photo for photo in self.tray.photos if photo.id not in self._given_points]
        try:
            owners = point_files.owners(file, waiting, self.fresh)
        except InputError:
            if file.suffix.lower() == ".csv":  # It may be a list.
                return False
            raise
        for namesakes in owners:
            try:
                photo = point_files.with_points(file, namesakes)
            except FacelabError as error:
                self.notices.append(Notice("skipped", file, str(error)))
                continue
            self._given_points.add(photo.id)
            self.tray = self.tray.updated([photo])
        return bool(owners)

    def _take_list(self, file: Path) -> bool:
        """A list in a zip speaks of the photos beside it. Any other may name all in the tray."""
        beside = {own for own, path in self.fresh.items() if file.parent in path.parents}
        photos = [photo for photo in self.tray.photos if photo.id in beside]
        if not photos or file.parent.name.startswith("uploads-"):
            photos = list(self.tray.photos)
        paths = [self.fresh.get(photo.id, self.scratch / photo.place) for photo in photos]
        if file.name.lower() != LABELS_NAME:
            if not names_photos(file, paths):
                return False
            with suppress(InputError):
                if any(not pair.problem for pair in read_pairs(file, paths)):
                    self.attach("pairs", file)
                    return True
        groups, weights = read_labels(file, paths, self.notices.append)
        weights = [options.number("a weight", own, 0, 1e9) for own in weights or ()]
        self.tray = self.tray.updated(
            replace(
                photo,
                groups=(*dict.fromkeys((*photo.groups, *groups[n])),),
                weight=weights[n] if weights else photo.weight,
            )
            for n, photo in enumerate(photos)
        )
        return True


def _with_zips_as_groups(tray: Tray) -> Tray:
    """Of several zips, each one's folder is a group, whether they come together or in turn."""
    titles = {photo.place.partition("/")[0] for photo in tray.photos if "/" in photo.place}
    return tray.updated(
        replace(photo, groups=(photo.zip_title, *photo.groups), zip_title="")
        for photo in tray.photos
        if photo.zip_title and len(titles) > 1
    )
