"""The `train/` scripts, run as a user runs them."""

import json
import re
import subprocess
import sys
import time

import numpy as np
import pytest
import torch

import facelab
from facelab.models import checkpoint
from facelab.models.detection import load_detector
from facelab.training.data import labelled_faces

QUICK = ["--no-pretrained", "--device", "cpu", "--batch-size", "4"]
STILL = ["--augment", "none", "--decay"]


@pytest.fixture
def command(root):
    def make(script, *arguments, launcher=()):
        return [sys.executable, *launcher, root / f"train/{script}.py", *arguments]

    return make


def weights(folder):
    [path] = folder.glob("*.state")
    return torch.cat([w.flatten().float() for w in torch.load(path)["network"].values()])


@pytest.mark.parametrize(
    ("script", "data", "options", "point_count"),
    [
        ("detector", "tiny_scenes", ["--epochs", "70", "--rate", "0.004"], None),
        ("landmarks", "tiny_300w", ["--epochs", "25", "--rate", "0.005"], 68),
        ("nose", "tiny_imm", ["--epochs", "40", *STILL], 1),
        ("imm58", "tiny_imm", ["--epochs", "40", *STILL], 58),
        ("resnet18", "tiny_300w", ["--epochs", "10", *STILL], 68),
    ],
)
def test_each_recipe_learns_and_exports(
    request, train, root, tmp_path, monkeypatch, hopper, script, data, options, point_count
):
    folders = np.ravel(request.getfixturevalue(data))
    train(script, *folders, "--out", tmp_path, *QUICK, *options)

    [path] = tmp_path.glob("*.onnx")
    record = json.loads(path.with_suffix(".json").read_text())
    losses = [point["loss"] for point in record["curves"]]
    assert np.mean(losses[-5:]) < 0.9 * np.mean(losses[:5])
    assert record["data"]["validation_items"] > 0 and len(record["filters"]) == 2
    assert str(root).encode() not in path.read_bytes()
    assert record["layers"][0].startswith("Conv2d(") and "augmentation" in record
    listed = path.with_suffix(".files.txt").read_text().splitlines()
    assert len(listed) == record["data"]["training_items"]
    assert all((folders[0].parent / name).is_file() for name in listed)

    report = path.with_suffix(".html").read_text()
    assert all(part in report for part in ("Augmented", "Curves", "Best", "Worst", "Filters"))
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="(.*?)"', report))

    if point_count:
        assert facelab.landmarks(hopper, path)[0].points.shape == (point_count, 2)
    else:  # A batch and a picture size that the export didn't see.
        maps = checkpoint.open_network(path)(np.stack([hopper[:96, :320]] * 3))
        assert maps.shape == (3, 5, 12, 40)


def test_the_checker_learns_and_replaces_the_shipped_one(
    train, tmp_path, monkeypatch, tiny_scenes, tiny_aflw, astronaut
):
    options = ["--aflw", tiny_aflw, "--epochs", "20", "--validations", "3", "--batch-size", "16"]
    train("checker", *tiny_scenes, "--out", tmp_path, *QUICK, *options)
    record = checkpoint.read_record(tmp_path / "detector-checker.onnx")
    assert record["curves"][-1]["loss"] < 0.9 * record["curves"][0]["loss"]
    crops = astronaut[None, 56:184:2, 160:288:2].copy()
    shipped = load_detector("cnn").checker(crops)
    monkeypatch.setenv("FACELAB_CHECKPOINTS", str(tmp_path))
    own = load_detector("cnn").checker(crops)
    assert own.shape == (1, 5) and not np.allclose(own, shipped, atol=0.01)


