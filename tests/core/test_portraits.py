import inspect
import pickle

import cv2
import numpy as np
import pytest

import facelab
from facelab import Population, Portrait
from facelab.core.geometry import apply, fit_similarity

LONDON = Population.load()
STEPS = {
    "align": lambda p: facelab.align(p, (600, 700)),
    "caricature": lambda p: facelab.caricature(p, 1),
    "transform": lambda p: facelab.transform(p, "female", "male", 2, 0),
    "midway": lambda p: facelab.midway([p, facelab.caricature(p, 1)], 0.7, 0),
    "morph": lambda p: facelab.morph([p, facelab.align(p)], 3)[1],
    "average": lambda p: facelab.average(iter([p, facelab.caricature(p, 1)]), size=(700, 700)),
    "to_mean_shape": LONDON.to_mean_shape,
    "vary": lambda p: LONDON.vary({"procrustes": [0, 0, 2]}, p),
    "continuum": lambda p: LONDON.continuum(p, "female", "male", 2, 0, steps=3)[-1],
}


@pytest.fixture(scope="module")
def marked(hopper):
    """With green dots under the chin's point, and under one that was added by hand."""
    face, image = facelab.landmarks(hopper)[0], hopper.copy()
    points = np.vstack([face.points, face.points[[3, 31]].mean(axis=0)]).round()
    for point in points[[8, 68]].astype(int):
        cv2.circle(image, point, 4, (0, 255, 0), -1)
    return Portrait(image, points, name="marked")


@pytest.mark.parametrize("step", STEPS)
def test_points_move_with_their_pixels(marked, step):
    result = STEPS[step](marked)
    assert result.template == marked.template and result._repr_png_().startswith(b"\x89PNG")
    green = (result.image[..., 1].astype(int) - result.image[..., 0] > 110).astype(np.uint8)
    dots = cv2.connectedComponentsWithStats(green)[3][1:]
    assert np.linalg.norm(dots[:, None] - result.points[[8, 68]], axis=2).min(axis=0).max() < 1.2


def test_a_chain_of_commands_keeps_placed_points(command, tmp_path, data):
    photos = sorted(data.glob("london/neutral/00[12]_03.jpg"))
    assert command("align --own-points -o aligned", *photos).returncode == 0
    own = facelab.read_points(photos[0].with_suffix(".tem"))
    moved = facelab.read_points("aligned/001_03.tem")
    assert moved == pytest.approx(apply(fit_similarity(own, moved), own), abs=0.002)
    assert command("average aligned --own-points -o mean.png").returncode == 0
    assert command("morph mean.png aligned/001_03.png --own-points -o m.png").returncode == 0
    assert command("align m.png --own-points -o m.jpg").returncode == 0
    assert len(Portrait.open("m.jpg").template.lines) == 44 and (tmp_path / "m.jpg.tem").exists()


@pytest.mark.parametrize(
    ("change", "suffix", "cause"),
    [
        (lambda a: cv2.resize(a, None, fx=2, fy=2), ".json", "for a photo of 512×600"),
        (lambda a: cv2.resize(a, None, fx=0.3, fy=0.3), ".pts", "lie outside"),
        (lambda a: cv2.resize(a, None, fx=0.8, fy=0.8), ".tem", "far from any face"),
        (lambda a: cv2.resize(a, None, fx=2, fy=2), ".pts", "far from any face"),
        (lambda a: np.rot90(a), ".pts", "far from any face"),
        (lambda a: np.rot90(a, 2), ".asf", "far from any face"),
    ],
)
def test_points_of_another_photo_are_refused(tmp_path, hopper, change, suffix, cause):
    Portrait.open(hopper).save(tmp_path / "a.png", suffix)
    facelab.write_image(tmp_path / "a.png", change(hopper))
    with pytest.raises(facelab.InputError, match=cause):
        Portrait.open(tmp_path / "a.png")


@pytest.mark.parametrize("suffix", [".json", ".asf", ".xml"])
def test_a_file_that_names_another_photo_is_refused(tmp_path, hopper, suffix):
    Portrait.open(hopper).save(tmp_path / "a.jpg", suffix)
    facelab.write_image(tmp_path / "b.jpg", hopper)
    with pytest.raises(facelab.InputError, match=r"for a\.jpg, not for b\.jpg"):
        Portrait.open(tmp_path / "b.jpg", tmp_path / f"a{suffix}")


