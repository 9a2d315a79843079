"""Tiny data sets, laid out as the original downloads are."""

import cv2
import numpy as np
import pytest

import facelab


@pytest.fixture(scope="session")
def tiny_300w(tmp_path_factory, astronaut):
    root = tmp_path_factory.mktemp("300w")
    photo = astronaut[:256, 100:356]
    points = facelab.landmarks(photo)[0].points
    names = ["afw/1_1.jpg", "afw/1_2.jpg", "helen/trainset/2_1.jpg", "helen/testset/3_1.jpg"]
    names += [f"lfpw/trainset/image_000{n}.png" for n in range(1, 6)]
    for name in [*names, "lfpw/testset/image_0001.png", "ibug/image_092 _01.jpg"]:
        facelab.write_image(root / name, photo)
        facelab.write_points((root / name).with_suffix(".pts"), points)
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
    facelab.write_image(root / "train_non_face_scenes/a.jpg", blank)
    facelab.write_image(root / "test_scenes/test_jpg/a.jpg", photo)
    (root / "test_scenes/ground_truth_bboxes.txt").write_text("a.jpg 83 24 142 96\n")
    return root, root
