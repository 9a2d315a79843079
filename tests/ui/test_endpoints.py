"""The endpoints, as gradio_client calls them."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import av
import numpy as np
import PIL.Image
import pytest
from gradio_client import handle_file
from gradio_client.exceptions import AppError

import facelab
from facelab.ui.photos import ASTRONAUT, HOPPER

PAIR = [handle_file(ASTRONAUT), handle_file(HOPPER)]


RELEASED = {
    "/detect": {"photo": None, "model": "cnn", "threshold": 0.5, "min_face": None},
    "/landmarks": {"photo": None, "model": None, "max_faces": None},
    "/nose": {"photo": None, "model": "accurate"},
    "/track": {"video": None, "format": None, "model": "fast"},
    "/morph": {"photos": None, "frames": 45, "size": None, "format": None},
    "/average": {"photos": None, "size": "512x512"},
    "/caricature": {"photo": None, "strength": 0.5, "population": "london"},
    "/transform": {
        "photo": None,
        "source": "neutral",
        "target": "smiling",
        "shape": 1,
        "texture": 1,
        "population": "london",
    },
}


def test_released_endpoints_keep_their_arguments(client):
    described = client.view_api(return_format="dict")["named_endpoints"]
    for name, arguments in RELEASED.items():
        first = described[name]["parameters"][: len(arguments)]
        assert [(p["parameter_name"], p["parameter_default"]) for p in first] == [
            *arguments.items()
        ]


def test_every_other_endpoint_gives_a_file(client, photos):
    first, second = handle_file(photos.a), handle_file(photos.b)
    small = {"photo": first, "photos": [first, second], "frames": 2, "add": ["colour:1=2"]}
    for name, described in client.view_api(return_format="dict")["named_endpoints"].items():
        if name not in RELEASED:
            taken = small.keys() & {own["parameter_name"] for own in described["parameters"]}
            result = client.predict(**{own: small[own] for own in taken}, api_name=name)
            assert Path(result).stat().st_size > 100, name


@pytest.mark.parametrize("end", [HOPPER, "."])
def test_a_transforms_end_is_never_a_path_on_the_server(client, end):
    with pytest.raises(AppError, match="has no members"):
        client.predict(PAIR[0], end, api_name="/transform")


def test_zero_and_empty_text_still_mean_the_default(client):
    assert len(client.predict(PAIR[0], "cnn", 0.5, 0, api_name="/detect")["faces"]) == 1
    assert len(client.predict(PAIR[0], "fast", 0, api_name="/landmarks")["faces"]) == 1
    assert facelab.read_image(client.predict(PAIR, "", api_name="/average")).shape == (512, 512, 3)


def test_a_hosts_model_is_called_by_its_name(client):
    [face] = client.predict(PAIR[1], "mine", api_name="/landmarks")["faces"]
    assert face["points"] == pytest.approx(facelab.landmarks(HOPPER, "imm58")[0].points, abs=0.01)


def test_an_upload_called_blob_is_averaged(client, tmp_path):
    blob = shutil.copy(HOPPER, tmp_path / "blob")
    mean = client.predict([PAIR[0], handle_file(blob)], api_name="/average")
    assert np.array_equal(facelab.read_image(mean), facelab.average([ASTRONAUT, HOPPER]))


def test_labels_in_a_zip_are_used_and_the_rest_is_named(client, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "set.zip", "w") as archive:
        archive.write(HOPPER, "study/a.jpg")
        archive.write(ASTRONAUT, "study/b.png")
        archive.writestr("study/labels.csv", "a.jpg,navy\nb.png,space\n")
        for name in ("README.txt", ".DS_Store", "log.csv"):
            archive.writestr(name, "time,level\n1,2\n")
    mean = client.predict([handle_file(path)], group="navy", api_name="/average")
    assert np.array_equal(facelab.read_image(mean), facelab.average([HOPPER]))
    with zipfile.ZipFile(client.predict(handle_file(path), api_name="/align")) as results:
        assert sorted(results.namelist()) == ["a.png", "b.png", "notices.txt"]
        notices = results.read("notices.txt").decode()
    assert "README.txt" in notices and "log.csv" in notices and "facelab-" not in notices


def test_the_endpoints_are_those_in_the_manual(client, root):
    documented = re.findall(r"(?<=[|,] `)/\w+", (root / "docs/hosting.md").read_text())
    assert sorted(client.view_api(return_format="dict")["named_endpoints"]) == sorted(documented)


def test_the_manuals_example_runs(address, root, tmp_path, monkeypatch):
    shutil.copy(HOPPER, tmp_path / "a.jpg")
    shutil.copy(ASTRONAUT, tmp_path / "b.jpg")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRADIO_ANALYTICS_ENABLED", "False")
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    [example] = re.findall(
        r"```python\n(.*?)```", (root / "docs/hosting.md").read_text(), re.DOTALL
    )
    exec(example.replace("http://127.0.0.1:7860", address), names := {})
    names["client"].close()
    with av.open(names["video"]) as container:
        assert container.streams.video[0].frames == 30


@pytest.mark.parametrize("job", [facelab.detect, facelab.landmarks, facelab.nose])
def test_an_endpoint_finds_what_the_api_finds(client, job):
    [face] = client.predict(handle_file(HOPPER), api_name=f"/{job.__name__}")["faces"]
    [expected] = job(HOPPER)
    assert face["box"] == pytest.approx(expected.box, abs=0.01)
    if job is not facelab.detect:
        assert np.array(face["points"]) == pytest.approx(expected.points, abs=0.01)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        (
            "morph",
            {"photos": PAIR, "format": "midway"},
            lambda: facelab.midway([ASTRONAUT, HOPPER]),
        ),
        ("average", {"photos": PAIR}, lambda: facelab.average([ASTRONAUT, HOPPER])),
        ("caricature", {"photo": PAIR[1]}, lambda: facelab.caricature(HOPPER)),
        ("transform", {"photo": PAIR[1]}, lambda: facelab.transform(HOPPER)),
    ],
)
def test_an_endpoints_picture_is_the_apis_without_loss(client, name, options, expected):
    with PIL.Image.open(client.predict(**options, api_name=f"/{name}")) as picture:
        assert picture.format == "PNG" and not picture.getexif()
        assert np.array_equal(picture, expected())


def test_the_track_endpoint(client, tmp_path, hopper):
    facelab.write_video(clip := tmp_path / "clip.mp4", [hopper] * 3)
    frames = json.loads(Path(client.predict(handle_file(clip), api_name="/track")).read_text())
    assert [[face["number"] for face in frame["faces"]] for frame in frames] == [[1]] * 3


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("landmarks", {"photo": PAIR[0], "model": "mine.onnx"}, "must be one of 'accurate'"),
        ("caricature", {"photo": PAIR[0], "group": "<b>&"}, "the group '<b>&' has no members"),
        ("caricature", {"photo": PAIR[0], "population": "a.npz"}, "must be one of"),
        ("detect", {"photo": PAIR[0], "threshold": "high"}, "must be a number"),
        ("detect", {"photo": handle_file(__file__)}, "^test_endpoints.py: not an image"),
        ("detect", {"photo": HOPPER}, "upload it as a file"),
        ("track", {"video": PAIR[0]}, "^astronaut.png: not a video"),
        ("morph", {"photos": PAIR, "frames": 10**6}, "from 2 to 240"),
        ("morph", {"photos": PAIR, "size": "9000x9000"}, "4,096"),
        ("morph", {"photos": PAIR * 13}, "up to 24 photos"),
        ("morph", {"photos": PAIR, "frames": 240, "size": "4096", "format": "gif"}, "the limit"),
    ],
)
def test_limits_and_bad_input_get_one_message(client, name, options, message):
    with pytest.raises(AppError, match=message):
        client.predict(**options, api_name=f"/{name}")
