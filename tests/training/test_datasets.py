import pytest

import facelab
from facelab.training.data import datasets, labelled_faces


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
    faces = labelled_faces.faces_300w(tiny_300w, "train")
    training, validation = datasets.split_off(faces, 0.4, seed, lambda face: face.group)
    assert training and validation and len(training) + len(validation) == len(faces) == 8
    assert sum(face.path.parent.name == "afw" for face in validation) in (0, 2)
    assert datasets.split_off(faces, 0, seed, lambda face: face.group)[1] == []


def test_the_real_sets_are_whole(data):
    sizes = [
        len(labelled_faces.faces_300w(data / "300w", name)) for name in labelled_faces.SUBSETS_300W
    ]
    assert sizes == [2279, 554, 135]
    assert labelled_faces.faces_300w(data / "300w", "train")[0].scale == 0.84722
    people = [
        {f.group for f in labelled_faces.faces_imm(data / "imm", s)} for s in ("train", "test")
    ]
    assert (max(people[0]), min(people[1]), *map(len, people)) == ("32", "33", 32, 8)
    assert [len(datasets.wider(data / "wider", name)) for name in ("train", "test")] == [2826, 320]
    scenes = datasets.cmu_mit(data / "sliding_window")
    assert (len(scenes), sum(len(scene.boxes) for scene in scenes)) == (130, 511)
