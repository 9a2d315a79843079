import cv2
import numpy as np
import PIL.Image
import pytest

import facelab


@pytest.fixture(scope="module")
def head_ious(data):
    totals = {"person": np.zeros(2), "hair": np.zeros(2)}
    for photo in sorted(data.glob("celebamask/test/*.webp")):
        face = facelab.detect(photo)[0]
        ids = np.array(PIL.Image.open(photo.with_suffix(".png")))
        found = facelab.segment(photo, face)
        for name, wanted in (("person", ids > 0), ("hair", ids == 13)):
            said = found.mask(name) > 0.5
            totals[name] += (said & wanted).sum(), (said | wanted).sum()
    return {name: np.divide(*counts) for name, counts in totals.items()}


def test_the_test_heads_beat_mediapipe_and_the_hair_reaches_its_target(head_ious):
    assert head_ious["person"] > 0.94 and head_ious["hair"] > 0.88


@pytest.mark.xfail(strict=True, reason="the shipped model misses this target")
def test_the_person_reaches_its_target(head_ious):
    assert head_ious["person"] > 0.965


def test_parts_lie_under_their_points_and_add_up(hopper):
    face, found = facelab.landmarks(hopper)[0], facelab.segment(hopper)
    person = found.mask("person")
    assert person.shape == hopper.shape[:2] and (person.min(), person.max()) == (0, 1)
    for part, (x, y) in {
        "skin": face["nose_tip"],
        "lips": face.points[[57, 66]].mean(0),
        "clothes": (150, 560),
    }.items():
        assert found.mask(part)[int(y), int(x)] > 0.5
    assert (found.mask("face") <= person + 0.3).all()
    with pytest.raises(facelab.InputError, match="part must be one of"):
        found.mask("tail")


def test_one_person_is_picked_out_of_two(data):
    pair = np.hstack(
        [facelab.read_image(data / f"london/neutral/00{n}_03.jpg")[:, 130:-130] for n in (2, 4)]
    )
    for face in facelab.detect(pair):
        left, right = (half.sum() for half in np.hsplit(facelab.segment(pair, face).mask(), 2))
        own, other = (left, right) if face.box[0] < 415 else (right, left)
        assert other < 0.1 * own and own > 80_000


def test_a_mask_follows_the_edge_at_the_photos_resolution(data):
    """These heads are cut out on white."""
    photo = cv2.resize(facelab.read_image(sorted(data.glob("3dsk/*.jpg"))[4]), None, fx=2, fy=2)[
        :1300
    ]
    said, wanted = facelab.segment(photo).mask() > 0.5, photo.min(axis=2) < 235
    assert (said & wanted).sum() / (said | wanted).sum() > 0.97


def test_a_photo_on_its_side_and_one_without_a_face(hopper):
    upright, turned = facelab.segment(hopper).mask(), facelab.segment(np.rot90(hopper)).mask()
    assert np.abs(np.rot90(upright) - turned).mean() < 0.02
    with pytest.raises(facelab.NoFaceError):
        facelab.segment(np.zeros_like(hopper))


def test_the_command(command, hopper):
    assert command("segment a.jpg -o parts.png").returncode == 0
    command("segment a.jpg --part hat --part hair -o mask.png")
    expected = 255 * facelab.segment(hopper).mask(["hat", "hair"])
    assert np.abs(facelab.read_image("mask.png")[..., 0] - expected).max() <= 0.51
