import doctest
import re
import shlex
import shutil

import av
import pytest

import facelab
from facelab.ui.photos import ASTRONAUT, HOPPER


@pytest.mark.parametrize(
    "page", ["README.md", "docs/api.md", "docs/video.md", "docs/morphs.md", "docs/populations.md"]
)
def test_the_python_example_runs(root, tmp_path, monkeypatch, page):
    shutil.copy(HOPPER, tmp_path / "a.jpg")
    shutil.copy(ASTRONAUT, tmp_path / "b.jpg")
    monkeypatch.chdir(tmp_path)
    [example] = re.findall(r"```python\n(.*?)```", (root / page).read_text(), re.DOTALL)
    exec(example, {})
    for name in re.findall(r'write_\w+\("(.*?)"', example):
        assert (tmp_path / name).exists()


@pytest.mark.parametrize("page", ["README.md", "docs/cli.md", "docs/populations.md"])
def test_the_commands_run(root, run, tmp_path, page):
    (tmp_path / "photos").mkdir()
    for name in ("b.jpg", "group.jpg", "photos/b.jpg"):
        shutil.copy(ASTRONAUT, tmp_path / name)
    for name in ("c.jpg", "photo.jpg", "photos/a.jpg"):
        shutil.copy(HOPPER, tmp_path / name)
    (tmp_path / "pairs.csv").write_text("a.jpg,b.jpg\n")
    (tmp_path / "labels.csv").write_text("a.jpg,young\nb.jpg,old\n")
    facelab.write_video(tmp_path / "clip.mp4", [HOPPER] * 3)
    for name in "ab":
        run("landmarks", f"{name}.jpg", "-o", f"{name}.tem")
    commands = re.findall(r"^facelab (.*)", (root / page).read_text(), re.MULTILINE)
    assert len(commands) >= 3
    for command in commands:
        assert (result := run(*shlex.split(command))).returncode == 0, result.stderr
    if frames := {"README.md": 45, "docs/cli.md": 135}.get(page):
        with av.open(tmp_path / "morph.mp4") as container:
            assert container.streams.video[0].frames == frames


def test_links_lead_somewhere(root):
    for page in (root / "README.md", *root.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [h.replace(" ", "-") for h in headings], f"{page.name}: {anchor}"


def test_the_docstrings_examples_hold(tmp_path, monkeypatch):
    shutil.copy(HOPPER, tmp_path / "a.jpg")
    shutil.copy(ASTRONAUT, tmp_path / "b.jpg")
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner()
    for name in facelab.__all__:
        for example in doctest.DocTestFinder().find(
            getattr(facelab, name), globs={"facelab": facelab}
        ):
            runner.run(example)
    assert runner.failures == 0 and runner.tries > 25
