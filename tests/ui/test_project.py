"""The studio's edits outlast changes to its photos."""

import cv2
import numpy as np
import pytest

import facelab
from facelab.ui import storage
from facelab.ui.studio.project import ADDED, Project


@pytest.fixture
def files(tmp_path, monkeypatch, astronaut, hopper):
    monkeypatch.setattr(storage, "folder", lambda: tmp_path)
    for name, photo in (("a", astronaut), ("b", hopper), ("wall", np.zeros_like(hopper))):
        facelab.write_image(tmp_path / f"{name}.png", photo)

    def uploads(*names):
        return {
            f"{n}": (name, {"path": str(tmp_path / f"{name}.png")}) for n, name in enumerate(names)
        }

    return uploads


def shapes(project):
    return [project.shown_points(photo) for photo in project.photos.values()]


def test_edits_last(files):
    project = Project()
    project.set_uploads(files("a", "b"), [], head=True)
    edited = [np.vstack([np.delete(shape, 3, 0), (9, 9)]) + 5 for shape in shapes(project)]
    project.edit([*np.delete(range(100), 3).tolist(), ADDED], edited)

    project.set_uploads(files("a", "wall"), [], head=True)
    assert shapes(project)[0].tolist() == [[14, 14]]
    project.set_uploads(files("a", "b"), [], head=False)
    assert np.array_equal(shapes(project)[0], edited[0][np.r_[:67, 99]])
    project.set_uploads(files("a", "b"), [], head=True)
    assert np.array_equal(shapes(project)[0], edited[0])


def test_deleting_points_leaves_the_faces_outline(files):
    project = Project()
    project.set_uploads(files("a", "b"), [], head=True)
    before = project.preview(None, background="transparent").midway()
    project.edit(
        [*range(60), *range(68, 100)], [np.delete(s, np.s_[60:68], 0) for s in shapes(project)]
    )
    after = project.preview(None, background="transparent").midway()
    assert np.array_equal(before[..., 3], after[..., 3]) and cv2.absdiff(before, after).any()


def test_point_files_stay_with_their_photos(files, tmp_path):
    project, point_files = Project(), [{"path": str(tmp_path / f"p{n}.pts")} for n in (1, 2)]
    for number, file in enumerate(point_files, 1):
        facelab.write_points(file["path"], [(number, number)])
    project.set_uploads(files("a", "b"), point_files, head=True)
    project.move(1, -1)
    project.set_uploads(files("a", "b"), point_files, head=False)
    assert np.ravel(shapes(project)).tolist() == [2, 2, 1, 1]
