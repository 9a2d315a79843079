import numpy as np
import PIL.Image
import pytest
import tifffile
from PIL import ImageCms

import facelab
from facelab.io.inputs import images_under

# How a camera stores an upright picture under each EXIF orientation.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.transpose(1, 0, 2),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).transpose(1, 0, 2),
    8: lambda a: np.rot90(a, -1),
}


def difference(first, second):
    return np.abs(first.astype(int) - second).mean()


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", STORED)
def test_exif_orientation(tmp_path, hopper, orientation, suffix):
    upright, path, exif = hopper[100:220, 200:300], tmp_path / f"é 写真{suffix}", PIL.Image.Exif()
    exif[274] = orientation
    PIL.Image.fromarray(STORED[orientation](upright)).save(path, exif=exif, quality=95)
    assert difference(facelab.read_image(path), upright) < 4
    with PIL.Image.open(path) as picture:
        assert difference(facelab.read_image(picture), upright) < 4


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pgm"])
def test_16_bit_grey_is_not_clipped(tmp_path, hopper, suffix):
    grey = hopper[..., 1]
    PIL.Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / f"deep{suffix}")
    assert (facelab.read_image(tmp_path / f"deep{suffix}") == grey[..., None]).all()


@pytest.mark.parametrize(("mode", "suffix"), [("RGBA", ".png"), ("LA", ".png"), ("RGBA", ".gif")])
def test_transparency_lies_on_white(tmp_path, mode, suffix):
    picture = PIL.Image.fromarray(np.array([[[0, 0, 0, 0], [0, 0, 0, 255]]], np.uint8))
    picture.convert(mode).save(tmp_path / f"a{suffix}")
    assert facelab.read_image(tmp_path / f"a{suffix}").tolist() == [[[255] * 3, [0] * 3]]


def test_a_colour_profile_is_applied(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"temp").replace(b"bXYZ", b"rXYZ").replace(b"temp", b"bXYZ")
    PIL.Image.new("RGB", (2, 2), "red").save(tmp_path / "a.png", icc_profile=swapped)
    assert difference(facelab.read_image(tmp_path / "a.png"), np.array([0, 0, 255])) < 2


@pytest.mark.parametrize("name", ["avif", "bmp", "gif", "heif", "jpg", "tif", "webp", "Lab.tif"])
def test_encodings_of_one_picture_read_alike(data, name):
    folder = data / "formats" / "pillow"
    clean = facelab.read_image(folder / "hopper.png")
    assert difference(facelab.read_image(folder / f"hopper.{name}"), clean) < 10


def test_bad_files_are_named(tmp_path, hopper):
    facelab.write_image(tmp_path / "whole.jpg", hopper)
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "whole.jpg").read_bytes()[:9000])
    (tmp_path / "empty.jpg").touch()
    for name, cause in {"cut": "truncated", "empty": "not an image", "gone": "No such"}.items():
        with pytest.raises(facelab.InputError, match=f"{name}.jpg: .*{cause}"):
            facelab.read_image(tmp_path / f"{name}.jpg")


@pytest.mark.parametrize(
    "bad",
    [np.zeros((8, 8, 3)), np.zeros((3, 8, 8), np.uint8), np.zeros((0, 8, 3), np.uint8), None],
)
def test_bad_arrays_are_refused(bad):
    with pytest.raises(facelab.InputError):
        facelab.read_image(bad)


@pytest.mark.parametrize("suffix", [".png", ".webp", ".TIF", ".bmp"])
def test_written_pictures_are_lossless(tmp_path, hopper, suffix):
    facelab.write_image(tmp_path / f"a{suffix}", hopper)
    assert (facelab.read_image(tmp_path / f"a{suffix}") == hopper).all()
    assert len(list(tmp_path.iterdir())) == 1


def deep(picture):
    return PIL.Image.fromarray(np.asarray(picture.convert("L")).astype(np.uint16) * 257)


