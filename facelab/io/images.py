"""Every picture enters through `read_image`: upright, 8-bit, sRGB, on white where transparent."""

import io
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import pillow_heif
from PIL import ExifTags, ImageCms, ImageOps

from facelab.core import limits
from facelab.core.arrays import Image
from facelab.core.errors import InputError, OutputError
from facelab.io.files import PathLike, replacing

ImageLike = Image | PIL.Image.Image | PathLike

# Photo formats only: some of Pillow's other readers start outside programs.
READABLE_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "PPM", "AVIF", "HEIF", "JPEG2000")
READABLE_SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".mpo", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff"),
    *(".ppm", ".pgm", ".avif", ".heic", ".heif", ".jp2"),
}
WRITABLE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp")

pillow_heif.register_heif_opener()
# Pillow's own limit is one for the whole process, and refuses a 200-megapixel phone photo.
if PIL.Image.MAX_IMAGE_PIXELS is not None and PIL.Image.MAX_IMAGE_PIXELS < limits.PIXELS:
    PIL.Image.MAX_IMAGE_PIXELS = limits.PIXELS
    warnings.simplefilter("error", PIL.Image.DecompressionBombWarning)


def read_image(source: ImageLike) -> Image:
    """The upright `uint8` RGB array `(H, W, 3)` of a path, a PIL image or an array."""
    if isinstance(source, np.ndarray):
        return _from_array(source)
    if not isinstance(source, PIL.Image.Image | str | os.PathLike):
        raise InputError(
            f"an image is a path, a PIL image or an array, not {type(source).__name__}"
        )
    with opened(source) as picture:
        return _to_rgb(picture)


def with_alpha_kept(source: ImageLike) -> Image:
    """As `read_image`, but an RGBA array stays one."""
    is_rgba = isinstance(source, np.ndarray) and source.shape[2:] == (4,) and source.size > 0
    return (
        np.asarray(source)
        if is_rgba and np.asarray(source).dtype == np.uint8
        else read_image(source)
    )


@contextmanager
def opened(source: PIL.Image.Image | PathLike) -> Iterator[PIL.Image.Image]:
    """The upright picture. Whatever goes wrong in decoding it becomes an InputError."""
    name = name_of(source, "the image")
    try:
        if isinstance(source, PIL.Image.Image):
            limits.check(name, source.width * source.height, limits.PIXELS, "pixels")
            yield ImageOps.exif_transpose(source)
            return
        if (size := Path(source).stat().st_size) == 0 and Path(source).is_file():
            raise InputError(f"{name}: the file is empty, so it is not an image")
        limits.check(name, size, limits.IMAGE_BYTES, "bytes")
        with PIL.Image.open(source, formats=READABLE_FORMATS) as picture:
            limits.check(name, picture.width * picture.height, limits.PIXELS, "pixels")
            ImageOps.exif_transpose(picture, in_place=True)
            yield picture
    except PIL.UnidentifiedImageError as error:
        raise InputError(f"{name}: not an image in a format that facelab reads") from error
    except (PIL.Image.DecompressionBombError, PIL.Image.DecompressionBombWarning) as error:
        most = limits.PIXELS // 10**6
        raise InputError(f"{name}: it is over the limit of {most} megapixels") from error
    except (MemoryError, InputError):
        raise
    except Exception as error:  # Decoders raise many unrelated types on damaged data.
        cause = getattr(error, "strerror", None) or f"can't be read: {' '.join(str(error).split())}"
        raise InputError(f"{name}: {cause}") from error


def images_under(folder: Path) -> list[Path]:
    """The pictures in a folder and its subfolders, in order. Hidden files don't count."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in READABLE_SUFFIXES
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def name_of(source: ImageLike, otherwise: str) -> str:
    """What to call an image in a message."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else otherwise


def check_writable(path: PathLike) -> str:
    if (suffix := Path(path).suffix.lower()) not in WRITABLE_SUFFIXES:
        raise InputError(f"{path}: a picture's name must end in {', '.join(WRITABLE_SUFFIXES)}")
    return suffix


def write_image(path: PathLike, image: ImageLike) -> None:
    """Write a picture without metadata, in the format of the suffix. Only JPEG is lossy.

    PNG and WebP keep an RGBA array's transparency; the others lay it on white.
    """
    data = encode_image(path, image)
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def encode_image(path: PathLike, image: ImageLike) -> bytes:
    suffix = check_writable(path)
    pixels = with_alpha_kept(image) if suffix in (".png", ".webp") else read_image(image)
    order = cv2.COLOR_RGBA2BGRA if pixels.shape[2] == 4 else cv2.COLOR_RGB2BGR
    encoded, data = cv2.imencode(suffix, cv2.cvtColor(pixels, order))
    if not encoded:
        raise OutputError(f"{path}: the picture is too large for this format")
    return data.tobytes()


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
    levels = np.asarray(picture)
    bits = picture.getexif().get(ExifTags.Base.BitsPerSample)
    grey = (levels >> (4 if bits == 12 else 8)).clip(0, 255).astype(np.uint8)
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
