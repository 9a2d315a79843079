"""Limits, and failures that must leave nothing behind."""

import io
import resource
import signal
import struct
import subprocess
import sys
import zlib

import numpy as np
import PIL.Image
import pytest

import facelab
from facelab.core import limits


def png_that_claims(width, height):
    file = io.BytesIO()
    PIL.Image.new("1", (1, 1)).save(file, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + file.getvalue()[24:29]
    return (
        file.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + file.getvalue()[33:]
    )


@pytest.mark.parametrize("side", [17_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(run, tmp_path, side):
    (tmp_path / "huge.png").write_bytes(png_that_claims(side, side))
    result = run("detect", "huge.png")
    assert result.stderr == "error: huge.png: it is over the limit of 260 megapixels\n"


def test_a_200_megapixel_photo_passes(run, tmp_path, hopper):
    canvas = PIL.Image.new("L", (16320, 12240), 128)
    canvas.paste(PIL.Image.fromarray(hopper).convert("L").resize((2048, 2400)), (9000, 5000))
    canvas.save(tmp_path / "phone.jpg")
    result = run("nose", "phone.jpg")
    assert result.stderr == "phone.jpg: 1 face found\n"
    tip = np.array(result.stdout.splitlines()[1].split(",")[7:9], float)
    assert tip == pytest.approx(4 * facelab.nose(hopper)[0].points[0] + (9000, 5000), abs=10)


def test_a_panorama_over_32767_px(hopper):
    strip = np.zeros((300, 40_000, 3), np.uint8)
    strip[:, -256:] = hopper[::2, ::2]
    expected = facelab.nose(hopper)[0].points / 2 + (40_000 - 256, 0)
    assert facelab.nose(strip)[0].points == pytest.approx(expected, abs=2)


@pytest.mark.parametrize(
    ("name", "size", "read"),
    [
        ("a.tif", limits.IMAGE_BYTES, facelab.read_image),
        ("a.csv", limits.TEXT_BYTES, facelab.read_points),
        ("a.xml", limits.TEXT_BYTES, facelab.read_points),
    ],
)
def test_a_huge_file_is_refused_unread(tmp_path, name, size, read):
    with (tmp_path / name).open("wb") as file:
        file.truncate(size + 1)
    with pytest.raises(facelab.InputError, match="MB is over the limit"):
        read(tmp_path / name)


def test_huge_jobs_are_refused(hopper):
    with pytest.raises(facelab.InputError, match="so small a min_face"):
        facelab.detect(np.zeros((4000, 6000, 3), np.uint8), "hog-svm", min_face=8)
    with pytest.raises(facelab.InputError, match="frames is over the limit"):
        facelab.morph([hopper] * 60, 10_000, points=[[(9, 9)]] * 60, hold=10_000, align=False)


@pytest.mark.parametrize(
    "words",
    [
        "landmarks a.jpg -o out.png",
        "landmarks a.jpg -o out.json",
        "landmarks clip.mp4 -o new.csv -o out.mp4",
        "morph a.jpg a.jpg --frames 3 -o out.mp4",
        "morph a.jpg a.jpg --frames 3 -o out.gif",
        "morph a.jpg a.jpg --frames 3 -o out.webp",
        "morph a.jpg a.jpg --frames 3 -o out",
    ],
)
def test_a_full_disk_keeps_the_old_file(run, tmp_path, words):
    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    name = words.split()[-1]
    facelab.write_video(tmp_path / "clip.mp4", [tmp_path / "a.jpg"] * 9)
    (old := tmp_path / (name if "." in name else "out/frame_0001.png")).parent.mkdir(exist_ok=True)
    old.write_text("old")
    before = set(tmp_path.rglob("*"))
    command = [sys.executable, "-Bm", "facelab", *words.split(), "--force"]
    result = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, preexec_fn=fill_disk
    )
    assert result.returncode == 1 and result.stderr.count("\n") == 1, result.stderr
    assert result.stderr.startswith(f"error: {name}: can't be written: File too large")
    assert old.read_text() == "old" and set(tmp_path.rglob("*")) == before


def test_a_one_pixel_picture_has_no_face(run, tmp_path):
    facelab.write_image(tmp_path / "dot.png", np.zeros((1, 1, 3), np.uint8))
    assert run("landmarks", "dot.png").stderr == "dot.png: no face found\n"
    assert (
        run("morph", "a.jpg", "dot.png", "-o", "m.mp4").stderr == "error: dot.png: no face found\n"
    )
