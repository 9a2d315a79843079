"""Means with texture, and the steps that prepare stimuli."""

import cv2
import numpy as np
import PIL.Image
import pytest
from skimage.color import rgb2lab

import facelab
from facelab import Portrait
from facelab.ops.texture import face_detail


@pytest.fixture(scope="module")
def portrait(hopper):
    return Portrait.open(hopper)


@pytest.fixture(scope="module")
def london(data):
    return [Portrait.open(photo) for photo in sorted(data.glob("london/neutral/*.jpg"))]


def detail(own):
    return face_detail(own.image, own.points, own.template)


def test_a_mean_keeps_as_much_detail_as_webmorphs(data):
    folder = data / "london/composite"
    four = [Portrait.open(photo, model="accurate") for photo in sorted(folder.glob("*_03.jpg"))]
    plain, kept = (facelab.average(four, size=(1350, 1350), texture=t) for t in (False, True))
    own = np.mean([detail(one) for one in four])
    assert detail(plain) < detail(Portrait.open(folder / "f_white.jpg")) < detail(kept) < 1.1 * own
    # Halos or a colour cast would show in the broad tones.
    assert cv2.absdiff(*(cv2.blur(own.image, (25, 25)) for own in (plain, kept))).max() < 12


def test_a_mean_of_many_keeps_its_detail(london):
    assert (
        0.83
        < detail(facelab.average(london, size=(450, 450))) / np.mean([*map(detail, london)])
        < 1.1
    )


def test_a_mirror_relabels_its_points(portrait):
    mirrored = facelab.mirror(portrait)
    assert np.array_equal(mirrored.image, portrait.image[:, ::-1])
    assert np.abs(mirrored.points[:68] - facelab.landmarks(mirrored)[0].points).mean() < 1.5
    assert facelab.mirror(mirrored).points == pytest.approx(portrait.points)


def test_a_symmetric_face_is_its_own_mirror_image(portrait):
    def asymmetry(own):
        level = facelab.align(own, (300, 300), fill="black")
        return facelab.measure(own)[0]["asymmetry"], cv2.absdiff(level.image, level.image[:, ::-1])[
            130:210, 115:185
        ].mean()

    before, shape, colour, both = (
        asymmetry(facelab.symmetrise(portrait, s, c)) for s, c in ((0, 0), (1, 0), (0, 1), (1, 1))
    )
    assert shape[0] < 1e-4 < before[0] == colour[0] and both[0] < 1e-4
    assert both[1] < 1.5 and shape[1] > 5


def test_masks(portrait):
    def alpha(*arguments, **named):
        return facelab.mask(portrait, *arguments, background="transparent", **named).image[..., 3]

    def at(mask, point):
        return mask[tuple(point.round().astype(int)[::-1])]

    eye, nose, hat = portrait["left_eye"].mean(axis=0), portrait["nose_tip"], np.array([260, 50])
    for region, kept, hidden in [
        ("face", nose, hat),
        ("oval", nose, hat),
        ("eyes", eye, nose),
        ("hat", hat, nose),
    ]:
        assert at(alpha(region), kept) > 190 and at(alpha(region), hidden) == 0
        assert np.abs(alpha(region).astype(int) + alpha(region, invert=True) - 255).max() <= 1
    assert all(at(alpha("face", feather=8), point) in range(60, 200) for point in portrait["jaw"])
    assert tuple(facelab.mask(portrait, background="#102030").image[0, 0]) == (16, 32, 48)
    with pytest.raises(facelab.InputError, match="no region 'tail'"):
        alpha("tail")


def test_regions_that_meet_leave_no_seam(london):
    alpha = facelab.mask(london[0], ["face", "neck"], "transparent").image[..., 3]
    x, y = london[0]["chin"].astype(int)
    assert alpha[y - 8 : y + 8, x - 30 : x + 30].min() == 255


def test_alignment_by_any_points_to_any_place(portrait, astronaut):
    moved = facelab.align(
        portrait, (200, 300), anchors=("nasion", 8), target=[(100, 80), (100, 240)]
    )
    assert moved.points[[27, 8]] == pytest.approx(np.array([[100, 80], [100, 240]]))
    other = Portrait.open(astronaut)
    like = facelab.align(portrait, None, target=other)
    assert like.size == other.size and like.template.eyes(like.points) == pytest.approx(
        other.template.eyes(other.points)
    )
    level = facelab.align(portrait, None)
    before, after = (own.template.eyes(own.points) for own in (portrait, level))
    assert level.size == portrait.size and after.mean(axis=0) == pytest.approx(before.mean(axis=0))
    assert (after[1] - after[0]) == pytest.approx(
        (np.linalg.norm(before[1] - before[0]), 0), abs=1e-6
    )


def test_a_faces_alignment_depends_on_the_set_only_if_asked(command, data):
    first, *others = sorted(data.glob("london/neutral/00[1-4]_03.jpg"))
    for line, photos in (("-o one", []), ("-o all", others), ("-o set --to-set", others)):
        command(f"align --own-points --by procrustes {line}", first, *photos)
    one, among, asked = (
        facelab.read_points(f"{name}/001_03.tem") for name in ("one", "all", "set")
    )
    assert np.array_equal(one, among) and np.abs(one - asked).max() > 0.5


@pytest.mark.parametrize("match", ["colour", "luminance"])
def test_a_set_gets_one_mean_colour(london, match):
    def face_lab(own):
        return rgb2lab(own.image)[
            facelab.mask(own, background="transparent").image[..., 3] > 127
        ].mean(axis=0)

    before, after = london[:3], list(facelab.equalise(london[:3], match))
    old, new = (np.array([face_lab(own) for own in faces]) for faces in (before, after))
    changed = 3 if match == "colour" else 1
    assert np.abs(new - old.mean(axis=0))[:, :changed].max() < 0.2 < np.ptp(old, axis=0).min()
    assert np.abs(new - old)[:, changed:].max(initial=0) < 0.2
    assert np.array_equal(after[0].image[:40, :40], before[0].image[:40, :40])


def test_grey_keeps_the_lightness(hopper):
    result = facelab.grey(hopper)
    assert np.ptp(result, axis=2).max() == 0
    assert np.abs(rgb2lab(result) - rgb2lab(hopper))[..., 0].max() < 0.3


def test_a_figure_holds_each_picture_with_a_label(hopper):
    colours = [np.full((30, 20, 3), level, np.uint8) for level in (10, 90, 170)]
    bare, labelled = (
        facelab.figure(colours, labels, 2, 80) for labels in ([""] * 3, ["Zoë", "Łukasz", "$x$"])
    )
    assert bare.shape == (246, 166, 3) and bare[
        [60, 60, 180, 180], [40, 120, 40, 120], 0
    ].tolist() == [10, 90, 170, 255]
    assert labelled[123:131, :82].min() < 128


@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_pictures_record_their_steps(command, tmp_path, suffix):
    command(f"align {tmp_path / 'a.jpg'} --size 300x300 -o b.{suffix}")
    command(f"mask b.{suffix} --region oval --feather 3 -o c.{suffix}")
    with PIL.Image.open(f"c.{suffix}") as picture:
        picture.load()
        recorded = str(picture.info.get("Comment") or picture.info["comment"])
    for told in (
        f"facelab {facelab.__version__}",
        "align(size=[300, 300]",
        "region='oval'",
        "feather=3",
    ):
        assert told in recorded and told in command(f"history c.{suffix}").stdout
    assert str(tmp_path) not in recorded
