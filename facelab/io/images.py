"""Every picture enters through `read_image`: upright, 8-bit, sRGB, on white where transparent."""

import io
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
import PIL.Image
import pillow_heif
from numpy.typing import ArrayLike
from PIL import ExifTags, ImageCms, ImageOps

from facelab.core import limits
from facelab.core.arrays import Floats, Image
from facelab.core.errors import InputError, OutputError
from facelab.core.geometry import shrunk
from facelab.io.files import PathLike, as_path, replacing
from facelab.io.history import recorded_history, with_history

# Also a `Portrait`, and whatever else speaks NumPy's array protocol, such as a tensor.
ImageLike = ArrayLike | PIL.Image.Image | PathLike | bytes | BinaryIO

# Photo formats only: some of Pillow's other readers start outside programs.
READABLE_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "PPM", "AVIF", "HEIF", "JPEG2000")
READABLE_SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".mpo", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff"),
    *(".ppm", ".pgm", ".avif", ".heic", ".heif", ".jp2"),
}
WRITABLE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp")

# Most of these are TIFFs whose first picture is a thumbnail, which Pillow would read instead.
RAW_SUFFIXES = {
    *(".dng", ".cr2", ".cr3", ".crw", ".nef", ".nrw", ".arw", ".orf", ".rw2", ".raf", ".pef"),
    *(".srw", ".raw"),
}
PREVIEW_SIDE = 800
_MOST_SIDES = {".webp": 16_383, ".jpg": 65_500, ".jpeg": 65_500}
_PILLOWS_OWN_LIMIT = 2**30 // 4 // 3
# For each EXIF orientation: the stored (x, y) as multiples of the upright x and y.
_STORED_AXES = {
    2: [[-1, 0], [0, 1]], 3: [[-1, 0], [0, -1]], 4: [[1, 0], [0, -1]], 5: [[0, 1], [1, 0]],
    6: [[0, 1], [-1, 0]], 7: [[0, -1], [-1, 0]], 8: [[0, -1], [1, 0]],
}  # fmt: skip

pillow_heif.register_heif_opener()
# Pillow has one limit for the whole process, and its default refuses a 200-megapixel phone photo.
# A limit that the host program has set stays.
if PIL.Image.MAX_IMAGE_PIXELS == _PILLOWS_OWN_LIMIT:
    PIL.Image.MAX_IMAGE_PIXELS = limits.PIXELS
    warnings.simplefilter("error", PIL.Image.DecompressionBombWarning)


def read_image(source: ImageLike) -> Image:
    """Read a picture upright, in 8-bit sRGB, and on white where it is transparent.

    Parameters
    ----------
    source : path, bytes, open file, PIL image, array, tensor or Portrait
        An array is `uint8`: grey, RGB or RGBA. A tensor may have its channels first.

    Returns
    -------
    (H, W, 3) uint8 array

    Examples
    --------
    >>> facelab.read_image("a.jpg").shape[2]
    3
    """
    if not _is_encoded(source):
        return _from_array(_as_array(source))
    with opened(source) as picture:
        return _to_rgb(picture)


def with_alpha_kept(source: ImageLike) -> Image:
    """As `read_image`, but an RGBA array stays one."""
    if _is_encoded(source):
        return read_image(source)
    array = _as_array(source)
    is_rgba = array.shape[2:] == (4,) and array.size > 0 and array.dtype == np.uint8
    return array if is_rgba else _from_array(array)


def is_one_image(source: object) -> bool:
    """As against a list or a stack of them."""
    return _is_encoded(source) or (hasattr(source, "__array__") and np.ndim(source) < 4)


def rereadable(source: ImageLike) -> ImageLike:
    """An open file gives its bytes only once."""
    return source.read(limits.IMAGE_BYTES + 1) if hasattr(source, "read") else source


@contextmanager
def opened(source: Any, upright: bool = True) -> Iterator[PIL.Image.Image]:
    """The picture. Whatever goes wrong in decoding it becomes an InputError.

    Only the header has been read if it needn't be `upright`.
    """
    name = name_of(source, "the image")
    try:
        if isinstance(source, PIL.Image.Image):
            limits.check(name, source.width * source.height, limits.PIXELS, "pixels")
            yield ImageOps.exif_transpose(source)
            return
        with PIL.Image.open(_checked_file(source, name), formats=READABLE_FORMATS) as picture:
            limits.check(name, picture.width * picture.height, limits.PIXELS, "pixels")
            if upright:
                ImageOps.exif_transpose(picture, in_place=True)
            yield picture
    except PIL.UnidentifiedImageError as error:
        raise InputError(f"{name}: not an image in a format that facelab reads") from error
    except (PIL.Image.DecompressionBombError, PIL.Image.DecompressionBombWarning) as error:
        most = (PIL.Image.MAX_IMAGE_PIXELS or limits.PIXELS) / 10**6
        raise InputError(f"{name}: it is over the limit of {most:g} megapixels") from error
    except (MemoryError, InputError):
        raise
    except Exception as error:  # Decoders raise many unrelated types on damaged data.
        cause = getattr(error, "strerror", None) or f"can't be read: {' '.join(str(error).split())}"
        raise InputError(f"{name}: {cause}") from error


