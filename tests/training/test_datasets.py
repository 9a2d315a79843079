import pytest

import facelab
from facelab.training import datasets


def test_the_original_wider_layout(tiny_scenes):
    empty, scene, *_ = datasets.wider(tiny_scenes[0], "train")
    assert empty.boxes.shape == (0, 4) and scene.path.exists()
    assert scene.boxes[0].tolist() == [89, 31, 136, 89]
    assert scene.valid.tolist() == [True, False]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a.jpg\n2\n1 1 5 5 0 0 0 0 0 0\n", "count"), ("a.jpg\n1\n1 1 5\n", "10 numbers"), ("", "no")],
)
def test_bad_labels_are_named(tmp_path, text, cause):
    (tmp_path / "train_bbx_gt.txt").write_text(text)
    with pytest.raises(facelab.InputError, match=f"train_bbx_gt.txt: .*{cause}"):
        datasets.wider(tmp_path, "train")


@pytest.mark.parametrize("seed", range(6))
def test_validation_never_shares_a_photo_with_training(tiny_300w, seed):
    faces = datasets.faces_300w(tiny_300w, "train")
    training, validation = datasets.split_off(faces, 0.4, seed, lambda face: face.photo)
    assert training and validation and len(training) + len(validation) == len(faces) == 8
    assert sum(face.path.parent.name == "afw" for face in validation) in (0, 2)
    assert datasets.split_off(faces, 0, seed, lambda face: face.photo)[1] == []


def test_the_real_sets_are_whole(data):
    sizes = [len(datasets.faces_300w(data / "300w", name)) for name in datasets.SUBSETS_300W]
    assert sizes == [2279, 554, 135]
    assert [len(datasets.wider(data / "wider", name)) for name in ("train", "test")] == [2826, 320]
    scenes = datasets.cmu_mit(data / "sliding_window")
    assert (len(scenes), sum(len(scene.boxes) for scene in scenes)) == (130, 511)