def test_accurate_carries_on_with_model_labelled_faces_and_exports_in_8_bits(
    train, tmp_path, tiny_300w, tiny_scenes, tiny_aflw, hopper
):
    options = ["--model", "accurate", "--wider", tiny_scenes[0], "--int8", "--validation", "0"]
    options += ["--start-from", checkpoint.locate("landmarks-accurate.onnx"), "--rate", "1e-5"]
    options += ["--aflw", tiny_aflw, "--out", tmp_path, "--epochs", "0.3"]
    train("landmarks", tiny_300w, *QUICK, *options)
    path = tmp_path / "landmarks-accurate.onnx"
    assert "4 faces, model-labelled" in " ".join(checkpoint.read_record(path)["data"]["credit"])
    assert b"QuantizeLinear" in path.read_bytes()
    ours, shipped = (facelab.landmarks(hopper, model)[0].points for model in (path, "accurate"))
    assert np.abs(ours - shipped).mean() < 1.5


def test_the_189_points_start_from_the_68_and_export(train, tmp_path, tiny_studio, tiny_300w):
    folders = [tiny_studio, tiny_studio / "neutral", tiny_300w]
    options = ["--out", tmp_path, "--batch-size", "8", "--epochs", "0.3", "--device", "cpu"]
    train("webmorph", *folders, *options)
    photo = tiny_studio / "neutral/004_03.jpg"  # The fifth person, who is kept out of the fit.
    [face] = facelab.landmarks(photo, tmp_path / "landmarks-webmorph189.onnx")
    labels = facelab.read_points(photo.with_suffix(".tem"))
    misses = np.linalg.norm(face.points - labels, axis=1)[:109]
    assert misses.mean() < 0.08 * np.linalg.norm(labels[0] - labels[1])


def test_segmentation_learns_from_heads_and_kept_labels_of_wide_shots(
    train, tmp_path, tiny_celebamask, tiny_scenes, tiny_studio
):
    person = np.zeros((240, 320), np.uint8)
    person[40:, 90:230] = 255
    for number in range(8):  # With these in place, the teacher isn't needed. It doubted half.
        label = person[:1, :1] if number % 2 else person
        facelab.write_image(tmp_path / f"person-labels/{number:03}_08-0.png", label)
    folders = [tiny_celebamask, tiny_scenes[0], tiny_studio, tiny_scenes[1]]
    options = ["--out", tmp_path, *QUICK, "--epochs", "5", "--validation", "0.2"]
    train("segmentation", *folders, *options)
    record = checkpoint.read_record(tmp_path / "segmentation.onnx")
    losses = [point["loss"] for point in record["curves"]]
    assert np.mean(losses[-3:]) < 0.9 * np.mean(losses[:3])
    assert "model-labelled" in " ".join(record["data"]["credit"])
    assert "Worst" in (tmp_path / "segmentation.html").read_text()


def test_a_model_of_ones_own_points_loads_by_its_path(train, tmp_path, five_points, portraits):
    options = ["--out", tmp_path, *QUICK, "--epochs", "40", "--rate", "0.005", "--validations", "2"]
    train("landmarks", five_points, *options)
    model, (photo, points) = tmp_path / "landmarks-own.onnx", portraits[0]
    [face] = facelab.landmarks(photo, str(model))
    # A swap of left and right would put four of the five points over 30 px off.
    assert np.linalg.norm(face.points - points[[36, 45, 30, 48, 54]], axis=1).mean() < 10

    facelab.write_image(tmp_path / "a.png", photo)
    words = ["-m", "facelab", "landmarks", tmp_path / "a.png", "--json", "--model", model]
    [printed] = json.loads(subprocess.check_output([sys.executable, *words]))["faces"]
    assert np.array(printed["points"]) == pytest.approx(face.points, abs=0.01)
    with pytest.raises(facelab.InputError, match="5 points"):
        facelab.nose(photo, model)


def test_a_killed_run_resumes_to_the_same_result_and_runs_compare(
    command, train, tmp_path, tiny_imm, capsys
):
    def arguments(folder):
        return [tiny_imm, *QUICK, "--epochs", "60", "--augment", "full", "--out", tmp_path / folder]

    with subprocess.Popen(command("nose", *arguments("killed"))) as process:
        while process.poll() is None and not list(tmp_path.glob("killed/*.state")):
            time.sleep(0.01)
        process.kill()
    halfway = weights(tmp_path / "killed")
    train("nose", *arguments("killed"), "--resume")
    train("nose", *arguments("whole"))
    assert torch.equal(weights(tmp_path / "killed"), weights(tmp_path / "whole"))
    assert not torch.equal(halfway, weights(tmp_path / "whole"))

    folders = [tmp_path / "killed", tmp_path / "whole"]
    train("compare", *folders, "-o", tmp_path / "plot.png")
    table = capsys.readouterr().out
    first, second = re.search(r"Test error \(px\) \| (\S+) \| (\S+) \|", table).groups()
    assert first == second and facelab.read_image(tmp_path / "plot.png").std() > 10


