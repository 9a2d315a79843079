"""Sequences, the face alone, colours and output formats."""

import cv2
import numpy as np
import PIL.Image
import PIL.ImageSequence
import pytest

import facelab


def greys(levels, frames=3, **options):
    images = [np.full((9, 9, 3), grey, np.uint8) for grey in levels]
    made = facelab.morph(images, frames, points=[[(4, 4)]] * len(levels), align=False, **options)
    values = [int(frame[0, 0, 0]) for frame in made]
    assert len(values) == made.count
    return values


@pytest.mark.parametrize(
    ("levels", "options", "expected"),
    [
        ((0, 100), {"hold": [1, 2]}, [0, 0, 50, 100, 100, 100]),
        ((0, 100, 40), {"repeat": "loop"}, [0, 50, 100, 70, 40, 20]),
        ((0, 100, 40), {"repeat": "bounce"}, [0, 50, 100, 70, 40, 70, 100, 50]),
        ((0, 100), {"repeat": "bounce", "hold": 1}, [0, 0, 50, 100, 100, 50]),
        ((0, 160), {"easing": "ease-in", "frames": 5}, [0, 10, 40, 90, 160]),
        ((0, 160), {"easing": "ease-in-out", "frames": 5}, [0, 25, 80, 135, 160]),
    ],
)
def test_timing(levels, options, expected):
    assert greys(levels, **options) == expected


def test_the_classic_holds():
    assert len(greys((0, 100), 45, hold=(30, 60))) == 135


def test_shape_and_colour_are_apart():
    first, second = np.zeros((2, 100, 100, 3), np.uint8)
    cv2.circle(first, (30, 40), 3, (200, 0, 0), -1)
    cv2.circle(second, (70, 60), 3, (0, 0, 200), -1)
    morph = facelab.Morph([first, second], points=[[(30, 40)], [(70, 60)]], align=False)
    assert morph.midway(shape=1, colour=0)[60, 70].tolist() == [200, 0, 0]
    assert morph.midway(shape=0, colour=0.75)[40, 30].tolist() == [50, 0, 150]


def test_the_largest_face_is_the_default_and_the_result_says_so(astronaut, hopper):
    pair = np.hstack([astronaut, hopper[:512]])
    assert facelab.morph([hopper, pair]).notes == ["photo 2 has 2 faces; the largest is used."]
    morph = facelab.Morph([pair, pair], align=False, faces=[0, 1])
    assert morph.notes == [] and morph.points[0][:, 0].min() > 512 > morph.points[1][:, 0].max()
    with pytest.raises(facelab.InputError, match="only 2 faces"):
        facelab.Morph([pair, pair], faces=[0, 2])


def test_whole_heads_are_the_default_unless_given_points_have_none(astronaut, hopper, tmp_path):
    facelab.write_points(tmp_path / "a.tem", facelab.landmarks(hopper)[0].points)
    options = [{}, {"head": False}, {"points": [None, tmp_path / "a.tem"]}]
    counts = [len(facelab.Morph([astronaut, hopper], **o).points[0]) for o in options]
    assert counts == [100, 68, 68]


def test_the_face_alone(astronaut, hopper):
    whole, coloured, clear = (
        facelab.Morph([astronaut, hopper], background=b) for b in (None, "#0000ff", "transparent")
    )
    x, y = np.mean(whole.points, axis=0)[30].astype(int)
    nose = whole.midway()[y, x].tolist()
    assert coloured.midway()[y, x].tolist() == nose and (coloured.midway()[0] == (0, 0, 255)).all()
    assert clear.midway()[y, x].tolist() == [*nose, 255] and not clear.midway()[0].any()


@pytest.mark.parametrize(("background", "host"), [("first", 0), ("second", 1)])
def test_a_blended_face_leaves_the_rest_of_its_host_alone(astronaut, hopper, background, host):
    photo = (astronaut, hopper)[host]
    result = facelab.midway([astronaut, hopper], 0.5, 1 - host, background=background)
    [face] = facelab.detect(photo)
    changed = np.argwhere(cv2.absdiff(result, photo).max(axis=2) > 1)[:, ::-1]
    assert len(changed) > 0.4 * face.width * face.height
    assert np.abs(changed - np.reshape(face.box, (2, 2)).mean(axis=0)).max() < face.height


