"""Putting results back into the tray, so that effects stack."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from facelab.core.arrays import Floats
from facelab.core.errors import FacelabError
from facelab.core.portrait import Picture, Portrait
from facelab.core.template import Template
from facelab.io.images import write_image
from facelab.ops.batches import attempts
from facelab.ui.workspace.originals import Original
from facelab.ui.workspace.points import as_marks
from facelab.ui.workspace.registry import Workspace
from facelab.ui.workspace.tray import Photo, Tray


@dataclass(frozen=True)
class Made:
    """A picture's file, with its points and the photo that it was made from, if it has those."""

    file: Path
    shape: tuple[Floats, Template] | None = None
    source: Photo | None = None
    name: str = ""  # In the tray, if not that of its file.

    @classmethod
    def written(cls, file: Path, picture: Picture, source: Photo | None = None) -> "Made":
        write_image(file, picture)
        shape = (picture.points, picture.template) if isinstance(picture, Portrait) else None
        return cls(file, shape, source)


def put_back(workspace: Workspace, results: Sequence[Made]) -> None:
    """Each takes its source's groups and tick, so that the next step works on the results."""
    workspace.check_room(len(results), sum(made.file.stat().st_size for made in results))
    with workspace.keeping() as keep:
        photos = []
        for _, photo in attempts(lambda made: _as_photo(made, keep(made.file)), results):
            if isinstance(photo, FacelabError):
                raise photo
            photos.append(photo)

        def joined(tray: Tray) -> Tray:
            sources = {made.source.id for made in results if made.source}
            places = [n for n, photo in enumerate(tray.photos) if photo.id in sources]
            tray = tray.updated(replace(tray.photos[n], selected=False) for n in places)
            return tray.joined(photos, min(places, default=None))

        workspace.change(joined)


def _as_photo(made: Made, file: Path) -> Photo:
    photo = Photo(
        original := Original.read(file), made.name or file.name, selected=made.source is not None
    )
    if made.source:
        photo = replace(photo, groups=made.source.groups, weight=made.source.weight)
    if made.shape is None:
        return photo
    points, template = made.shape
    face = original.face_at(points[template.face].mean(axis=0)) or 0
    return replace(photo, face=face, marks=(as_marks(face, points, template).as_uploaded(),))
