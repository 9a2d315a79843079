import numpy as np
import pytest

import facelab
from facelab.models.timeline import blink_times
from facelab.training.data import eyelids

SECONDS = np.arange(300) / 30


def eyes(usual, *shut):
    openness = usual + np.random.default_rng(0).normal(0, 0.015, len(SECONDS))
    for first, last in shut:
        openness[first:last] = 0.04
    return openness


@pytest.mark.parametrize("usual", [0.2, 0.38])
def test_each_blink_counts_once_for_narrow_and_wide_eyes(usual):
    assert blink_times(SECONDS, eyes(usual, (30, 33), (45, 46), (150, 160))) == [1, 1.5, 5]


def test_a_rest_an_unfinished_closing_and_a_gap_are_no_blinks():
    openness = eyes(0.3, (0, 4), (60, 120), (295, 300))
    openness[200:205] = np.nan
    assert blink_times(SECONDS, openness) == []
    assert blink_times(SECONDS, eyes(0.05)) == blink_times(SECONDS, SECONDS * np.nan) == []


def test_the_command_counts_blinks_and_draws_a_chart(command, tmp_path):
    photo = facelab.read_image("a.jpg")
    points = facelab.landmarks(photo)[0].points
    tries = [eyelids.blink(photo, points, np.random.default_rng(seed)) for seed in range(10)]
    shut, _ = min(tries, key=lambda own: eyelids.aspect_ratios(own[1]).max())
    facelab.write_video("blinks.mp4", 2 * (8 * [photo] + 3 * [shut]) + 5 * [photo])
    assert "1 face in 27 frames, with 2 blinks" in command("track blinks.mp4 -o chart.png").stderr
    assert facelab.read_image("chart.png").shape == (550, 1100, 3)
