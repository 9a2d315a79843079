"""Photo inputs, and the examples that fill them."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.utils import get_upload_folder

from facelab.arrays import Image
from facelab.errors import FacelabError, InputError
from facelab.io.images import read_image

# An upload as Gradio describes it. Events take it with `preprocess=False`, because Gradio's own
# decoding clips 16-bit files and drops transparency.
Upload = dict[str, Any]

_UPLOADS = Path(get_upload_folder()).resolve()
_NOT_SHOWN_BY_BROWSERS = (".heic", ".heif", ".tif", ".tiff", ".pgm", ".ppm", ".jp2")


def _packaged(package: str, file: str) -> str:
    spec = find_spec(package)  # Locates the package without the time of importing it.
    assert spec is not None and spec.origin is not None
    return str(Path(spec.origin).parent / file)


ASTRONAUT = _packaged("skimage", "data/astronaut.png")
CAMERAMAN = _packaged("skimage", "data/camera.png")
HOPPER = _packaged("matplotlib", "mpl-data/sample_data/grace_hopper.jpg")


def photo_input(label: str, elem_id: str, height: int) -> gr.Image:
    photo = gr.Image(
        label=label,
        type="filepath",
        image_mode=None,
        format="png",
        height=height,
        buttons=["fullscreen"],
        elem_id=elem_id,
        elem_classes="photo",
    )
    photo.upload(
        _make_visible,
        photo,
        photo,
        preprocess=False,
        show_progress="hidden",
        api_visibility="private",
    )
    return photo


def read_upload(upload: Upload, label: str) -> Image:
    """Read the raw file. An error calls it `label`, and keeps the server's folders to itself."""
    # Gradio checks a path only if the request marks it as a file, and a request can omit that.
    if not Path(upload.get("path") or "").resolve().is_relative_to(_UPLOADS):
        raise InputError(f"{label}: upload it as a file")
    try:
        return read_image(upload["path"])
    except InputError as error:
        raise InputError(str(error).replace(upload["path"], label)) from error


def upload_name(upload: Upload) -> str:
    return Path(upload["path"]).name


def _make_visible(upload: Upload | None) -> Any:
    """Swap a format that browsers can't show for a PNG of the same pixels."""
    if upload is None or not str(upload.get("path")).lower().endswith(_NOT_SHOWN_BY_BROWSERS):
        return gr.skip()
    try:
        return read_upload(upload, "This file")
    except FacelabError:
        return gr.skip()  # The tab reports it.
