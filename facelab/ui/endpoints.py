"""The jobs that `gradio_client` can call. They keep nothing between calls."""

import html
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gradio as gr
from gradio import FileData

import facelab
from facelab.core import options
from facelab.core.arrays import Image, Size, size_of
from facelab.core.errors import InputError
from facelab.core.face import Face
from facelab.io import results
from facelab.io.images import images_under
from facelab.io.video import DEFAULT_MAX_SIDE
from facelab.models import keypoints
from facelab.ops import alignment
from facelab.ops.morphing import export
from facelab.ui import bounds, storage, video_tab
from facelab.ui.photos import gather, upload_name, upload_path

MORPH_FORMATS = {kind: suffix for kind, suffix in export.KINDS.items() if suffix}
POPULATIONS = {name: name for name in facelab.population.SHIPPED}


def build() -> None:
    for job in (detect, landmarks, nose):
        gr.api(job, concurrency_limit=2, concurrency_id="photo")
    for slow in (morph, average, caricature, transform, track):
        gr.api(slow)


def detect(photo: FileData, model: str = "cnn", threshold: float = 0.5, min_face: int = 0) -> dict:
    """Find the faces in a photo. A min_face of 0 is automatic."""
    least = bounds.min_face(min_face)
    return _faces(photo, lambda image: facelab.detect(image, model, threshold, least))


def landmarks(photo: FileData, model: str = "accurate", max_faces: int = 0) -> dict:
    """Place points on each face. A max_faces of 0 keeps all."""
    options.choice("model", model, keypoints.MODELS)  # A path would load a checkpoint.
    return _faces(photo, lambda image: facelab.landmarks(image, model, None, max_faces or None))


def nose(photo: FileData, model: str = "accurate") -> dict:
    """Mark each face's nose tip."""
    options.choice("model", model, keypoints.NOSE_MODELS)
    return _faces(photo, lambda image: facelab.nose(image, model))


def morph(
    photos: list[FileData], frames: int = 45, size: str = "", format: str = "mp4"
) -> FileData:
    """Morph through two or more photos, as mp4, gif, webp, midway, strip or mesh."""
    suffix = options.choice("format", format, MORPH_FORMATS)
    options.whole_number("the number of photos", len(_list(photos)), 2, bounds.MORPH_PHOTOS)
    frames = options.whole_number("frames", frames, 2, bounds.TRANSITION_FRAMES)
    made = facelab.Morph([*map(_path, photos)], bounds.size(size), max_side=DEFAULT_MAX_SIDE)
    bounds.check_frames(made.frames(frames).count, made.size)
    return _file(
        f"morph{suffix}",
        lambda path: export.save(made, path, format, frames=frames),
    )


def average(photos: list[FileData], size: str = "") -> FileData:
    """The mean face of photos, or of zips of them. Photos without a face are skipped."""
    canvas: Size = bounds.size(size) or alignment.DEFAULT_SIZE

    def warn(message: str) -> None:
        gr.Warning(html.escape(storage.without_folders(message), quote=False))

    def write(path: Path) -> None:
        with storage.scratch() as folder:
            gather(_list(photos), Path(folder))
            bounds.check_population(len(images_under(Path(folder))))
            facelab.write_image(path, facelab.average(folder, size=canvas, tell=warn))

    return _file("mean.png", write)


def caricature(photo: FileData, strength: float = 0.5, population: str = "london") -> FileData:
    """Exaggerate the largest face's difference from a shipped population's mean."""
    name = options.choice("population", population, POPULATIONS)
    return _picture(facelab.caricature(_path(photo), strength, name))


def transform(
    photo: FileData,
    source: str = "neutral",
    target: str = "smiling",
    shape: float = 1.0,
    texture: float = 1.0,
    population: str = "london",
) -> FileData:
    """Shift the largest face along the difference of two groups."""
    name = options.choice("population", population, POPULATIONS)
    return _picture(facelab.transform(_path(photo), source, target, shape, texture, name))


def track(video: FileData, format: str = "json", model: str = "fast") -> FileData:
    """Track the faces through a video, as json, csv or an annotated mp4."""
    options.choice("format", format, dict.fromkeys(("json", "csv", "mp4")))
    return _file(f"faces.{format}", lambda path: video_tab.track(_path(video), model, [path]))


def _list(files: Any) -> list[Any]:
    if not isinstance(files, list):
        raise InputError("photos must be a list of files")
    return files


def _path(file: Any) -> Path:
    return upload_path(file, "The file")


def _faces(photo: Any, find: Callable[[Image], list[Face]]) -> dict:
    image = facelab.read_image(_path(photo))
    return results.as_dict(results.Result(upload_name(photo), size_of(image), find(image)))


def _picture(image: Image) -> FileData:
    return _file("face.png", lambda path: facelab.write_image(path, image))


def _file(name: str, write: Callable[[Path], object]) -> FileData:
    write(path := storage.lasting_folder() / name)
    return FileData(path=str(path), orig_name=name)