def test_two_processes_learn_what_one_does(command, train, tmp_path, tiny_imm):
    # This network has no batch norm, so splitting a batch changes only the rounding.
    options = [tiny_imm, *QUICK, "--epochs", "4", "--augment", "course"]
    torchrun = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node",
        "2",
        "--master-addr",
        "127.0.0.1",
    ]
    subprocess.run(
        command("nose", *options, "--out", tmp_path / "2", launcher=torchrun), check=True
    )
    train("nose", *options, "--out", tmp_path / "1")
    # Adam moves a weight by about the rate, 0.001, at every step.
    assert (weights(tmp_path / "1") - weights(tmp_path / "2")).abs().mean() < 1e-5
    assert (tmp_path / "2/nose-classic.onnx").exists()


def test_own_points_fine_tune_by_default_and_work_in_other_jobs(
    train, tmp_path, five_points, portraits, hopper
):
    train("landmarks", five_points, "--out", tmp_path, "--epochs", "4", "--device", "cpu")
    model, (photo, points) = tmp_path / "landmarks-own.onnx", portraits[0]
    [face] = facelab.landmarks(photo, model)
    assert np.linalg.norm(face.points - points[[36, 45, 30, 48, 54]], axis=1).mean() < 2
    assert "warning" not in checkpoint.read_record(model)
    ours, usual = (facelab.align(hopper, model=own) for own in (model, "accurate"))
    eyes = [facelab.landmarks(own)[0]["eyes"].mean(axis=0) for own in (ours, usual)]
    assert np.abs(np.subtract(*eyes)).max() < 10
    assert len(facelab.morph([photo, hopper], 3, model=model)) == 3


def test_a_students_network_trains_on_whole_photos_and_a_poor_one_says_so(
    train, tmp_path, tiny_imm, capsys
):
    (file := tmp_path / "mine.py").write_text(
        "from torch import nn\n"
        "def network(outputs):\n"
        "    return nn.Sequential(nn.Conv2d(1, 3, 9, 4), nn.Flatten(), nn.LazyLinear(outputs))"
    )
    options = ["--network", file, "--whole-photo", "--rate", "0.5", "--epochs", "2"]
    train("nose", tiny_imm, *QUICK, "--out", tmp_path, *options)
    record = checkpoint.read_record(model := tmp_path / "nose-classic.onnx")
    assert [layer.partition("(")[0] for layer in record["layers"]] == [
        "Conv2d",
        "Flatten",
        "Linear",
    ]
    assert "no better than the mean shape" in record["warning"]
    assert record["warning"] in capsys.readouterr().err
    # The baseline is the training people's mean, wherever the model puts its points.
    faces = labelled_faces.faces_imm(tiny_imm, "test")
    mean = (np.array(record["framing"]["mean_shape"]) + 0.5) * 4 - 0.5
    plain = np.mean([np.linalg.norm(face.points[52] - mean) for face in faces])
    assert record["scores"]["test_error_px_baseline"] == pytest.approx(plain, abs=0.6)
    [face] = facelab.nose(np.zeros((240, 320, 3), np.uint8), model)
    assert face.box == (0, 0, 320, 240)


def test_the_pose_is_fitted_to_aflws_download(train, tmp_path, tiny_aflw):
    train("pose", tiny_aflw, "--out", tmp_path)
    scores = checkpoint.read_record(tmp_path / "head-pose.json")["scores"]
    assert scores["accurate_test_error_degrees"] < scores["test_error_degrees_baseline"] / 2
