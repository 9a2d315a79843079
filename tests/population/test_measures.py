"""Measures on worked shapes, and the tables and files that R reads."""

import csv

import numpy as np
import pytest
from scipy.spatial import procrustes
from skimage.color import rgb2lab

import facelab
from facelab import Population, Portrait, Template
from facelab.core.geometry import apply, similarity

WEBMORPH = Template.load("webmorph189")
CENTRED = WEBMORPH.shape - WEBMORPH.shape.mean(axis=0)
SYMMETRIC = (CENTRED + CENTRED[WEBMORPH.twins] * (-1, 1)) / 2
COLOUR = (200, 150, 120)


def drawn(shape, scale=2, angle=0.0):
    points = apply(similarity((0, 0), (200, 200), scale, angle), shape)
    return Portrait(np.full((400, 400, 3), COLOUR, np.uint8), points, WEBMORPH)


def test_the_width_to_height_ratio_is_webmorphrs_whatever_the_tilt():
    x, y = SYMMETRIC.T
    expected = (x[112:115].max() - x[109:112].min()) / (y[90] - y[[20, 25]].min())
    rows = facelab.measure(
        [drawn(SYMMETRIC), drawn(SYMMETRIC, 1.3, 0.4), drawn(SYMMETRIC * (1.1, 1))]
    )
    assert [row["fwhr"] for row in rows] == pytest.approx([expected, expected, 1.1 * expected])


def test_asymmetry_and_distance_are_procrustes_distances():
    bent = SYMMETRIC.copy()
    bent[WEBMORPH.indices("mouth"), 0] += 2
    even, uneven = facelab.measure([drawn(SYMMETRIC, 1.5, 0.3), drawn(bent)])
    face, mirrored = bent[WEBMORPH.face], (bent[WEBMORPH.twins] * (-1, 1))[WEBMORPH.face]
    # scipy may also reflect, which a relabelled mirror image never needs.
    assert even["asymmetry"] < 1e-9 and uneven["asymmetry"] == pytest.approx(
        procrustes(face, mirrored)[2] ** 0.5, rel=0.01
    )
    half = procrustes(face, SYMMETRIC[WEBMORPH.face])[2] ** 0.5 / 2
    assert [row["distance_from_average"] for row in (even, uneven)] == pytest.approx(
        [half] * 2, rel=0.01
    )


def test_the_axis_runs_from_one_group_to_the_other():
    faces = [
        drawn(SYMMETRIC * (1 + 0.04 * share, 1), 1 + share / 3, share) for share in (0, 1, 0.25, 2)
    ]
    rows = facelab.measure(faces, groups=["narrow", "wide", None, None], axis=("narrow", "wide"))
    assert [row["axis_score"] for row in rows] == pytest.approx([0, 1, 0.25, 2], abs=0.05)


def test_distances_and_colours():
    [row] = facelab.measure(
        drawn(SYMMETRIC, 2, 1), distances=[("left_pupil", 1)], regions=["mouth"]
    )
    assert row["distance_left_pupil_1"] == pytest.approx(4 * SYMMETRIC[1, 0])
    assert [row[f"mouth_{c}"] for c in "Lab"] == pytest.approx(
        rgb2lab(np.uint8([[COLOUR]]))[0, 0], abs=0.03
    )


def test_the_command_writes_a_row_a_face(command, tmp_path):
    assert command("measure a.jpg blank.png --distance chin,trichion -o m.csv").returncode == 1
    [row] = csv.DictReader((tmp_path / "m.csv").read_text().splitlines())
    [expected] = facelab.measure("a.jpg", distances=[("chin", "trichion")])
    assert row.keys() == expected.keys() and float(row["fwhr"]) == pytest.approx(
        expected["fwhr"], abs=1e-4
    )
    command("measure a.jpg --model imm58 -o imm.csv")
    assert next(csv.DictReader((tmp_path / "imm.csv").read_text().splitlines()))["fwhr"] == "NA"


def test_scores_and_loadings_rebuild_the_shapes_and_leave_out_the_hair(command, tmp_path):
    rng, hair = np.random.default_rng(0), WEBMORPH.indices("hair")
    shapes = [SYMMETRIC * (1 + 0.03 * n, 1) for n in range(5)]
    for shape in shapes:
        shape[hair] += rng.normal(0, 4, (len(hair), 2))
    Population.build(map(drawn, shapes), without=["hair"]).save("own.npz")
    for table in ("scores", "loadings"):
        command(f"pca {table} --kind procrustes --population own.npz -o {table}.csv")
    scores, loadings = (
        list(csv.DictReader((tmp_path / f"{n}.csv").read_text().splitlines()))
        for n in ("scores", "loadings")
    )
    first = [row for row in loadings if row["component"] == "1"]
    assert float(first[0]["share"]) > 0.999 and len(first) == 189 - len(hair)
    rebuilt = [
        [
            float(r[f"mean_{a}"]) + float(r[a]) * float(r["sd"]) * float(scores[4]["pc1"])
            for a in "xy"
        ]
        for r in first
    ]
    assert procrustes(rebuilt, np.delete(shapes[4], hair, axis=0))[2] < 1e-5


@pytest.mark.parametrize(
    "text",
    [
        "LM=2\n3.0 47.0\n10.5 29.0\nIMAGE=a.jpg\nID=0\nSCALE=0.02\n",
        "lm=2\r\n3,0 47,0\r\n10,5 29,0\r\nCURVES=1\r\nPOINTS=1\r\n1 1\r\nID=a\r\n",
        "LM=2\n1\t-1\n2\t-2\nID=b\nLM=2\n3\t-2\n10.5\t-20\nID=a",
    ],
)
def test_tps_files_of_other_programs(tmp_path, text):
    (tmp_path / "a.tps").write_bytes(text.encode())
    assert facelab.read_points(tmp_path / "a.tps", (100, 50), image="a.jpg").tolist() == [
        [3, 2],
        [10.5, 20],
    ]


def test_a_sets_tps_file_is_what_geomorph_reads(command, tmp_path, astronaut):
    facelab.write_image("b.png", astronaut)
    command("landmarks a.jpg b.png -o all.tps")
    lines = (tmp_path / "all.tps").read_text().splitlines()
    x, y = np.loadtxt([line for line in lines if "=" not in line])[68:].T
    assert [line for line in lines if line.startswith(("LM", "ID"))] == [
        "LM=68",
        "ID=a",
        "LM=68",
        "ID=b",
    ]
    assert np.c_[x, 511 - y] == pytest.approx(facelab.landmarks(astronaut)[0].points, abs=0.001)
