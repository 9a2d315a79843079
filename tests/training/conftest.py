"""Tiny data sets, laid out as the original downloads are. Their points are model-labelled."""

import runpy
import sys

import cv2
import numpy as np
import pytest
from scipy import io

import facelab
from facelab.core.geometry import apply, crop, similarity


@pytest.fixture
def train(root, monkeypatch):
    """Runs a script in this process, which saves the seconds that torch takes to load."""

    def run_script(script, *arguments):
        path = str(root / f"train/{script}.py")
        monkeypatch.setattr(sys, "argv", [path, *map(str, arguments)])
        runpy.run_path(path, run_name="__main__")

    return run_script


@pytest.fixture(scope="session")
def portraits(astronaut, hopper):
    """Eight 320×240 pictures of two people at slight tilts, with their 68 points."""
    made = []
    for number in range(8):
        photo = (astronaut, hopper)[number % 2]
        points = facelab.landmarks(photo)[0].points
        matrix = similarity(points[30], (160, 130), 90 / np.ptp(points[:, 0]), (number - 4) / 25)
        made.append((crop(photo, matrix, (320, 240)), apply(matrix, points)))
    return made


def save(path, photo, points, suffix):
    facelab.write_image(path, photo)
    facelab.write_points(path.with_suffix(suffix), points, size=(320, 240))


@pytest.fixture(scope="session")
def tiny_300w(tmp_path_factory, portraits):
    root = tmp_path_factory.mktemp("300w")
    names = ["afw/1_1.jpg", "afw/1_2.jpg", "helen/trainset/2_1.jpg", "helen/testset/3_1.jpg"]
    names += [f"lfpw/trainset/image_000{n}.png" for n in range(1, 6)]
    for n, name in enumerate([*names, "lfpw/testset/image_0001.png", "ibug/image_092 _01.jpg"]):
        save(root / name, *portraits[n % 8], ".pts")
    return root


@pytest.fixture(scope="session")
def tiny_imm(tmp_path_factory, portraits):
    root = tmp_path_factory.mktemp("imm")
    for person, first in (("01", 0), ("02", 2), ("03", 4), ("33", 5)):
        for pose, (photo, points) in zip("136", portraits[first:], strict=False):
            save(root / f"{person}-{pose}m.jpg", photo, points[:58], ".asf")
    return root


@pytest.fixture
def five_points(tmp_path, portraits):
    """A user's own folder: the outer eye corners, the nose and the mouth's corners."""
    root = tmp_path / "my faces"
    for number, (photo, points) in enumerate(portraits):
        suffix = (".pts", ".tem")[number % 2]
        save(
            root / f"set {number // 4}/é.{number}.PNG", photo, points[[36, 45, 30, 48, 54]], suffix
        )
    return root


@pytest.fixture(scope="session")
def tiny_scenes(tmp_path_factory, astronaut):
    """The folders of WIDER and of the sliding-window collection."""
    root = tmp_path_factory.mktemp("scenes")
    photo, blank = cv2.resize(astronaut, (256, 256)), np.zeros((64, 64, 3), np.uint8)
    (root / "wider_face_split").mkdir()
    for part in ("train", "val"):
        labels = "0--A/none.jpg\n0\n0 0 0 0 0 0 0 0 0 0 \n"
        facelab.write_image(root / f"WIDER_{part}/images/0--A/none.jpg", blank)
        for n in range(4):
            facelab.write_image(root / f"WIDER_{part}/images/0--A/{n}.jpg", photo)
            labels += f"0--A/{n}.jpg\n2\n89 31 47 58 0 0 0 0 0 0 \n5 5 0 0 0 0 0 1 0 0 \n"
        (root / f"wider_face_split/wider_face_{part}_bbx_gt.txt").write_text(labels)
    facelab.write_image(root / "train_non_face_scenes/a.jpg", astronaut[260:])
    facelab.write_image(root / "train_non_face_scenes/b.jpg", astronaut[260:, ::-1])
    for n in range(21):
        face = cv2.resize(
            astronaut[48 + n // 5 : 188, 155 + n % 5 : 295], (36, 36), interpolation=3
        )
        facelab.write_image(root / f"caltech_faces/Caltech_CropFaces/{n}.jpg", face)
    facelab.write_image(root / "test_scenes/test_jpg/a.jpg", photo)
    (root / "test_scenes/ground_truth_bboxes.txt").write_text("a.jpg 83 24 142 96\n")
    return root, root


@pytest.fixture(scope="session")
def tiny_studio(tmp_path_factory, portraits):
    """A folder laid out as London's is. Its `neutral` part is laid out as 3DSK's."""
    root = tmp_path_factory.mktemp("studio")
    for number, (photo, _) in enumerate(portraits):
        points = facelab.landmarks(photo, "webmorph189")[0].points
        save(root / f"neutral/{number:03}_03.jpg", photo, points, ".tem")
        facelab.write_image(root / f"smiling/{number:03}_08.jpg", photo)
    return root


@pytest.fixture(scope="session")
def tiny_celebamask(tmp_path_factory, portraits):
    """Each face is skin (id 1), inside a disc of hair (id 13)."""
    root = tmp_path_factory.mktemp("celebamask")
    for number, (photo, points) in enumerate(portraits):
        ids = cv2.circle(np.zeros((240, 320), np.uint8), (160, 115), 70, 13, -1)
        cv2.fillConvexPoly(ids, cv2.convexHull(points.astype(np.int32)), 1)
        path = root / ("train" if number < 6 else "test") / f"{number}.jpg"
        facelab.write_image(path, photo[:, 40:280])
        cv2.imwrite(str(path.with_suffix(".png")), ids[:, 40:280])
    return root


@pytest.fixture(scope="session")
def tiny_aflw(tmp_path_factory, portraits):
    """AFLW2000's fits, in which a face's roll is its picture's, and MERL-RAV's labels."""
    root = tmp_path_factory.mktemp("aflw")
    for number, (photo, points) in enumerate(portraits):
        name, roll = f"image{number:05}", np.angle((points[45] - points[36]) @ (1, 1j))
        for folder in ("AFLW2000", "flickr/0"):
            facelab.write_image(root / folder / f"{name}.jpg", photo)
        fit = {"pt3d_68": np.c_[points, points[:, 0]].T, "Pose_Para": [[0, 0, roll]]}
        io.savemat(root / f"AFLW2000/{name}.mat", fit)
        stored = points + 1
        stored[0], stored[1] = -1, -stored[1]  # On the far side, and covered.
        facelab.write_points(root / f"merl_rav_labels/frontal/trainset/{name}.pts", stored - 1)
    return root
