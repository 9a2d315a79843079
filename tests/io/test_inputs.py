"""Folders and zips: nothing that was given goes missing without a word."""

import shutil
import zipfile

import PIL.Image
import pytest

import facelab
from facelab.ops.members import members_of
from facelab.ui.photos import ASTRONAUT, HOPPER


def zipped(path, entries):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in entries.items():
            archive.writestr(name, text) if text else archive.write(HOPPER, name)
    return path


def groups_of(photos):
    notices = []
    with members_of(photos, tell=notices.append) as members:
        return {member.name: set(member.groups) for member in members}, notices


@pytest.mark.parametrize(
    ("name", "groups"),
    [("utf8_names_without_flag", {"Männer", "Frauen"}), ("backslash_folders", {"one", "two"})],
)
def test_zips_as_programs_write_them(cases, name, groups):
    assert set().union(*groups_of(cases / f"{name}.zip")[0].values()) == groups


@pytest.mark.parametrize("place", ["labels.csv", "study/labels.csv"])
def test_a_zips_labels_count_whatever_lies_beside_its_folder(tmp_path, place):
    entries = {"study/a.jpg": "", place: "a.jpg,calm", "README": "Hello", ".DS_Store": "x"}
    groups, notices = groups_of(zipped(tmp_path / "a.zip", entries | {"study/log.csv": "1,2"}))
    assert groups == {"a.jpg": {"calm"}}
    assert [(n.kind, n.source) for n in notices] == [
        ("unused", "a.zip/README"),
        ("unused", "a.zip/study/log.csv"),
    ]


def test_each_of_two_zips_keeps_its_folder_and_its_labels(tmp_path):
    zips = [
        zipped(
            tmp_path / f"{n}.zip", {f"{folder}/1.jpg": "", f"{folder}/labels.csv": f"1.jpg,{mood}"}
        )
        for n, (folder, mood) in enumerate([("men", "calm"), ("women", "glad")])
    ]
    assert groups_of(zips)[0] == {"men/1.jpg": {"men", "calm"}, "women/1.jpg": {"women", "glad"}}


def test_folders_and_groups_come_in_natural_order(tmp_path):
    for day in ("day10", "Day2", "day1"):
        (tmp_path / day).mkdir()
        shutil.copy(HOPPER, tmp_path / day)
    assert [path.parent.name for path, _ in facelab.batch(id, tmp_path)] == [
        "day1",
        "Day2",
        "day10",
    ]
    assert list(facelab.Population.build(tmp_path).groups) == ["day1", "Day2", "day10"]


def test_a_batch_names_what_it_leaves(command, tmp_path, hopper, astronaut):
    (folder := tmp_path / "in").mkdir()
    shutil.copy(HOPPER, folder / "blob")
    PIL.Image.fromarray(hopper).save(folder / "thumbnail.dng", "TIFF")
    facelab.write_video(folder / "anim.gif", [hopper, hopper // 2])
    facelab.write_image(
        folder / "two.png", PIL.Image.fromarray(astronaut.repeat(2, 0).reshape(512, -1, 3))
    )
    (folder / "notes.txt").write_text("Hello")
    result = command("landmarks in -o out_2024.01.05/")
    assert {path.name for path in tmp_path.glob("out_2024.01.05/*")} == {
        "blob.pts",
        "anim.pts",
        "two.pts",
    }
    for told in (
        "thumbnail.dng: a camera's raw",
        "notes.txt: not a photo",
        "anim.gif has 2 frames",
    ):
        assert told in result.stderr
    assert "two.png: .pts holds only the largest of its 2 faces" in result.stderr
    assert result.returncode == 1
    assert command("track in/anim.gif").stdout.count("\n") == 3


def test_a_population_tells_of_a_choice_and_of_a_poor_fit(astronaut, hidden_face):
    two = astronaut.repeat(2, 0).reshape(512, -1, 3)
    _, notices = groups_of([two, hidden_face, ASTRONAUT])
    assert [(n.kind, n.source) for n in notices] == [
        ("one_face", "photo 1"),
        ("poor_fit", "photo 2"),
    ]
