"""Getting the data, and the commands that reproduce the shipped models."""

import hashlib
import shlex
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import facelab
from facelab.models import checkpoint
from facelab.training.data import aflw, datasets, image_cache, labelled_faces
from facelab.training.data.downloads import Download, fetch
from facelab.training.data.sources import SOURCES, check
from facelab.training.stages import STAGES, Stage


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder, and the local address at which it is served."""
    (folder := tmp_path / "site").mkdir()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def downloaded(train, site, tmp_path, monkeypatch, capsys):
    """Runs the command, with the set's links moved to the local site."""

    def download(name):
        local = [replace(d, url=f"{site[1]}/{d.name}", digest="") for d in SOURCES[name].downloads]
        monkeypatch.setitem(SOURCES, name, replace(SOURCES[name], downloads=tuple(local)))
        with pytest.raises(SystemExit) as stop:
            train("data", "download", name, "--data", tmp_path / "data")
        return stop.value.code, capsys.readouterr().out

    return download


def test_wider_comes_in_three_zips_and_is_fetched_once(downloaded, site, tiny_scenes):
    for name in ("WIDER_train", "WIDER_val", "wider_face_split"):
        shutil.make_archive(site[0] / name, "zip", tiny_scenes[0], name)
    assert downloaded("wider") == (0, "wider: 5 train scenes, 5 test scenes\n")
    for archive in site[0].iterdir():
        archive.unlink()
    assert downloaded("wider")[0] == 0


def test_300w_comes_in_a_folder_with_mirrors_that_have_no_points(
    downloaded, site, tiny_300w, tmp_path
):
    name = "ibug_300W_large_face_landmark_dataset"
    shutil.copytree(tiny_300w, tmp_path / name)
    shutil.copy(tiny_300w / "afw/1_1.jpg", tmp_path / name / "afw/1_1_mirror.jpg")
    shutil.make_archive(site[0] / name, "gztar", tmp_path, name)
    assert downloaded("300w") == (0, "300w: 8 train faces, 2 common faces, 1 challenging faces\n")
    assert len(labelled_faces.own_faces(tmp_path / "data/300w/afw")) == 2


def test_london_comes_with_its_own_folder_names(downloaded, site, tiny_studio, tmp_path):
    for look in ("neutral", "smiling"):
        shutil.copytree(tiny_studio / look, tmp_path / f"{look}_front")
        shutil.make_archive(site[0] / f"{look}_front", "zip", tmp_path, f"{look}_front")
    (site[0] / "london_faces_info.csv").write_text("face_id,face_age,face_gender\n1,24,female\n")
    assert downloaded("london") == (0, "london: 8 neutral faces, 8 smiling faces\n")
    assert labelled_faces.london_genders(tmp_path / "data/london")["001"] == "female"


def test_a_set_without_a_link_says_what_to_fetch(downloaded):
    status, printed = downloaded("3dsk")
    assert status == 1 and "not ready" in printed and "osf.io" in printed.lower()


@pytest.mark.parametrize(
    ("name", "digest", "cause"),
    [("a.zip", "md5:00", "should be 00"), ("page.zip", "", "not a zip"), ("no.zip", "", "404")],
)
def test_a_bad_download_is_named_and_leaves_nothing(site, tiny_imm, tmp_path, name, digest, cause):
    shutil.make_archive(site[0] / "a", "zip", tiny_imm)
    (site[0] / "page.zip").write_text("<html>Please sign in</html>")
    with pytest.raises(facelab.InputError, match=cause):
        fetch(Download(f"{site[1]}/{name}", name, digest), tmp_path / "imm")
    assert not list((tmp_path / "imm").iterdir())


