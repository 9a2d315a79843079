"""The tray as the page shows it."""

from pathlib import Path
from typing import Any

from facelab.ui.views import blocks
from facelab.ui.views.scene import Block, Scene, Tab
from facelab.ui.workspace import saving
from facelab.ui.workspace.registry import KEPT_SECONDS, Workspace
from facelab.viz.drawing import close_up

FACE_SIDE = 96


def described(workspace: Workspace) -> dict[str, Any]:
    tray = workspace.tray
    photos = [
        {
            "id": photo.id,
            "name": photo.name,
            "place": photo.place,
            "selected": photo.selected,
            "example": photo.example,
            "has_points": bool(photo.marks),
            "groups": photo.groups,
        }
        for photo in tray.photos
    ]
    return {
        "name": workspace.name,
        "revision": tray.revision,
        "kept_seconds": KEPT_SECONDS,
        "photos": photos,
        "shown": tray.shown.id if photos else None,
        "attachments": [{"id": a.id, "kind": a.kind, "name": a.name} for a in tray.attachments],
    }


def faces(scene: Scene, _: Tab) -> list[Block]:
    """Every face of the shown photo, to pick from."""
    if not scene.tray.photos or len(found := (photo := scene.tray.shown).original.faces()) < 2:
        return []

    def close_ups(_: object) -> list[str]:
        image = photo.original.image()
        return [blocks.data_uri(close_up(image, face, FACE_SIDE)) for face in found]

    sources = scene.later("faces", photo.id, close_ups)
    return [{"kind": "faces", "photo": photo.id, "chosen": photo.face or 0, "sources": sources}]


def save_workspace(scene: Scene, _: Tab) -> Path:
    settings = {k: v for k, v in scene.settings.items() if not k.startswith("editor.")}
    return saving.save(scene.tray, settings, scene.running.folder, scene.running.progress)