def test_true_labels_and_pictures_without_a_face_pass(data, hopper):
    photos = [
        *data.glob("300w/ibug/*.webp"),
        *data.glob("imm/*-[346]?.jpg"),
        *data.glob("3dsk/a*.jpg"),
    ]
    assert {len(Portrait.open(photo).points) for photo in photos} == {68, 58, 189}
    assert facelab.align(np.zeros_like(hopper), points=facelab.landmarks(hopper)[0]).max() == 0


def test_a_face_goes_wherever_a_box_or_points_do(hopper):
    [box], [face] = facelab.detect(hopper), facelab.landmarks(hopper)
    assert np.array_equal(facelab.draw_faces(hopper, face), facelab.draw_faces(hopper, [face]))
    assert np.array_equal(facelab.landmarks(hopper, boxes=box)[0].points, face.points)
    for given in ({"face": box}, {"points": face}, {"points": box}):
        assert np.array_equal(facelab.align(hopper, **given), facelab.align(hopper))
    assert facelab.landmarks(hopper, threshold=1) == facelab.landmarks(hopper, min_face=900) == []
    [(_, faces), (_, error)] = facelab.batch(facelab.detect, [hopper, b"junk"])
    assert len(faces) == 1 and isinstance(error, facelab.InputError)


def test_align_puts_points_where_they_are_wanted(hopper):
    from skimage.transform import SimilarityTransform

    arcface = np.array(
        [[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]]
    )
    portrait = Portrait.open(hopper)

    def five(own):
        return np.vstack(
            [own["left_eye"].mean(0), own["right_eye"].mean(0), own.points[[30, 48, 54]]]
        )

    expected = SimilarityTransform.from_estimate(five(portrait), arcface)(five(portrait))
    assert five(facelab.align(portrait, (112, 112), target=arcface)) == pytest.approx(expected)
    assert five(facelab.align(portrait, (112, 112), target=arcface[:2]))[:2] == pytest.approx(
        arcface[:2]
    )


def test_frames_are_a_sequence(hopper, astronaut):
    frames = facelab.morph([hopper, astronaut], 4, (64, 64), hold=1)
    once, again = list(frames), list(frames)
    assert len(frames) == len(once) == 6 and np.array_equal(once, again)
    assert np.array_equal(frames[-3], once[3]) and np.array_equal(list(frames[::2]), once[::2])


@pytest.mark.parametrize("wrong", [None, 7, object(), [None], "text"])
def test_a_wrong_type_is_an_input_error(hopper, wrong):
    calls = [
        lambda: facelab.draw_faces(hopper, wrong),
        lambda: facelab.write_image(wrong, hopper),
        lambda: facelab.write_video("a.mp4", wrong),
        lambda: facelab.read_points(wrong),
        lambda: facelab.write_points("a.pts", wrong),
        lambda: facelab.align(hopper, by=wrong),
        lambda: facelab.morph(wrong),
        lambda: facelab.contact_strip(wrong),
        lambda: facelab.caricature(hopper, population=wrong),
        lambda: facelab.Template.load(wrong),
        lambda: facelab.average(wrong, tell=id),
        lambda: Portrait(hopper, wrong),
    ]
    for call in calls:
        with pytest.raises(facelab.InputError):
            call()


def test_a_notice_is_text_with_a_kind():
    notice = pickle.loads(pickle.dumps(facelab.Notice("skipped", "a.jpg", "skipped a.jpg")))
    assert (notice, notice.kind, notice.source) == ("skipped a.jpg", "skipped", "a.jpg")


@pytest.mark.parametrize(
    "name", [n for n in facelab.__all__ if inspect.isfunction(getattr(facelab, n))]
)
def test_help_is_enough_to_call_a_function(name):
    function = getattr(facelab, name)
    described = function.__doc__.partition("Parameters\n")[2].partition("Examples\n")[0]
    for parameter in inspect.signature(function).parameters.values():
        assert parameter.kind != parameter.VAR_KEYWORD and parameter.name in described
    assert ">>>" in function.__doc__
