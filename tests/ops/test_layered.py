"""The layered morph, and the warp under it."""

from itertools import pairwise

import cv2
import numpy as np
import pytest
from skimage.color import rgb2lab

import facelab
from facelab import Portrait
from facelab.ops import texture
from facelab.warps.piecewise import MeshWarp
from facelab.warps.smooth import SmoothWarp


@pytest.fixture(scope="module")
def pair(data):
    """Long hair and a smile with teeth, and short hair with a shut mouth."""
    return [Portrait.open(data / f"photos/portrait_{number}.jpg") for number in ("009", "047")]


@pytest.fixture(scope="module")
def morph(pair):
    return facelab.Morph(pair, (512, 512))


def random_shapes(seed, reach):
    rng = np.random.default_rng(seed)
    start = np.mgrid[40:200:40, 40:160:40].reshape(2, -1).T + rng.normal(0, 4, (12, 2))
    return start, start + rng.normal(0, reach, start.shape)


@pytest.mark.parametrize("kind", [MeshWarp, SmoothWarp])
@pytest.mark.parametrize("seed", range(4))
def test_a_warp_takes_each_point_along_its_line(kind, seed):
    start, end = random_shapes(seed, 4)
    warp = kind(start, end, (200, 160))
    assert warp.moved_points(start) == pytest.approx(end, abs=0.4)
    x, y = (0.7 * start + 0.3 * end).T.astype(np.float32)
    for places, own in zip(warp.places(0.3), (start, end), strict=True):
        seen = [cv2.remap(axis, x[None], y[None], cv2.INTER_LINEAR)[0] for axis in places]
        assert np.transpose(seen) == pytest.approx(own, abs=0.4)


@pytest.mark.parametrize("seed", range(6))
def test_the_smooth_warp_does_not_fold_even_where_points_cross(seed):
    warp = SmoothWarp(*random_shapes(seed, 30), (200, 160))
    for amount in np.linspace(-1, 1, 9):
        (xy, xx), (yy, yx) = (np.gradient(a) for a in cv2.split(warp.grid + amount * warp.field))
        assert (xx * yy - xy * yx)[1:-1, 1:-1].min() > 0


def test_the_outline_is_the_same_whatever_the_colour(pair, morph):
    def ghost(own):
        one, other = (facelab.segment(own.midway(0.5, colour)).mask() > 0.5 for colour in (0, 1))
        return (one ^ other).sum() / (one | other).sum()

    assert ghost(morph) < 0.06 < 0.2 < ghost(facelab.Morph(pair, (512, 512), style="classic"))


def test_teeth_come_from_the_photo_that_shows_them(pair, morph):
    def teeth(portrait):
        inside = np.zeros(portrait.image.shape[:2], np.uint8)
        cv2.fillPoly(inside, [portrait.points[[61, 62, 63, 65, 66, 67]].round().astype(int)], 1)
        return np.median(rgb2lab(portrait.image)[inside > 0], axis=0)

    assert np.linalg.norm(teeth(morph.midway()) - teeth(morph.midway(0, 0))) < 8


@pytest.mark.parametrize("amount", [0.2, 0.5, 0.8])
def test_skin_keeps_its_detail(morph, amount):
    first, between, last = (
        texture.face_detail(own.image, own.points, own.template)
        for own in (morph.midway(t, t) for t in (0, amount, 1))
    )
    assert 0.9 < between / ((1 - amount) * first + amount * last) < 1.1


def test_nothing_pops(morph):
    steps = [cv2.absdiff(a.image, b.image) for a, b in pairwise(morph.frames(41))]
    means, peaks = (
        [measure(step) for step in steps]
        for measure in (np.mean, lambda s: cv2.blur(s, (5, 5)).max())
    )
    assert max(means) < 1.6 * np.median(means) and max(peaks[0], peaks[-1]) < 1.5 * max(peaks[1:-1])


@pytest.mark.parametrize("index", [5, 19, 30, 36, 51, 73])
def test_an_edited_point_is_followed(hopper, index):
    plain = Portrait.open(hopper)
    marked = hopper.copy()
    cv2.circle(marked, (at := plain.points[index].round()).astype(int), 3, (0, 255, 0), -1)
    start, end = plain.points.copy(), plain.points.copy()
    start[index], end[index] = at, at + np.array([-4, -4])
    frame = facelab.midway([marked, hopper], 0.5, 0, points=[start, end], align=False)
    green = np.argwhere(frame[..., 1].astype(int) - frame[..., 0] > 128)
    assert green.mean(axis=0)[::-1] == pytest.approx(at - 2, abs=0.8)


@pytest.mark.parametrize("style", ["layered", "classic"])
def test_the_person_alone_has_their_hair_and_the_face_alone_has_none(pair, style):
    person, face = (
        facelab.midway(
            pair, 0, 0, size=(256, 256), style=style, background="transparent", show=show
        )
        for show in ("person", "face")
    )
    parts = facelab.segment(facelab.midway(pair, 0, 0, size=(256, 256), style=style))
    hair, behind = parts.mask("hair") > 0.9, parts.mask() < 0.1
    assert person.image[hair, 3].mean() > 230 and person.image[behind, 3].mean() < 10
    assert face.image[hair, 3].mean() < 10 and face.image[parts.mask("nose") > 0.5, 3].min() == 255


def test_opposite_turns_are_named_and_a_mirror_mends_them(data):
    photos = [data / "imm/01-3m.jpg", data / "imm/05-4m.jpg"]
    assert [note.kind for note in facelab.Morph(photos).notes] == ["turned"]
    assert facelab.Morph(photos, mirror=[1]).notes == []


@pytest.mark.parametrize("style", ["layered", "classic"])
def test_a_wide_canvas_holds_the_whole_head_and_has_no_streaks(data, style):
    photos = [data / f"photos/portrait_{number}.jpg" for number in ("006", "016")]
    for frame in facelab.morph(photos, 2, (640, 240), style=style):
        assert facelab.segment(frame).mask("head")[:2].max() < 0.5
        assert np.abs(np.diff(frame[:, :30].astype(int), axis=0)).max() < 8


def test_zoom_eyes_and_fill(pair):
    near, far = (
        facelab.midway(pair, size=(300, 300), zoom=z, eyes=(0.4, 0.3), fill="red") for z in (1, 0.5)
    )
    eyes = [own.template.eyes(own.points) for own in (near, far)]
    assert eyes[1].mean(axis=0) == pytest.approx((119.5, 89.5)) and tuple(far.image[-1, -1]) == (
        255,
        0,
        0,
    )
    assert np.ptp(eyes[0][:, 0]) == pytest.approx(2 * np.ptp(eyes[1][:, 0]))


def test_an_aligned_photo_runs_out_softly(hopper):
    stripes = hopper[110:400, 150:380].copy()
    stripes[::8, :3] = 255
    soft, red = (facelab.align(stripes, fill=fill) for fill in (None, "red"))
    assert (
        np.abs(np.diff(soft[:, :40].astype(int), axis=0)).max() < 4
        and (red[:, 0] == (255, 0, 0)).all()
    )
