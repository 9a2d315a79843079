"""A workspace as one zip: ordinary photos and point files, and a manifest for the rest."""

import json
import shutil
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path, PureWindowsPath
from typing import Any

import PIL.Image
from PIL import ExifTags

from facelab.core import options
from facelab.core.errors import InputError
from facelab.core.notices import Progress
from facelab.core.parallel import in_order
from facelab.core.template import template_for
from facelab.io import archives
from facelab.io.files import read_text, write_text
from facelab.io.history import with_history
from facelab.io.images import date_taken, encode_image, read_image
from facelab.io.inputs import Inputs
from facelab.io.points import SUFFIXES, read_entry
from facelab.ui.workspace import point_files
from facelab.ui.workspace.intake import Intake
from facelab.ui.workspace.originals import Original
from facelab.ui.workspace.points import as_marks
from facelab.ui.workspace.tray import AttachmentKind, Marks, Photo, Tray

FORMAT_VERSION = 1
MANIFEST_NAME = "facelab-workspace.json"
# A recording can hold the place where it was made, and no download may.
SAVED_KINDS: dict[str, AttachmentKind] = {"population": "population", "pairs": "pairs"}


def save(tray: Tray, settings: Mapping[str, Any], folder: Path, progress: Progress) -> Path:
    """Photos become PNGs, which have the same pixels and no EXIF."""
    contents = folder / "contents"
    stems = Inputs({Path(photo.id): Path(photo.place) for photo in tray.photos}).stems()

    def written(photo: Photo) -> dict[str, Any]:
        return _write_photo(contents, stems[Path(photo.id)], photo) | {"shown": photo is tray.shown}

    attachments = [own for own in tray.attachments if own.kind in SAVED_KINDS]
    for own in attachments:
        shutil.copyfile(own.file, archives.free_name(contents, "files", own.name))
    manifest = {
        "format_version": FORMAT_VERSION,
        "photos": list(progress(in_order(written, tray.photos), "Saving", len(tray.photos))),
        "files": [{"kind": own.kind, "file": f"files/{own.name}"} for own in attachments],
        "settings": dict(settings),
    }
    write_text(contents / MANIFEST_NAME, json.dumps(manifest, indent=1) + "\n")
    path = archives.pack(contents, folder / "workspace.zip")
    shutil.rmtree(contents)
    return path


def is_saved_workspace(file: Path) -> bool:
    with suppress(Exception), zipfile.ZipFile(file) as archive:  # Unpacking names any damage.
        return file.suffix.lower() == ".zip" and MANIFEST_NAME in archive.namelist()
    return False


def restore(file: Path, intake: Intake) -> dict[str, Any]:
    """Add it to the tray with its ticks, in place of the examples. Returns its settings."""
    archives.unpack(file, folder := archives.free_name(intake.scratch, file.name))
    try:
        manifest = json.loads(read_text(folder / MANIFEST_NAME))
        if (version := manifest["format_version"]) > FORMAT_VERSION:
            raise InputError(f"{file.name}: format version {version} needs a newer facelab")
        entries, settings = manifest["photos"], dict(manifest["settings"])
        photos = [_read_photo(folder, entry, intake) for entry in entries]
        files = [(SAVED_KINDS[f["kind"]], folder / _relative(f["file"])) for f in manifest["files"]]
        own = [replace(p, selected=False) for p in intake.tray.photos if p.marks or not p.example]
        tray = replace(intake.tray, photos=(*own,)).joined(photos, len(own))
        shown = [photo.id for photo, entry in zip(photos, entries, strict=True) if entry["shown"]]
        intake.tray = replace(tray, shown_id=shown[0] if shown else "")
        for kind, path in files:
            intake.attach(kind, path)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError, FileNotFoundError) as error:
        raise InputError(f"{file.name}: the saved workspace is damaged") from error
    return settings


def _write_photo(contents: Path, stem: str, photo: Photo) -> dict[str, Any]:
    png = encode_image(picture := f"photos/{stem}.png", photo.original.image())
    archives.free_name(contents, picture).write_bytes(
        with_history(png, ".png", photo.original.history)
    )
    listed = []
    for marks in photo.marks:
        entry: dict[str, Any] = {"face": marks.face, "format": marks.point_format}
        # The chosen face's latest points lie beside the photo, where the command finds them.
        apart = f"points/{stem}.face{marks.face + 1}-{len(marks.scheme)}"
        entry["file"] = f"photos/{stem}.json" if [marks] == photo.own_marks[:1] else f"{apart}.json"
        point_files.write_one(contents / entry["file"], replace(photo, place=picture), marks)
        if marks.uploaded:
            entry["uploaded"] = f"{apart}-uploaded.json"
            point_files.write_one(contents / entry["uploaded"], photo, marks.uploaded)
        listed.append(entry)
    labels = {"groups": photo.groups, "weight": photo.weight, "selected": photo.selected}
    if taken := date_taken(photo.original.file):
        labels["taken"] = taken.isoformat()
    return {"file": picture, "name": photo.place, "face": photo.face, "points": listed} | labels


def _read_photo(folder: Path, entry: dict[str, Any], intake: Intake) -> Photo:
    file = folder / _relative(entry["file"])
    if "taken" in entry:  # A time-lapse reads the date from the file.
        exif, taken = PIL.Image.Exif(), datetime.fromisoformat(entry["taken"])
        exif[ExifTags.Base.DateTime] = f"{taken:%Y:%m:%d %H:%M:%S}"
        PIL.Image.fromarray(read_image(file)).save(file, "PNG", exif=exif, compress_level=1)
    original = Original.read(intake.keep(file))

    def face_number(value: Any) -> int:
        return options.whole_number("a face", value, 0, max(len(original.faces()) - 1, 0))

    def read_marks(listed: dict[str, Any], file: str) -> Marks:
        found = read_entry(folder / _relative(file), original.size)
        suffix = options.choice("format", listed["format"], {own: own for own in SUFFIXES})
        template = template_for(found.points, found.template)
        return as_marks(face_number(listed["face"]), found.points, template, suffix)

    marks = []
    for listed in entry["points"]:
        uploaded = read_marks(listed, listed["uploaded"]) if "uploaded" in listed else None
        marks.append(replace(read_marks(listed, listed["file"]), uploaded=uploaded))
    return Photo(
        original,
        _relative(entry["name"]),
        bool(entry["selected"]),
        None if entry["face"] is None else face_number(entry["face"]),
        tuple(marks),
        tuple(map(str, entry["groups"])),
        options.number("a weight", entry["weight"], 0, 1e9),
    )


def _relative(name: str) -> str:
    """A manifest names only what lies inside its zip."""
    path = PureWindowsPath(name)
    if path.anchor or not path.parts or ".." in path.parts or "\0" in name:
        raise ValueError(name)
    return path.as_posix()
