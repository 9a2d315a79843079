"""What a workspace holds. Nothing here changes in place, so a job sees one state throughout."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from facelab.core.arrays import Floats
from facelab.core.errors import InputError
from facelab.core.template import Template
from facelab.io.names import folded
from facelab.ui.photos import ASTRONAUT, CAMERAMAN, HOPPER
from facelab.ui.workspace.originals import Original

AttachmentKind = Literal["video", "population", "pairs", "sound"]


def new_id() -> str:
    return secrets.token_hex(16)


@dataclass(frozen=True, eq=False)
class Marks:
    """One face's points in one scheme, followed by any that were added by hand."""

    face: int
    scheme: Template
    points: Floats
    unused: frozenset[int] = frozenset()
    uploaded: "Marks | None" = None  # As its point file had it. "Reset" goes back to that.
    point_format: str = ".json"

    @property
    def added(self) -> int:
        return len(self.points) - len(self.scheme)

    @property
    def template(self) -> Template:
        return self.scheme.extended(self.added).without(self.unused)

    def without_added(self) -> "Marks":
        """For a result that has no use for a morph's added and deleted pairs."""
        return replace(self, points=self.points[: len(self.scheme)], unused=frozenset())

    def as_uploaded(self) -> "Marks":
        return replace(self, uploaded=self)


@dataclass(frozen=True)
class Photo:
    original: Original
    place: str  # Its name, below the folders that it had in a zip. No two in a tray are alike.
    selected: bool = True
    face: int | None = None  # None until the visitor picks one, and the largest is used.
    marks: tuple[Marks, ...] = ()  # Uploaded or corrected, the latest first.
    groups: tuple[str, ...] = ()
    weight: float = 1.0
    example: bool = False
    uploaded_as: str = ""  # Its name before it was numbered apart from a namesake.
    zip_title: str = ""  # Becomes a group once a second zip joins the tray.
    id: str = field(default_factory=new_id)

    @property
    def name(self) -> str:
        return PurePosixPath(self.place).name

    @property
    def stem(self) -> str:
        return PurePosixPath(self.place).stem

    @property
    def own_marks(self) -> list[Marks]:
        """The chosen face's."""
        return [marks for marks in self.marks if marks.face == (self.face or 0)]

    @property
    def key(self) -> tuple[Any, ...]:
        """All that a result can depend on."""
        return self.original, self.place, self.face, self.marks, self.groups, self.weight


@dataclass(frozen=True)
class Attachment:
    """A file that is no photo."""

    kind: AttachmentKind
    name: str  # No two in a tray are alike.
    file: Path
    byte_count: int
    id: str = field(default_factory=new_id)


Undo = Mapping[str, tuple[Marks, ...]]  # What some photos' marks were before an edit.


@dataclass(frozen=True)
class Tray:
    photos: tuple[Photo, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    shown_id: str = ""
    undo: tuple[Undo, ...] = ()
    revision: str = field(default_factory=new_id)

    @classmethod
    def of_examples(cls) -> "Tray":
        return cls(
            tuple(
                Photo(_example(path), Path(path).name, selected=path != CAMERAMAN, example=True)
                for path in (HOPPER, ASTRONAUT, CAMERAMAN)
            )
        )

    @property
    def selected(self) -> list[Photo]:
        return [photo for photo in self.photos if photo.selected]

    @property
    def shown(self) -> Photo:
        """The photo of the tabs that take one."""
        if not self.photos:
            raise InputError("add a photo to the tray")
        return next((p for p in self.photos if p.id == self.shown_id), self.photos[0])

    @property
    def files(self) -> dict[Path, int]:
        """The visitor's own, with their sizes."""
        photos = {p.original.file: p.original.byte_count for p in self.photos if not p.example}
        return photos | {own.file: own.byte_count for own in self.attachments}

    def photo(self, photo_id: object) -> Photo:
        if found := [photo for photo in self.photos if photo.id == photo_id]:
            return found[0]
        raise InputError("that photo is no longer in the tray")

    def attached(self, kind: AttachmentKind) -> dict[str, Attachment]:
        return {own.name: own for own in self.attachments if own.kind == kind}

    def updated(self, photos: Iterable[Photo]) -> "Tray":
        by_id = {photo.id: photo for photo in photos}
        return replace(self, photos=tuple(by_id.get(photo.id, photo) for photo in self.photos))

    def joined(self, photos: Sequence[Photo], at: int | None = None) -> "Tray":
        """With new photos, by default ahead of the examples. The first of them is shown."""
        if not photos:
            return self
        if at is None:
            at = max((n for n, p in enumerate(self.photos, 1) if not p.example), default=0)
        taken = {folded(photo.place) for photo in self.photos}
        named = [replace(p, place=free_name(p.place, taken), uploaded_as=p.name) for p in photos]
        everyone = (*self.photos[:at], *named, *self.photos[at:])
        return replace(self, photos=everyone, shown_id=photos[0].id)

    def with_examples_unticked(self) -> "Tray":
        """One stays ticked beside a visitor's only photo, so that there is a morph to see."""
        wanted = max(0, 2 - sum(not photo.example for photo in self.selected))
        examples = [photo for photo in self.selected if photo.example]
        return self.updated(replace(photo, selected=False) for photo in examples[wanted:])


def free_name(name: str, taken: set[str]) -> str:
    """The name, numbered apart from the folded names in `taken`, which it then joins."""
    path, number = PurePosixPath(name), 1
    while folded(name) in taken:
        number += 1
        name = str(path.with_stem(f"{path.stem}-{number}"))
    taken.add(folded(name))
    return name


@cache
def _example(path: str) -> Original:
    return Original.read(Path(path))
