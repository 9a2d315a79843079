"""Seeded properties of the readers. Those of the mesh and the warp are beside their other tests."""

import numpy as np
import pytest

import facelab
from facelab.io.points import SUFFIXES

SIZE = (640, 480)
PRECISION = {".xml": 0.5}


def random_file(folder, suffix, rng):
    points = rng.uniform(-50, 700, (rng.choice([1, 2, 5, 58, 68, 189]), 2))
    facelab.write_points(path := folder / f"a{suffix}", points, SIZE)
    return path, points


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("seed", range(15))
def test_any_mix_of_habits_reads_as_the_clean_file(tmp_path, suffix, seed):
    rng = np.random.default_rng(seed)
    path, points = random_file(tmp_path, suffix, rng)
    lines = path.read_text().splitlines()
    habits = [
        lambda: [f"{line} \t" for line in lines],
        lambda: [row for line in lines for row in [line, ""][: rng.integers(1, 3)]],
    ]
    if suffix == ".csv":
        habits += [
            lambda: [line.replace(",", ";").replace(".", ",") for line in lines],
            lambda: ["My points", *lines],
            lambda: [line.upper() for line in lines],
        ]
    elif suffix != ".xml":
        habits += [lambda: [rng.choice(["\t", "  "]).join(line.split()) for line in lines]]
    for habit in habits:
        lines = habit() if rng.random() < 0.6 else lines
    text = rng.choice(["\n", "\r\n", "\r"]).join(lines)
    path.write_bytes(text.encode(rng.choice(["utf-8", "utf-8-sig"])))
    assert facelab.read_points(path, SIZE) == pytest.approx(points, abs=PRECISION.get(suffix, 1e-3))


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@pytest.mark.parametrize("suffix", [*SUFFIXES, ".png", ".jpg", ".webp", ".tif", ".bmp"])
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path, hopper, suffix):
    rng, refused = np.random.default_rng(0), 0
    if suffix in SUFFIXES:
        path, read = random_file(tmp_path, suffix, rng)[0], lambda p: facelab.read_points(p, SIZE)
    else:
        path, read = tmp_path / f"a{suffix}", facelab.read_image
        facelab.write_image(path, hopper[:24, :24])
    clean = np.fromfile(path, np.uint8)
    for _ in range(100):
        data = clean[: rng.choice([len(clean), rng.integers(1, len(clean))])].copy()
        data[rng.integers(len(data), size=2)] = rng.integers(128, size=2)
        data.tofile(path)
        try:
            assert np.isfinite(read(path)).all()
        except facelab.InputError as error:
            assert str(error).startswith(str(path)) and "\n" not in str(error)
            refused += 1
    assert refused > 20
