import doctest
import re
import shutil

import av
import pytest

import facelab
from facelab.ui.photos import ASTRONAUT, HOPPER


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/api.md",
        "docs/video.md",
        "docs/morphs.md",
        "docs/populations.md",
        "docs/templates.md",
    ],
)
def test_the_python_example_runs(root, tmp_path, monkeypatch, page):
    shutil.copy(HOPPER, tmp_path / "a.jpg")
    shutil.copy(ASTRONAUT, tmp_path / "b.jpg")
    monkeypatch.chdir(tmp_path)
    [example] = re.findall(r"```python\n(.*?)```", (root / page).read_text(), re.DOTALL)
    exec(example, {})
    for name in re.findall(r'write_\w+\("(.*?)"', example):
        assert (tmp_path / name).exists()


@pytest.mark.parametrize(
    "page", ["README.md", "docs/cli.md", "docs/populations.md", "docs/measures.md"]
)
def test_the_commands_run(root, command, tmp_path, page):
    (tmp_path / "photos").mkdir()
    for name in ("b.jpg", "group.jpg", "photos/b.jpg"):
        shutil.copy(ASTRONAUT, tmp_path / name)
    for name in ("c.jpg", "photo.jpg", "photos/a.jpg"):
        shutil.copy(HOPPER, tmp_path / name)
    (tmp_path / "pairs.csv").write_text("a.jpg,b.jpg\n")
    (tmp_path / "labels.csv").write_text("a.jpg,young\nb.jpg,old\n")
    facelab.write_video(tmp_path / "clip.mp4", [HOPPER] * 3)
    for name in "ab":
        command(f"landmarks {name}.jpg -o {name}.tem")
    commands = re.findall(r"^facelab (.*)", (root / page).read_text(), re.MULTILINE)
    assert len(commands) >= 3
    for line in commands:
        assert (result := command(line)).returncode == 0, result.stderr
    if frames := {"README.md": 45, "docs/cli.md": 135}.get(page):
        with av.open(tmp_path / "morph.mp4") as container:
            assert container.streams.video[0].frames == frames


def test_a_researcher_gets_from_photos_to_stimuli(root, data, command, tmp_path):
    for group, numbers in {"female": ("001", "010"), "male": ("004", "005")}.items():
        (tmp_path / "photos" / group).mkdir(parents=True)
        for number in numbers:
            shutil.copy(data / f"london/neutral/{number}_03.jpg", tmp_path / "photos" / group)
    for line in re.findall(r"^facelab (.*)", (root / "docs/stimuli.md").read_text(), re.MULTILINE):
        assert (result := command(line)).returncode == 0, result.stderr
    feminine, masculine = sorted(tmp_path.glob("stimuli/female/001_03/*.png"))
    sets = ["equal/female", "equal/male", feminine, masculine]
    *_, less, more = facelab.measure(sets, "files", axis=("female", "male"), regions=[])
    assert more["axis_score"] - less["axis_score"] == pytest.approx(1, abs=0.15)
    steps = [step.split(": ")[1].split("(")[0] for step in facelab.Portrait.open(masculine).history]
    assert steps == ["align", "equalise", "transform", "mask"]


def test_the_exercises_commands_run(root, data, command, tmp_path):
    shutil.copy(ASTRONAUT, tmp_path / "b.jpg")
    (tmp_path / "data/imm").mkdir(parents=True)
    for file in data.glob("imm/0[1567]-*"):
        shutil.copy(file, tmp_path / "data/imm")
    lines = re.findall(r"\| `facelab (.*?)`", (root / "docs/exercises.md").read_text())
    for line in (untrained := [line for line in lines if "runs/" not in line]):
        assert (result := command(line)).returncode == 0, result.stderr
    assert len(untrained) > 12


def test_links_lead_somewhere(root):
    for page in (root / "README.md", *root.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], (
                    f"{page.name}: {anchor}"
                )


def test_the_docstrings_examples_hold(tmp_path, monkeypatch):
    shutil.copy(HOPPER, tmp_path / "a.jpg")
    shutil.copy(ASTRONAUT, tmp_path / "b.jpg")
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner()
    for name in facelab.__all__:
        for example in doctest.DocTestFinder().find(
            getattr(facelab, name), name, globs={"facelab": facelab}
        ):
            runner.run(example)
    assert runner.failures == 0 and runner.tries > 25