def test_a_verified_download_replaces_no_file(site, tiny_imm, tmp_path):
    archive = Path(shutil.make_archive(site[0] / "a", "zip", tiny_imm))
    (tmp_path / "01-1m.asf").write_text("corrected")
    digest = f"sha256:{hashlib.sha256(archive.read_bytes()).hexdigest()}"
    fetch(Download(f"{site[1]}/a.zip", "a.zip", digest), tmp_path)
    assert (tmp_path / "01-1m.asf").read_text() == "corrected"
    assert (tmp_path / "01-1m.jpg").read_bytes() == (tiny_imm / "01-1m.jpg").read_bytes()


def test_a_missing_photo_fails_the_check(tiny_scenes, tmp_path):
    shutil.copytree(tiny_scenes[0], tmp_path, dirs_exist_ok=True)
    (tmp_path / "WIDER_val/images/0--A/2.jpg").unlink()
    with pytest.raises(facelab.InputError, match=r"2\.jpg: it is missing"):
        check("wider", tmp_path)


def test_the_pets_download_has_damaged_files(tmp_path, hopper):
    for name in ("Cat/0.jpg", "Dog/0.jpg"):
        facelab.write_image(tmp_path / "PetImages" / name, hopper)
    (tmp_path / "PetImages/Cat/666.jpg").touch()
    assert [path.name for path in datasets.pet_photos(tmp_path)] == ["0.jpg", "0.jpg"]


def test_merl_rav_marks_hidden_and_covered_points(tiny_aflw, portraits):
    face = aflw.faces(tiny_aflw, "test")[0]
    assert face.visible.tolist() == [False, False, *[True] * 66]
    assert face.points[1:] == pytest.approx(portraits[0][1][1:], abs=0.01)


def test_the_cache_of_scenes_is_bounded_in_bytes(tiny_imm, monkeypatch):
    reads = []
    monkeypatch.setattr(
        image_cache, "read_image", lambda p: reads.append(p) or facelab.read_image(p)
    )
    cache, photos = image_cache.ImageCache(3 * 320 * 240 * 3), sorted(tiny_imm.glob("*.jpg"))
    for photo in 2 * photos:
        cache.read(photo)
    assert len(reads) == 2 * len(photos) - 3


def test_every_real_set_passes_its_check(train, data, capsys):
    with pytest.raises(SystemExit) as stop:
        train("data", "check", "--data", data)
    assert stop.value.code == 0 and "imm: 192 train faces, 48 test faces" in capsys.readouterr().out


@pytest.mark.parametrize("model", STAGES)
def test_the_last_stage_is_the_records_command(model):
    stage = STAGES[model][-1]
    record = checkpoint.read_record(checkpoint.SHIPPED / stage.result)
    recorded = [word for word in shlex.split(record["command"]) if word != "--bfloat16"]
    words = stage.words(Path("../shared/data"), Path("runs"))[:-2]
    assert recorded == ["python", f"train/{stage.script}.py", *words]
    assert (checkpoint.SHIPPED / stage.result).with_suffix(".files.txt").read_text().count(
        "\n"
    ) > 50


def test_no_shipped_model_was_trained_on_a_test_photo():
    for listing in checkpoint.SHIPPED.glob("*.files.txt"):
        parts = {part for line in listing.read_text().splitlines() for part in Path(line).parts}
        assert not parts & {"test", "testset", "ibug", "test_scenes"}, listing


def test_reproduce_runs_its_stages_once(train, tiny_imm, tmp_path, monkeypatch, capfd):
    shutil.copytree(tiny_imm, tmp_path / "data/imm")
    stage = Stage("nose", "{imm} --epochs 1", "nose-classic.html")
    monkeypatch.setitem(STAGES, "nose", (stage,))
    folders = ["--data", tmp_path / "data", "--out", tmp_path / "runs"]
    for _ in range(2):
        train("reproduce", "nose", *folders, "--seed", "3")
    assert checkpoint.read_record(tmp_path / "runs/nose-classic.onnx")["seed"] == 3
    assert capfd.readouterr().out.count("is there already") == 1
    with pytest.raises(SystemExit, match="train_bbx_gt"):
        train("reproduce", "cnn", *folders)
