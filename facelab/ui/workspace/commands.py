"""What the page can do to the tray. Each function takes the tray and the page's message."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import Any

from facelab.core import options
from facelab.core.errors import FacelabError, InputError
from facelab.core.notices import Notice
from facelab.io import archives
from facelab.io.names import composed
from facelab.ops.members import MOST_GROUPS
from facelab.ui.workspace import saving
from facelab.ui.workspace.intake import Intake
from facelab.ui.workspace.registry import Workspace
from facelab.ui.workspace.tray import Tray

MOST_NAME_BYTES, MOST_GROUP_LENGTH = 180, 80

Message = Mapping[str, Any]


def add(workspace: Workspace, message: Message) -> tuple[list[Notice], dict[str, Any] | None]:
    """Take uploads into the tray. Returns what to tell, and a saved workspace's settings."""
    settings = None
    with workspace.scratch() as scratch, workspace.keeping() as keep:
        files = _laid_out(workspace, message.get("uploads"), scratch)
        sizes = [size for file in files for size in archives.unpacked_sizes(file)]
        archives.check_total("The upload", sizes)
        workspace.check_room(0, sum(sizes))
        intake = Intake(before := workspace.tray, scratch, keep)
        for file in (saved := list(filter(saving.is_saved_workspace, files))):
            try:
                settings = saving.restore(file, intake)
            except FacelabError as error:
                intake.notices.append(Notice("skipped", file, str(error)))
        old = before.photo(message["replacing"]) if message.get("replacing") else None
        if old:  # Its successor gets its place, but not its points.
            intake.tray = remove(intake.tray, {"ids": [old.id]})
        at = before.photos.index(old) if old else None
        intake.take([file for file in files if file not in saved], at)
        if intake.fresh or not old:
            workspace.change(lambda _: intake.tray)
    return intake.notices, settings


def show(tray: Tray, message: Message) -> Tray:
    return replace(tray, shown_id=tray.photo(message.get("photo")).id)


def select(tray: Tray, message: Message) -> Tray:
    ids, wanted = _ids(message), bool(message.get("selected"))
    return tray.updated(replace(photo, selected=wanted) for photo in tray.photos if photo.id in ids)


def reorder(tray: Tray, message: Message) -> Tray:
    moved = tray.photo(message.get("photo"))
    photos = [photo for photo in tray.photos if photo is not moved]
    photos.insert(options.whole_number("place", message.get("to"), 0, len(photos)), moved)
    return replace(tray, photos=tuple(photos), shown_id=tray.shown.id)


def remove(tray: Tray, message: Message) -> Tray:
    ids = _ids(message)
    return replace(
        tray,
        photos=tuple(photo for photo in tray.photos if photo.id not in ids),
        attachments=tuple(own for own in tray.attachments if own.id not in ids),
    )


def pick_face(tray: Tray, message: Message) -> Tray:
    photo = tray.photo(message.get("photo"))
    face = options.whole_number("face", message.get("face"), 0, len(photo.original.faces()) - 1)
    return tray.updated([replace(photo, face=face)])


def set_groups(tray: Tray, message: Message) -> Tray:
    names = (name.strip() for name in composed(str(message.get("groups", ""))).split(","))
    groups, ids = tuple(dict.fromkeys(filter(None, names))), _ids(message)
    if len(groups) > MOST_GROUPS or any(len(name) > MOST_GROUP_LENGTH for name in groups):
        raise InputError(f"a photo has up to {MOST_GROUPS} groups of {MOST_GROUP_LENGTH} letters")
    return tray.updated(replace(p, groups=groups, zip_title="") for p in tray.photos if p.id in ids)


COMMANDS: dict[str, Callable[[Tray, Message], Tray]] = {
    "look": lambda tray, _: tray,
    **{own.__name__: own for own in (show, select, reorder, remove, pick_face, set_groups)},
}


def _ids(message: Message) -> set[str]:
    return set(map(str, ids)) if isinstance(ids := message.get("ids"), list) else set()


def _laid_out(workspace: Workspace, uploads: Any, scratch: Path) -> list[Path]:
    """The uploads under their names. A second file of one name goes into a second folder."""
    files = []
    for key, given in uploads.items() if isinstance(uploads, dict) else ():
        if key not in workspace.uploads:
            raise InputError(f"{given}: its upload broke off; add it again")
        name = re.sub(r"[\0-\x1f]", "", PureWindowsPath(str(given)).name).lstrip(".") or "photo"
        name = name.encode(errors="replace")[-MOST_NAME_BYTES:].decode(errors="ignore")
        path = next(p for n in count() if not (p := scratch / f"uploads-{n}" / name).exists())
        path.parent.mkdir(exist_ok=True)
        files.append((workspace.folder / key).rename(path))
    for key in list(workspace.uploads):  # With those of an earlier drop that broke off.
        workspace.drop_upload(key)
    return files