def cut_out(picture):
    """Transparent at the edges, over pixels that would show if that were dropped."""
    pixels = np.array(picture.convert("RGBA"))
    pixels[:, :100] = pixels[:, -100:] = (255, 0, 0, 0)
    return PIL.Image.fromarray(pixels)


@pytest.mark.parametrize(
    ("name", "change", "options"),
    [
        ("progressive.JPG", None, {"progressive": True}),
        ("cmyk.jpeg", lambda picture: picture.convert("CMYK"), {}),
        ("grey.jpg", lambda picture: picture.convert("L"), {}),
        ("stereo.mpo", None, {"save_all": True, "append_images": [PIL.Image.new("RGB", (9, 9))]}),
        ("palette.png", lambda picture: picture.quantize(), {}),
        ("deep.PNG", deep, {}),
        ("cut out.png", cut_out, {}),
        *(
            (f"Ünï 写真.{kind}", None, {})
            for kind in ("webp", "GIF", "bmp", "tiff", "HEIC", "avif")
        ),
    ],
)
def test_every_encoding_gives_the_same_face(tmp_path, hopper, name, change, options):
    picture = PIL.Image.fromarray(hopper)
    (change(picture) if change else picture).save(tmp_path / name, **options)
    [face], [clean] = facelab.landmarks(tmp_path / name), facelab.landmarks(hopper)
    assert np.abs(face.points - clean.points).mean() < 1


def test_every_public_sample_is_read(data):
    samples = images_under(data / "formats")
    assert len(samples) > 190 and all(facelab.read_image(path).shape[2] == 3 for path in samples)
    for plain in data.glob("formats/pngsuite/basn*.png"):
        interlaced = plain.with_name(plain.name.replace("basn", "basi"))
        assert np.array_equal(facelab.read_image(plain), facelab.read_image(interlaced))


@pytest.mark.parametrize("name", ["grey_int32.tif", "grey_white_is_zero_16.tif"])
def test_deep_tiffs_as_programs_save_them(cases, name):
    assert np.array_equal(facelab.read_image(cases / name), facelab.read_image(cases / "grey.png"))


@pytest.mark.parametrize(
    ("dtype", "gain", "offset"),
    [
        *((dtype, 1, 0) for dtype in ("uint16", "int16", "int32", "uint32")),
        *((dtype, 257, 0) for dtype in ("uint16", "int32", "uint32")),
        ("int16", 2**7, 0),
        ("int16", 2**8, -(2**15)),
        ("int32", 2**23, 0),
        ("int32", 2**24, -(2**31)),
        ("uint32", 0x01010101, 0),
    ],
)
def test_every_range_of_integer_levels(tmp_path, hopper, dtype, gain, offset):
    grey = hopper[..., 1]
    tifffile.imwrite(tmp_path / "a.tif", (grey.astype(np.int64) * gain + offset).astype(dtype))
    assert np.array_equal(facelab.read_image(tmp_path / "a.tif")[..., 0], grey)


def test_what_people_have_is_an_image(tmp_path, hopper):
    import torch

    facelab.write_image(path := tmp_path / "a.png", hopper)
    tensor = torch.tensor(hopper)
    with path.open("rb") as file:
        for source in (path.read_bytes(), file, tensor, tensor.permute(2, 0, 1)):
            assert np.array_equal(facelab.read_image(source), hopper)
    for wrong in (tensor.float(), b"", b"junk", 7, {}):
        with pytest.raises(facelab.InputError):
            facelab.read_image(wrong)


def test_replacing_a_file_keeps_its_permissions_and_its_links(tmp_path, hopper):
    (real := tmp_path / "private.png").touch(0o600)
    (link := tmp_path / "link.png").symlink_to(real)
    facelab.write_image(link, hopper)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600
    assert np.array_equal(facelab.read_image(real), hopper)
    facelab.write_frames(tmp_path, [hopper])
    (tmp_path / "frame_0001.png").chmod(0o600)
    facelab.write_frames(tmp_path, [hopper])
    assert (tmp_path / "frame_0001.png").stat().st_mode & 0o777 == 0o600
