import av
import numpy as np
import pytest

import facelab


@pytest.mark.parametrize("size", [(64, 48), (65, 47), (1, 1), (1281, 721)])
def test_colours_count_and_rate_survive(tmp_path, size):
    colours = [(255, 255, 255), (0, 0, 0), (220, 40, 30), (30, 200, 60)]
    frames = (np.full((size[1], size[0], 3), colour, np.uint8) for colour in colours)
    facelab.write_video(tmp_path / "a: b.mp4", frames, fps=12.5)
    with av.open(tmp_path / "a: b.mp4") as container:
        stream = container.streams.video[0]
        assert (stream.codec_context.name, stream.format.name) == ("h264", "yuv420p")
        assert stream.average_rate == 12.5
        decoded = [frame.to_ndarray(format="rgb24") for frame in container.decode(stream)]
    for frame, colour in zip(decoded, colours, strict=True):
        assert frame.shape == (size[1] + size[1] % 2, size[0] + size[0] % 2, 3)
        assert np.abs(frame - np.array(colour)).max() <= 6  # The wrong matrix gives about 20.


def test_a_failure_keeps_the_old_file(tmp_path, hopper, astronaut):
    path = tmp_path / "a.mp4"
    path.write_text("old")
    with pytest.raises(facelab.InputError, match="every frame must be 512×600"):
        facelab.write_video(path, [hopper, astronaut])
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]