def frame_count(path: PathLike) -> int:
    """Of an animation, or the pages of a TIFF. A phone's HEIC or JPEG counts as one photo."""
    if Path(path).suffix.lower() in (".jpg", ".jpeg", ".jfif", ".mpo", ".heic", ".heif"):
        return 1
    with opened(path, upright=False) as picture:
        return getattr(picture, "n_frames", 1)


def history_of(path: PathLike) -> tuple[str, ...]:
    """The steps that facelab has recorded in a picture."""
    with opened(path, upright=False) as picture:
        return recorded_history(picture.info)


def date_taken(path: PathLike) -> datetime | None:
    """As the camera's clock had it."""
    with opened(path, upright=False) as picture:
        exif = picture.getexif()
        stamp = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
        stamp = str(stamp or exif.get(ExifTags.Base.DateTime))
    with suppress(ValueError):  # A camera whose clock wasn't set writes zeros or spaces.
        return datetime.strptime(stamp[:19].replace("-", ":"), "%Y:%m:%d %H:%M:%S")
    return None


def to_stored_pixels(path: PathLike) -> Floats:
    """The map from the upright photo to its pixels as they are stored, before any EXIF turn."""
    matrix = np.eye(3)
    with opened(path, upright=False) as picture:
        if axes := _STORED_AXES.get(picture.getexif().get(ExifTags.Base.Orientation, 1)):
            matrix[:2, :2] = axes
            matrix[:2, 2] = (np.sum(axes, axis=1) < 0) * np.subtract(picture.size, 1)
    return matrix


def name_of(source: object, otherwise: str) -> str:
    """What to call an image in a message."""
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return os.fspath(name) if name and isinstance(name, str | os.PathLike) else otherwise


def preview_png(image: Image) -> bytes:
    """For a notebook."""
    return encode_image("preview.png", shrunk(image, PREVIEW_SIDE))


def check_writable(path: PathLike) -> str:
    if (suffix := as_path(path).suffix.lower()) not in WRITABLE_SUFFIXES:
        raise InputError(f"{path}: a picture's name must end in {', '.join(WRITABLE_SUFFIXES)}")
    return suffix


def write_image(path: PathLike, image: ImageLike) -> None:
    """Write a picture in the format of the suffix. Only JPEG is lossy.

    Parameters
    ----------
    path : path
        Ends in .png, .jpg, .webp, .tif or .bmp. The file is written whole or not at all.
    image : array, Portrait or anything that `read_image` takes
        PNG and WebP keep an RGBA array's transparency; the others lay it on white. The only
        metadata is a Portrait's `history`, in a PNG or JPEG.

    Examples
    --------
    >>> facelab.write_image("a.png", facelab.read_image("a.jpg"))
    """
    data = encode_image(path, image)
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def encode_image(path: PathLike, image: ImageLike) -> bytes:
    suffix = check_writable(path)
    pixels = with_alpha_kept(image) if suffix in (".png", ".webp") else read_image(image)
    order = cv2.COLOR_RGBA2BGRA if pixels.shape[2] == 4 else cv2.COLOR_RGB2BGR
    if max(pixels.shape) <= _MOST_SIDES.get(suffix, 1_000_000):
        encoded, data = cv2.imencode(suffix, cv2.cvtColor(pixels, order))
        if encoded:
            return with_history(data.tobytes(), suffix, getattr(image, "history", ()))
    raise OutputError(f"{path}: the picture is too large for this format")


def _is_encoded(source: object) -> bool:
    kinds = PIL.Image.Image | str | os.PathLike | bytes | bytearray | memoryview
    return isinstance(source, kinds) or hasattr(source, "read")


def _checked_file(source: Any, name: str) -> Any:
    is_path = isinstance(source, str | os.PathLike)
    if is_path and Path(source).suffix.lower() in RAW_SUFFIXES:
        raise InputError(f"{name}: a camera's raw file isn't read; export it as JPEG or TIFF")
    data: Any = rereadable(source)
    size = Path(source).stat().st_size if is_path else len(data)
    if size == 0 and (not is_path or Path(source).is_file()):
        raise InputError(f"{name}: the file is empty, so it is not an image")
    limits.check(name, size, limits.IMAGE_BYTES, "bytes")
    return source if is_path else io.BytesIO(data)