def test_a_blend_shows_no_edge_between_unlike_brightnesses(hopper):
    points = facelab.landmarks(hopper)[0].points
    light, dark = np.full_like(hopper, 200), np.full_like(hopper, 60)
    result = facelab.midway([light, dark], 0, 1, points=[points] * 2, background="first")
    assert cv2.absdiff(result, light).max() <= 2


def test_colour_matching(hopper):
    tinted = cv2.multiply(hopper, (0.6, 0.8, 1.0))

    def difference(**options):
        first, last = facelab.morph([hopper, tinted], 2, align=False, **options)
        return cv2.absdiff(first, last)[190:300, 200:330].mean()

    assert difference(match_colour=True) < difference() / 5


def test_the_strip_and_the_mesh(astronaut, hopper):
    morph = facelab.Morph([astronaut, hopper], (200, 240))
    strip = facelab.contact_strip(morph, 5)
    assert strip.shape == (240, 1000, 3) and (strip[:, 400:600] == morph.midway()).all()
    x, y = morph.points[1][30].round().astype(int)
    assert morph.mesh(1)[y, x].min() > 240 > morph.midway(1, 1)[y, x].min()


@pytest.mark.parametrize("background", [None, "transparent"])
@pytest.mark.parametrize("suffix", [".gif", ".webp"])
def test_animations_keep_their_pixels_and_their_time(
    tmp_path, astronaut, hopper, suffix, background
):
    frames = list(facelab.morph([astronaut, hopper], 12, (161, 201), background=background))
    facelab.write_video(tmp_path / f"a{suffix}", frames, 30)
    with PIL.Image.open(tmp_path / f"a{suffix}") as animation:
        read = [
            (np.array(f.convert("RGBA")), f.info["duration"])
            for f in PIL.ImageSequence.Iterator(animation)
        ]
        assert animation.info["loop"] == 0
    assert sum(duration for _, duration in read) == pytest.approx(400, abs=10)
    for frame, (pixels, _) in zip(frames, read, strict=True):
        alpha = frame[..., 3] if background else np.full(frame.shape[:2], 255)
        assert ((pixels[..., 3] >= 128) == (alpha >= 128)).all()
        assert np.abs(pixels[..., :3].astype(int) - frame[..., :3])[alpha == 255].mean() < 6


def test_numbered_frames_are_lossless_and_replace_a_longer_run(tmp_path, astronaut, hopper):
    (tmp_path / "mine.png").write_text("keep")
    for count in (5, 3):
        frames = list(facelab.morph([astronaut, hopper], count, (64, 64), background="transparent"))
        facelab.write_frames(tmp_path, frames)
    assert sorted(p.name for p in tmp_path.iterdir())[2:] == ["frame_0003.png", "mine.png"]
    assert (np.array(PIL.Image.open(tmp_path / "frame_0002.png")) == frames[1]).all()
    with pytest.raises(facelab.InputError, match="no transparency"):
        facelab.write_video(tmp_path / "a.mp4", frames)


@pytest.mark.parametrize("by", ["eyes", "procrustes"])
def test_alignment_undoes_place_size_and_tilt(hopper, by):
    turned = cv2.warpAffine(hopper, cv2.getRotationMatrix2D((0, 300), 20, 1.4), (900, 700))
    first, second = (facelab.align(photo, (300, 400), by) for photo in (hopper, turned))
    one, other = (facelab.landmarks(photo)[0].points for photo in (first, second))
    assert first.shape == (400, 300, 3) and np.linalg.norm(one - other, axis=1).mean() < 2
    if by == "eyes":
        eyes = one[36:48].reshape(2, 6, 2).mean(axis=1)
        assert eyes == pytest.approx(np.array([[118, 187.5], [181, 187.5]]), abs=1.5)
