"""A person's parts, as the Face detection tab shows them."""

from pathlib import Path

import cv2

from facelab.core.arrays import Image
from facelab.core.errors import NoFaceError
from facelab.io.images import write_image
from facelab.jobs.segment import PART
from facelab.ops.segmenting import segment
from facelab.ui.views import blocks
from facelab.ui.views.controls import control
from facelab.ui.views.scene import Block, Scene
from facelab.viz.parts import PART_COLOURS, draw_parts

PREVIEW_SIDE = 1200


def controls(scene: Scene) -> list[Block]:
    return [control(scene, PART, "Mask") | {"help": "With none ticked, all parts show in colour."}]


def result(scene: Scene) -> list[Block | None]:
    return [
        blocks.picture(_drawn(scene), side=PREVIEW_SIDE),
        None if scene[PART] else {"kind": "legend", "colours": PART_COLOURS},
        blocks.buttons(blocks.action("Picture (PNG)", "parts")),
    ]


def download(scene: Scene) -> Path:
    write_image(path := scene.file(f"{scene.tray.shown.stem[:50]}-parts.png"), _drawn(scene))
    return path


def _drawn(scene: Scene) -> Image:
    photo, parts = scene.tray.shown, scene[PART]
    if not (faces := photo.original.faces()):
        raise NoFaceError(f"No face found in {photo.name}")
    face = faces[photo.face or 0]
    person = scene.later("parts", (photo.id, face), lambda _: segment(photo.original.image(), face))
    return cv2.convertScaleAbs(person.mask(parts), alpha=255) if parts else draw_parts(person)