def _as_array(source: Any) -> Image:
    if isinstance(source, np.ndarray):
        return source
    if not hasattr(source, "__array__") and not hasattr(source, "__array_interface__"):
        kinds = "a path, bytes, an open file, a PIL image or an array"
        raise InputError(f"an image is {kinds}, not {type(source).__name__}")
    try:
        array = np.asarray(source)
    except (TypeError, RuntimeError) as error:  # Such as a tensor on a GPU.
        raise InputError(f"the image can't be read as an array: {error}") from error
    channels_first = array.ndim == 3 and len(array) in (1, 3, 4) and array.shape[2] > 4
    return array.transpose(1, 2, 0) if channels_first else array


def _from_array(array: Image) -> Image:
    channels = array.shape[2:]
    if array.dtype != np.uint8 or array.ndim < 2 or channels not in ((), (1,), (3,), (4,)):
        raise InputError(
            f"an image array must be uint8 with shape (H, W, 3), not {array.dtype} {array.shape}"
        )
    if array.size == 0:
        raise InputError("the image array is empty")
    limits.check("the image", array.shape[0] * array.shape[1], limits.PIXELS, "pixels")
    if channels == (3,):
        return np.ascontiguousarray(array)
    return _to_rgb(PIL.Image.fromarray(array[..., 0] if channels == (1,) else array))


def _to_rgb(picture: PIL.Image.Image) -> Image:
    profile = picture.info.get("icc_profile")
    if picture.mode == "F":
        raise ValueError("floating-point pixels have no set range; save it with 8 or 16 bits")
    if picture.mode.startswith("I"):
        picture = _to_8_bits(picture)
    alpha = None
    if picture.has_transparency_data:
        picture = picture.convert("LA" if picture.mode in ("1", "L", "LA") else "RGBA")
        alpha = picture.getchannel("A")
        picture = picture.convert(picture.mode.removesuffix("A"))
    picture = _to_srgb(picture, profile)
    if alpha is not None:
        picture = PIL.Image.composite(picture, PIL.Image.new("RGB", picture.size, "white"), alpha)
    return np.array(picture)


def _to_8_bits(picture: PIL.Image.Image) -> PIL.Image.Image:
    """Deep grey, which Pillow's own conversion would clip to white."""
    tags, levels = picture.getexif(), np.asarray(picture)
    bits, signed = tags.get(ExifTags.Base.BitsPerSample), tags.get(ExifTags.Base.SampleFormat) == 2
    if bits == 32 and not signed:
        levels = levels.view(np.uint32)  # Pillow holds them as signed.
    inverted = tags.get(ExifTags.Base.PhotometricInterpretation) == 0
    low, high = int(levels.min()), int(levels.max())
    # Programs store narrow levels in wide integers, so the largest level tells the range.
    depths = [12] if bits == 12 else [16] if inverted else [8, 16, 24, 32]
    depth = next((depth for depth in depths if max(high, -low - 1) < 2**depth), depths[-1])
    if signed and depth == bits and low < -(2 ** (depth - 4)):  # Black is the most negative.
        grey = (levels >> (depth - 8)) + 128
    else:
        grey = levels >> (depth - 8 - (signed and depth == bits))
    grey = grey.clip(0, 255).astype(np.uint8)
    if inverted:
        grey = 255 - grey
    if "transparency" in picture.info:
        grey[levels == picture.info["transparency"]] = 255
    return PIL.Image.fromarray(grey)


def _to_srgb(picture: PIL.Image.Image, profile: bytes | None) -> PIL.Image.Image:
    if picture.mode not in ("RGB", "L", "CMYK"):
        picture = picture.convert("RGB")
    if profile:
        try:
            embedded = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            srgb = ImageCms.createProfile("sRGB")
            transform = ImageCms.buildTransform(embedded, srgb, picture.mode, "RGB")
            if picture.mode != "RGB" or _changes_colours(transform):
                return transform.apply(picture)
        except (OSError, ImageCms.PyCMSError):
            pass  # Browsers also show a picture with a broken profile as sRGB.
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def _changes_colours(transform: ImageCms.ImageCmsTransform) -> bool:
    """Most profiles are sRGB under some name, and converting costs more than decoding."""
    cube = np.mgrid[0:256:17, 0:256:17, 0:256:17].reshape(3, 1, -1).T.astype(np.uint8)
    converted = np.asarray(transform.apply(PIL.Image.fromarray(cube)))
    return bool(cv2.absdiff(converted, np.ascontiguousarray(cube)).max() > 1)
