import tracemalloc

import cv2
import numpy as np
import pytest
from skimage.transform import AffineTransform

import facelab
from facelab.warps.mesh import build_mesh
from facelab.warps.piecewise import MeshDissolve


def random_case(seed):
    """Any size, with points that coincide, cross each other, sit on pixels and leave the frame."""
    rng = np.random.default_rng(seed)
    size = tuple(rng.integers(20, 400, 2).tolist())
    start = rng.uniform(-0.2, 1.2, (30, 2)) * size
    end = start + rng.normal(0, 12, start.shape)
    start[:4], end[2:6] = start[4:8], end[6:10]
    return size, *((start.round(), end.round()) if seed % 2 else (start, end))


def coordinates(size):
    """A picture whose pixels hold their own position, so a warp shows where it sampled."""
    y, x = np.indices(size[::-1], np.float32)
    return np.dstack([x, y, np.zeros_like(x)])


@pytest.mark.parametrize("seed", range(12))
def test_every_pixel_follows_a_triangle_that_covers_it(seed):
    size, start, end = random_case(seed)
    mesh, picture, amount = build_mesh(start, end, size), coordinates(size), 0.25
    transition = MeshDissolve(picture, np.zeros_like(picture), mesh)
    sampled = transition.frame(amount, amount)[..., :2].reshape(-1, 2) / (1 - amount)

    pixels = picture[..., :2].reshape(-1, 2).astype(float)
    between = (1 - amount) * mesh.vertices[0] + amount * mesh.vertices[1]
    explained = np.zeros(len(pixels), bool)
    for triangle in mesh.triangles:
        system = np.c_[between[triangle], np.ones(3)]
        if abs(np.linalg.det(system)) > 1e-6:
            weights = np.c_[pixels, np.ones(len(pixels))] @ np.linalg.inv(system)
            expected = np.clip(weights @ mesh.vertices[0][triangle], 0, np.subtract(size, 1))
            explained |= (weights > -1e-6).all(1) & (np.abs(sampled - expected) < 0.06).all(1)
    assert explained.all()


@pytest.mark.parametrize("align", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_white_stays_white(seed, align):
    size, start, end = random_case(seed)
    images = [np.full((*size[::-1], 3), 255, np.uint8), np.full((*size, 3), 255, np.uint8)]
    for frame in facelab.morph(images, 5, points=[start, end], align=align):
        assert (frame == 255).all()


@pytest.mark.parametrize("align", [False, True])
@pytest.mark.parametrize("window", [np.s_[:], np.s_[150:321, 200:401]])
def test_a_photo_morphed_with_itself_is_itself(hopper, window, align):
    photo = hopper[window]
    frames = list(facelab.morph([photo, photo], 4, align=align))
    assert len(frames) == 4
    assert all(np.array_equal(frame, photo) for frame in frames)


def test_unaligned_ends_are_the_photos(astronaut, hopper):
    first, *_, last = facelab.morph([astronaut, hopper[:512]], 3, align=False)
    assert (first == astronaut).all() and (last == hopper[:512]).all()
    assert next(facelab.morph([hopper, astronaut], align=False)).shape == hopper.shape


def test_a_point_travels_and_colours_mix():
    start, end = np.array([[30, 40.0]]), np.array([[70, 60.0]])
    first, second = np.zeros((2, 100, 100, 3), np.uint8)
    cv2.circle(first, (30, 40), 3, (200, 0, 0), -1)
    cv2.circle(second, (70, 60), 3, (0, 0, 200), -1)
    frames = list(facelab.morph([first, second], 5, points=[start, end], align=False))
    assert frames[1][45, 40].tolist() == [150, 0, 50]
    assert frames[2][50, 50].tolist() == [100, 0, 100]


@pytest.mark.parametrize("size", [None, (301, 401)])
def test_aligned_faces_meet(astronaut, hopper, size):
    frames = list(facelab.morph([astronaut, hopper], 3, size))
    assert size is None or frames[0].shape == (401, 301, 3)
    first, middle, last = (facelab.landmarks(frame)[0].points for frame in frames)
    face_width = np.ptp(first[:, 0])
    assert np.abs(first.mean(0) - last.mean(0)).max() < 0.02 * face_width
    assert np.linalg.norm(middle - (first + last) / 2, axis=1).mean() < 0.02 * face_width


def test_alignment_undoes_a_turn_without_showing_beyond_the_photos(hopper):
    turn = AffineTransform(scale=1.5, rotation=0.5, translation=(150, -250))
    turned = cv2.warpAffine(hopper, turn.params[:2], (620, 640), flags=cv2.INTER_CUBIC)
    points = facelab.landmarks(hopper)[0].points
    first, last = facelab.morph([hopper, turned], 2, points=[points, turn(points)])
    assert np.percentile(np.abs(first.astype(int) - last), 99) < 20


def test_a_sequence_passes_through_each_photo_once():
    images = [np.full((9, 9, 3), grey, np.uint8) for grey in (0, 100, 40)]
    frames = facelab.morph(images, 3, points=[[(4, 4)]] * 3, align=False)
    assert [frame[0, 0, 0] for frame in frames] == [0, 50, 100, 70, 40]


def test_memory_does_not_grow_with_frames(tmp_path, astronaut, hopper):
    def peak(count):
        frames = facelab.morph([astronaut, hopper], count, (256, 256))
        tracemalloc.start()
        facelab.write_video(tmp_path / "a.mp4", frames)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(100) < 1.5 * peak(10)


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ({"frames": 1}, "frames"),
        ({"size": (0, 10)}, "size"),
        ({"size": 512}, "size"),
        ({"points": [np.eye(2)]}, "points for 1"),
        ({"points": [None, np.eye(2)]}, "photo 2 has 2 points, but photo 1 has 68"),
        ({"points": [np.full((68, 2), np.nan), None]}, "NaN"),
        ({"points": [np.ones((68, 2)), None]}, "one place"),
    ],
)
def test_bad_options_fail_at_the_call(hopper, option, cause):
    with pytest.raises(facelab.InputError, match=cause):
        facelab.morph([hopper, hopper], **option)


def test_too_few_photos_or_faces(hopper):
    for images in ([hopper], hopper, "a.jpg"):
        with pytest.raises(facelab.InputError, match="at least two"):
            facelab.morph(images)
    with pytest.raises(facelab.NoFaceError, match="photo 2: no face"):
        facelab.morph([hopper, np.zeros_like(hopper)])
