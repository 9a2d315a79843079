import signal
from dataclasses import replace

import pytest
import torch

import facelab
from facelab.training import loop
from facelab.training.recipes import landmarks


@pytest.fixture
def new_run(tmp_path, tiny_300w):
    def make(folder="run", **changes):
        small = {"epochs": 2, "batch_size": 2, "validation": 0, "pretrained": False} | changes
        settings = replace(landmarks.DEFAULTS, out=tmp_path / folder, **small)
        return loop.Run(
            landmarks.LandmarkRecipe(tiny_300w, settings, "fast", landmarks.MoreFaces()), settings
        )

    return make


def weights(run):
    return torch.cat([value.flatten().float() for value in run.network.state_dict().values()])


def test_ctrl_c_saves_and_the_resumed_run_ends_as_an_unbroken_one(new_run):
    unbroken, other_seed, broken = new_run("unbroken"), new_run("other", seed=1), new_run()
    unbroken.train()
    other_seed.train()
    loss = broken.recipe.loss

    def stop_at_the_fourth_step(network, batch):
        if broken.history.steps == 3:
            signal.raise_signal(signal.SIGINT)
        return loss(network, batch)

    broken.recipe.loss = stop_at_the_fourth_step
    with pytest.raises(KeyboardInterrupt):
        broken.train()
    resumed = new_run(resume=True)
    assert resumed.history.steps == 4
    resumed.train()
    assert resumed.history.steps == 8
    assert torch.equal(weights(resumed), weights(unbroken))
    assert not torch.equal(weights(other_seed), weights(unbroken))


def test_a_saved_run_is_protected(new_run):
    with pytest.raises(facelab.InputError, match="no run to resume"):
        new_run(resume=True)
    run = new_run(minutes=0.002, epochs=10_000)
    run.train()
    assert run.history.seconds >= 0.12 and run.epochs < 100
    with pytest.raises(facelab.InputError, match="--resume"):
        new_run()
    with pytest.raises(facelab.InputError, match="seed 0, not 5"):
        new_run(resume=True, seed=5)


def test_training_learns_every_layer(new_run):
    run = new_run()
    before = [weight.clone() for weight in run.network.parameters()]
    run.train()
    assert not any(map(torch.equal, before, run.network.parameters()))


def test_a_damaged_state_is_named(new_run, tmp_path):
    (tmp_path / "landmarks-fast.state").write_text("junk")
    with pytest.raises(facelab.InputError, match="damaged"):
        new_run(".", resume=True)
