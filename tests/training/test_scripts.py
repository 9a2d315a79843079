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
        ("detector", "tiny_scenes", ["--epochs", "45", "--rate", "0.004"], None),
        ("landmarks", "tiny_300w", ["--epochs", "25", "--rate", "0.005"], 68),
        ("nose", "tiny_imm", ["--epochs", "40", *STILL], 1),
        ("imm58", "tiny_imm", ["--epochs", "40", *STILL], 58),
        ("resnet18", "tiny_300w", ["--epochs", "10", *STILL], 68),
    ],
)
def test_each_recipe_learns_and_exports(
    request, command, root, tmp_path, monkeypatch, hopper, script, data, options, point_count
):
    folders = np.ravel(request.getfixturevalue(data))
    subprocess.run(command(script, *folders, "--out", tmp_path, *QUICK, *options), check=True)

    [path] = tmp_path.glob("*.onnx")
    record = json.loads(path.with_suffix(".json").read_text())
    losses = [point["loss"] for point in record["curves"]]
    assert np.mean(losses[-5:]) < 0.9 * np.mean(losses[:5])
    assert record["data"]["validation_items"] > 0 and len(record["filters"]) == 2
    assert str(root).encode() not in path.read_bytes()

    report = path.with_suffix(".html").read_text()
    assert all(part in report for part in ("Augmented", "Curves", "Best", "Worst", "Filters"))
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="(.*?)"', report))

    if point_count:
        assert facelab.landmarks(hopper, path)[0].points.shape == (point_count, 2)
    else:  # A batch and a picture size that the export didn't see.
        maps = checkpoint.open_network(path)(np.stack([hopper[:96, :320]] * 3))
        assert maps.shape == (3, 5, 12, 40)


def test_accurate_carries_on_with_model_labelled_faces_and_exports_in_8_bits(
    command, tmp_path, tiny_300w, tiny_scenes, hopper
):
    options = ["--model", "accurate", "--wider", tiny_scenes[0], "--int8", "--validation", "0"]
    options += ["--start-from", checkpoint.locate("landmarks-accurate.onnx"), "--rate", "1e-5"]
    words = command("landmarks", tiny_300w, "--out", tmp_path, *QUICK, "--epochs", "1", *options)
    subprocess.run(words, check=True)
    path = tmp_path / "landmarks-accurate.onnx"
    assert "4 faces, model-labelled" in " ".join(checkpoint.read_record(path)["data"]["credit"])
    assert b"QuantizeLinear" in path.read_bytes()
    ours, shipped = (facelab.landmarks(hopper, model)[0].points for model in (path, "accurate"))
    assert np.abs(ours - shipped).mean() < 1.5


def test_the_189_points_start_from_the_68_and_export(command, tmp_path, tiny_studio, tiny_300w):
    folders = [tiny_studio, tiny_studio / "neutral", tiny_300w]
    options = ["--out", tmp_path, "--batch-size", "8", "--epochs", "0.3", "--device", "cpu"]
    subprocess.run(command("webmorph", *folders, *options), check=True)
    photo = tiny_studio / "neutral/004_03.jpg"  # The fifth person, who is kept out of the fit.
    [face] = facelab.landmarks(photo, tmp_path / "landmarks-webmorph189.onnx")
    labels = facelab.read_points(photo.with_suffix(".tem"))
    misses = np.linalg.norm(face.points - labels, axis=1)[:109]
    assert misses.mean() < 0.08 * np.linalg.norm(labels[0] - labels[1])


def test_segmentation_learns_from_heads_and_kept_labels_of_wide_shots(
    command, tmp_path, tiny_celebamask, tiny_scenes, tiny_studio
):
    person = np.zeros((256, 256), np.uint8)
    person[15:, 40:190] = 255
    for number in range(8):  # With these in place, the teacher isn't needed.
        facelab.write_image(tmp_path / f"person-labels/{number}-0.png", person)
        facelab.write_image(tmp_path / f"person-labels/{number:03}_08-0.png", person[:1, :1])
    folders = [tiny_celebamask, tiny_scenes[0], tiny_studio, tiny_scenes[1]]
    options = ["--out", tmp_path, *QUICK, "--epochs", "5", "--validation", "0.2"]
    subprocess.run(command("segmentation", *folders, *options), check=True)
    record = checkpoint.read_record(tmp_path / "segmentation.onnx")
    losses = [point["loss"] for point in record["curves"]]
    assert np.mean(losses[-3:]) < 0.9 * np.mean(losses[:3])
    assert "model-labelled" in " ".join(record["data"]["credit"])
    assert "Worst" in (tmp_path / "segmentation.html").read_text()


def test_a_model_of_ones_own_points_loads_by_its_path(command, tmp_path, five_points, portraits):
    options = ["--out", tmp_path, *QUICK, "--epochs", "90", "--rate", "0.005"]
    subprocess.run(command("landmarks", five_points, *options), check=True)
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


def test_a_killed_run_resumes_to_the_same_result_and_runs_compare(command, tmp_path, tiny_imm):
    def run(folder, *more):
        options = [*QUICK, "--epochs", "60", "--augment", "full", "--out", tmp_path / folder]
        return command("nose", tiny_imm, *options, *more)

    with subprocess.Popen(run("killed")) as process:
        while process.poll() is None and not list(tmp_path.glob("killed/*.state")):
            time.sleep(0.01)
        process.kill()
    halfway = weights(tmp_path / "killed")
    subprocess.run(run("killed", "--resume"), check=True)
    subprocess.run(run("whole"), check=True)
    assert torch.equal(weights(tmp_path / "killed"), weights(tmp_path / "whole"))
    assert not torch.equal(halfway, weights(tmp_path / "whole"))

    folders = [tmp_path / "killed", tmp_path / "whole"]
    table = subprocess.check_output(command("compare", *folders, "-o", tmp_path / "plot.png"))
    first, second = re.search(rb"Test error \(px\) \| (\S+) \| (\S+) \|", table).groups()
    assert first == second and facelab.read_image(tmp_path / "plot.png").std() > 10


def test_two_processes_learn_what_one_does(command, tmp_path, tiny_imm):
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
    subprocess.run(command("nose", *options, "--out", tmp_path / "1"), check=True)
    # Adam moves a weight by about the rate, 0.001, at every step.
    assert (weights(tmp_path / "1") - weights(tmp_path / "2")).abs().mean() < 1e-5
    assert (tmp_path / "2/nose-classic.onnx").exists()
