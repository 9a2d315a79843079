import re
import shutil

import av
import pytest

from facelab.ui.photos import ASTRONAUT, HOPPER


@pytest.mark.parametrize(
    "page", ["README.md", "docs/api.md", "docs/morphs.md", "docs/populations.md"]
)
def test_the_python_example_runs(root, tmp_path, monkeypatch, page):
    shutil.copy(HOPPER, tmp_path / "a.jpg")
    shutil.copy(ASTRONAUT, tmp_path / "b.jpg")
    monkeypatch.chdir(tmp_path)
    [example] = re.findall(r"```python\n(.*?)```", (root / page).read_text(), re.DOTALL)
    exec(example, {})
    for name in re.findall(r'write_\w+\("(.*?)"', example):
        assert (tmp_path / name).exists()


def test_the_commands_run(root, run, tmp_path):
    for name, photo in (("b.jpg", ASTRONAUT), ("c.jpg", HOPPER)):
        shutil.copy(photo, tmp_path / name)
    (tmp_path / "pairs.csv").write_text("a.jpg,b.jpg\n")
    for name in "ab":
        run("landmarks", f"{name}.jpg", "-o", f"{name}.tem")
    commands = re.findall(r"^facelab (morph .*)", (root / "docs/cli.md").read_text(), re.MULTILINE)
    assert [run(*command.split()).returncode for command in commands] == [0] * 5
    with av.open(tmp_path / "morph.mp4") as container:
        assert container.streams.video[0].frames == 135
