"""Photo inputs, and the examples that fill them."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import gradio as gr

from facelab.core.arrays import Image
from facelab.core.errors import FacelabError, InputError
from facelab.io import archives
from facelab.io.images import read_image, write_image
from facelab.ui import storage
from facelab.viz.model_card import encoded

# An upload as Gradio describes it. Events take it with `preprocess=False`, because Gradio's own
# decoding clips 16-bit files and drops transparency.
Upload = dict[str, Any]

_NOT_SHOWN_BY_BROWSERS = (".heic", ".heif", ".tif", ".tiff", ".pgm", ".ppm", ".jp2")
# The page alone remembers the photo. The buttons show once there is one, except where it came from.
_REMEMBER = """(photo) => {
  const own = document.getElementById("BUTTON");
  own?.classList.toggle("source", Boolean(photo?.path));
  if (!photo?.path) return;
  for (const other of document.querySelectorAll(".carry"))
    other.classList.toggle("source", other === own);
  window.facelabPhoto = JSON.parse(JSON.stringify(photo));
  document.body.classList.add("has-photo");
}"""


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
    carry = gr.Button(
        "Use my last photo", size="sm", elem_id=f"{elem_id}-carry", elem_classes="carry"
    )
    photo.change(None, photo, None, js=_REMEMBER.replace("BUTTON", f"{elem_id}-carry"))
    carry.click(None, None, photo, js="() => ({ ...window.facelabPhoto })")
    return photo


def read_upload(upload: Upload, label: str) -> Image:
    """Read the raw file. An error calls it `label`."""
    with naming(path := upload_path(upload, label), label):
        return read_image(path)


def upload_path(upload: Upload, label: str) -> Path:
    if not isinstance(upload, dict) or not storage.holds(upload.get("path")):
        raise InputError(f"{label}: upload it as a file")
    if not (path := Path(upload["path"]).resolve()).is_file():
        raise InputError(f"{label}: it has expired; upload it again")
    return path


@contextmanager
def naming(path: Path, label: str | None = None) -> Iterator[None]:
    """Keep the server's folders out of an error about a file."""
    try:
        yield
    except FacelabError as error:
        raise type(error)(str(error).replace(str(path), label or path.name)) from error


def gather(uploads: Sequence[Upload], folder: Path) -> None:
    """Put the uploaded files, and what uploaded zips hold, into one folder."""
    paths = [upload_path(upload, upload_name(upload)) for upload in uploads]
    archives.check_total("The upload", [n for path in paths for n in archives.unpacked_sizes(path)])
    for path in paths:
        if path.suffix.lower() == ".zip":
            archives.unpack(path, folder)
        else:
            shutil.copyfile(path, archives.free_name(folder, path.name))


def data_uri(image: Image) -> str:
    """A picture for the page. Transparency needs PNG, and JPEG is quicker."""
    kind = "png" if image.shape[2] == 4 else "jpeg"
    return f"data:image/{kind};base64,{encoded(image, f'.{kind}')}"


def upload_name(upload: Upload) -> str:
    return Path(str(upload.get("path"))).name if isinstance(upload, dict) else "The file"


def _make_visible(upload: Upload | None) -> Iterator[Any]:
    """Swap a format that browsers can't show for a PNG of the same name and pixels."""
    if upload is None or not upload_name(upload).lower().endswith(_NOT_SHOWN_BY_BROWSERS):
        yield gr.skip()
        return
    try:
        with storage.scratch() as folder:
            path = Path(folder, upload_name(upload)).with_suffix(".png")
            write_image(path, read_upload(upload, "This file"))
            yield str(path)
    except FacelabError:
        yield gr.skip()  # The tab reports it.
