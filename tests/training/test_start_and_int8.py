"""Starting from a checkpoint, 8-bit export, and the harder samples."""

import cv2
import numpy as np
import onnx
import pytest

import facelab
from facelab.core.geometry import crop
from facelab.models import checkpoint
from facelab.models.keypoints import model_path
from facelab.models.keypoints.model import load
from facelab.training.data import hard_faces
from facelab.training.export import within_int8_tolerance
from facelab.training.loop import as_network
from facelab.training.networks.backbones import BACKBONES
from facelab.training.networks.detection import DetectorNetwork
from facelab.training.networks.landmarks import LandmarkNetwork
from facelab.training.networks.warm_start import take_weights


@pytest.mark.parametrize(("model", "tolerance"), [("fast", 0.01), ("accurate", 0.3)])
def test_a_started_network_answers_as_its_checkpoint(hopper, astronaut, model, tolerance):
    shipped = load(model_path(model))
    network = LandmarkNetwork(68, 160, False, BACKBONES[model], visibility=True)
    frames = [
        shipped.framing.around_points(facelab.landmarks(p)[0].points) for p in (hopper, astronaut)
    ]
    crops = np.stack(
        [crop(p, f, (160, 160)) for p, f in zip((hopper, astronaut), frames, strict=True)]
    )
    crops[..., ::-2] = np.sort(
        crops[..., ::2]
    )  # The network puts the larger of red and blue first.
    take_weights(network, model_path(model), crops)
    assert np.abs(as_network(network)(crops) - shipped.network(crops)).mean() < tolerance
    with pytest.raises(facelab.CheckpointError, match="another network"):
        take_weights(network, checkpoint.locate("detector-cnn.onnx"), crops)


@pytest.mark.parametrize(("name", "better", "worse"), [("x_ap", 1.1, 0.9), ("x_nme", 0.9, 1.1)])
def test_8_bits_are_refused_if_they_cost_accuracy(name, better, worse):
    assert within_int8_tolerance({name: 1}, {name: better}) == {
        name: better,
        f"{name}_before_int8": 1,
    }
    with pytest.raises(facelab.CheckpointError, match="int8"):
        within_int8_tolerance({name: 1}, {name: worse})


@pytest.mark.parametrize("seed", range(10))
def test_a_turn_moves_labels_with_their_pixels(seed):
    points = load(model_path("fast")).framing.mean_shape.round()
    ramp = np.dstack(np.meshgrid(np.arange(160), np.arange(160))).astype(np.float32)
    warped, moved = hard_faces.turn(ramp, points, np.random.default_rng(seed))
    sources = cv2.remap(warped, moved[None], None, cv2.INTER_LINEAR)[0]
    assert np.abs(sources - points).max() < 0.1 < np.abs(moved - points).max()


def test_a_mixed_start_has_the_mean_weights(tmp_path, astronaut):
    shipped, images = checkpoint.locate("detector-cnn.onnx"), astronaut[None, :256, 128:384].copy()
    model = onnx.load(shipped)
    [bias] = (entry for entry in model.graph.initializer if entry.name == "head.bias")
    bias.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(bias) + 3, bias.name))
    onnx.save(model, shifted := tmp_path / "shifted.onnx")
    answers = []
    for others in ([], [shipped, shifted]):
        take_weights(network := DetectorNetwork(False), shipped, images, others)
        answers.append(as_network(network)(images))
    assert answers[1] - answers[0] == pytest.approx(1, abs=0.01)
    with pytest.raises(facelab.CheckpointError, match="another network"):
        take_weights(network, shipped, images, [checkpoint.locate("landmarks-accurate.onnx")])


@pytest.mark.parametrize("name", ["detector-cnn", "detector-checker"])
def test_quick_8_bit_sums_agree_with_exact_ones(tmp_path, astronaut, name):
    path, images = checkpoint.locate(f"{name}.onnx"), astronaut[None, 48:176:2, 160:288:2].copy()
    model = onnx.load(path)
    weights = [onnx.numpy_helper.to_array(entry) for entry in model.graph.initializer]
    assert max(np.abs(own).max() for own in weights if own.dtype == np.int8) == 64
    assert checkpoint.SMALL_WEIGHTS in {entry.key for entry in model.metadata_props}
    del model.metadata_props[:]
    onnx.save(model, unmarked := tmp_path / "unmarked.onnx")
    exact = checkpoint.open_network(unmarked)(images)
    assert checkpoint.open_network(path)(images) == pytest.approx(exact, abs=0.05)
