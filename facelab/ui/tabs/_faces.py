"""What the tabs that mark one photo's faces share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from facelab.core.arrays import Image, size_of
from facelab.core.boxes import centres
from facelab.core.errors import NoFaceError
from facelab.core.face import Face, count_in_words, fit_warning
from facelab.core.geometry import apply, resizing
from facelab.io.results import Result, write_result
from facelab.models import checkpoint
from facelab.ui.views import blocks
from facelab.ui.views.scene import Action, Block, Scene
from facelab.ui.workspace.tray import Photo
from facelab.viz import model_card
from facelab.viz.drawing import close_up, draw_faces

PREVIEW_SIDE, CLOSE_UP_SIDE, COMPARED_SIDE = 1200, 280, 700
MOST_CLOSE_UPS = 48
DOWNLOADS = {".png": "Picture (PNG)", ".json": "JSON", ".csv": "CSV"}
TRAINING = "How this model was trained"

Find = Callable[[Scene], list[Face]]


def overlay(photo: Photo, faces: Sequence[Face], side: int = PREVIEW_SIDE) -> Image:
    preview = photo.original.preview(PREVIEW_SIDE)
    matrix = resizing(photo.original.size, size_of(preview))
    scaled = [
        replace(
            face,
            box=tuple(np.tile(matrix.diagonal()[:2], 2) * face.box),
            points=None if face.points is None else apply(matrix, face.points),
        )
        for face in faces
    ]
    return draw_faces(preview, scaled, side)


def summary(photo: Photo, faces: Sequence[Face], *more: Block | None) -> list[Block | None]:
    """What was found, and the buttons."""
    if not faces:
        return [blocks.status(f"No face found in {photo.name}", problem=True)]
    found, warning = f"Found {count_in_words(faces)} in {photo.name}.", fit_warning(faces)
    downloads = (blocks.action(label, suffix) for suffix, label in DOWNLOADS.items())
    return [
        blocks.status(f"{found} {warning}".strip(), problem=bool(warning)),
        blocks.buttons(*downloads, *more),
    ]


def correct_button(photo: Photo, faces: Sequence[Face]) -> Block | None:
    """It opens the worst of the poor fits, and else the chosen face."""
    poor = sorted((face.confidence, n) for n, face in enumerate(faces) if face.fits_poorly)
    return blocks.correct_button(photo, poor[0][1] if poor else None, bool(poor)) if faces else None


def close_ups(photo: Photo, faces: Sequence[Face]) -> list[Block | None]:
    def tile(number: int, face: Face) -> Block:
        caption = f"{number}" if face.confidence is None else f"{number}: fit {face.confidence:.2f}"
        known = photo.original.face_at(centres(np.array(face.box)))
        click = {} if known is None else {"set": blocks.editing(photo, known)}
        return blocks.tile(close_up(image, face, CLOSE_UP_SIDE), caption, None, **click)

    image = photo.original.image()
    tiles = (tile(number, face) for number, face in enumerate(faces[:MOST_CLOSE_UPS], 1))
    return [blocks.gallery("Faces, largest first. Click one to correct its points", tiles)]


def side_by_side(photo: Photo, answers: Mapping[str, tuple[list[Face], float]]) -> Block | None:
    """Each model's faces, with the seconds that it took."""

    def tile(name: str, faces: list[Face], seconds: float) -> Block:
        if len(faces) == 1 and faces[0].points is not None:
            picture = close_up(photo.original.image(), faces[0], COMPARED_SIDE)
        else:
            picture = overlay(photo, faces, COMPARED_SIDE)
        return blocks.tile(picture, f"{name}: {count_in_words(faces)}, {1000 * seconds:.0f} ms")

    return blocks.gallery("Side by side", (tile(n, *own) for n, own in answers.items()), "large")


def downloads(find: Find) -> dict[str, Action]:
    return {suffix: partial(_download, find, suffix) for suffix in DOWNLOADS}


def training_card(model: Path) -> Block:
    return blocks.card(_card(model, checkpoint.modified(model)))


def _download(find: Find, suffix: str, scene: Scene) -> Path:
    photo = scene.tray.shown
    if not (faces := find(scene)):
        raise NoFaceError(f"No face found in {photo.name}")
    path = scene.file(f"{photo.stem[:50]}-{scene.section}{suffix}")
    write_result(path, Result(photo.name, photo.original.size, faces), photo.original.image())
    return path


@lru_cache(maxsize=16)
def _card(path: Path, _modified: int) -> str:
    return model_card.describe(checkpoint.read_record(path))
