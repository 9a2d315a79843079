import re
import shutil

import av
import pytest

from facelab.ui.photos import ASTRONAUT, HOPPER


@pytest.mark.parametrize("page", ["README.md", "docs/api.md"])
def test_the_python_example_runs(root, tmp_path, monkeypatch, page):
    shutil.copy(HOPPER, tmp_path / "a.jpg")
    shutil.copy(ASTRONAUT, tmp_path / "b.jpg")
    monkeypatch.chdir(tmp_path)
    [example] = re.findall(r"```python\n(.*?)```", (root / page).read_text(), re.DOTALL)
    exec(example, {})
    with av.open(tmp_path / "morph.mp4") as container:
        assert container.streams.video[0].frames == 45
