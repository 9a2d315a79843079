import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest
import skimage.data

import facelab
from facelab.core.boxes import iou, suppress
from facelab.models import checkpoint
from facelab.models.detection import cnn, hog

# Model-labelled: forehead to chin, and cheek to cheek.
ASTRONAUT_BOX = np.array([178.0, 62, 272, 178])
HOPPER_BOX = np.array([172.0, 125, 352, 335])


def overlap(face, box):
    return iou(np.array([face.box]), np.array([box]))[0, 0]


@pytest.mark.parametrize("height", [16, 24, 50, 116, 300, 900])
@pytest.mark.parametrize("grey", [False, True])
def test_finds_a_face_of_any_height(astronaut, height, grey):
    scale = height / 116
    image = cv2.resize(astronaut[:300], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    [face] = facelab.detect(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if grey else image)
    assert overlap(face, ASTRONAUT_BOX * scale) > 0.6
    assert 0 < face.score <= 1


@pytest.mark.parametrize("margin", [-15, 0, 60])
@pytest.mark.parametrize("scale", [0.5, 1, 12])
def test_selfies_and_passport_crops(hopper, margin, scale):
    left, top, right, bottom = (HOPPER_BOX + margin * np.array([-1, -1, 1, 1])).astype(int)
    image = cv2.resize(hopper[top:bottom, left:right], None, fx=scale, fy=scale)
    [face] = facelab.detect(image)
    assert overlap(face, (HOPPER_BOX - (left, top, left, top)) * scale) > 0.55


@pytest.mark.parametrize("name", ["coffee", "brick", "text", "rocket"])
def test_no_face_in_things(name):
    assert facelab.detect(getattr(skimage.data, name)()) == []


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (3000, 2), (480, 640)])
def test_no_face_in_a_blank(shape):
    assert facelab.landmarks(np.full((*shape, 3), 200, np.uint8)) == []


@pytest.mark.parametrize("scale", [1, 2.52])  # The second is 12 megapixels.
def test_everyone_at_solvay(data, scale):
    image = facelab.read_image(data / "photos" / "group_solvay_1927.jpg")
    faces = facelab.detect(cv2.resize(image, None, fx=scale, fy=scale))
    assert len(faces) == 29
    areas = [face.width * face.height for face in faces]
    assert areas == sorted(areas, reverse=True)


def test_the_subject_of_each_portrait(data):
    paths = sorted((data / "photos").glob("portrait_*"))
    assert len(paths) == 10
    for path in paths:
        left, top, right, bottom = facelab.detect(path)[0].box
        assert left < 500 < right and top < 500 < bottom and bottom - top > 250, path


def test_min_face_and_threshold(hopper):
    image = np.hstack([hopper, np.full_like(hopper, 128)])
    image[:100, 600:685] = cv2.resize(hopper, (85, 100), interpolation=cv2.INTER_AREA)
    faces = facelab.detect(image)
    assert len(faces) == len(facelab.detect(image, min_face=30)) == 2
    assert len(facelab.detect(image, min_face=80)) == 1
    assert facelab.detect(image, min_face=5000) == []
    between = (faces[0].score + faces[1].score) / 2
    [best] = facelab.detect(image, threshold=between)
    assert best.box == max(faces, key=lambda face: face.score).box


def test_tiles_give_the_same_faces(monkeypatch, astronaut):
    image = np.tile(astronaut[:260:2, 100:360:2], (4, 5, 1))
    whole = facelab.detect(image)
    monkeypatch.setattr(cnn, "TILE", 192)
    tiled = facelab.detect(image)
    assert len(whole) == len(tiled) == 20
    assert all(max(overlap(face, other.box) for other in whole) > 0.95 for face in tiled)


def test_suppression_merges_duplicates_only():
    boxes = np.array([[0, 0, 10, 10], [2, 0, 12, 10], [11, 0, 21, 10.0]])
    kept, scores = suppress(boxes, np.array([0.8, 0.8, 0.5]))
    assert kept == pytest.approx(np.array([[1, 0, 11, 10], [11, 0, 21, 10]]))
    assert scores.tolist() == [0.8, 0.5]


@pytest.mark.parametrize(
    "option", [{"model": "other"}, {"threshold": 50}, {"threshold": np.nan}, {"min_face": 0}]
)
def test_bad_options_are_named(hopper, option):
    with pytest.raises(facelab.InputError, match=next(iter(option))):
        facelab.detect(hopper, **option)


def test_filling_the_frame_does_not_make_a_thing_a_face():
    things = [getattr(skimage.data, name)() for name in ("clock", "retina", "cell", "moon")]
    assert [facelab.detect(thing) for thing in things] == [[]] * 4


def test_a_drawn_face_is_found_and_ranks_below_a_real_one(hopper):
    sheet = PIL.Image.new("RGB", (400, 300), "white")
    pen = PIL.ImageDraw.Draw(sheet)
    pen.ellipse((140, 80, 250, 220), outline="black", width=3)
    for x in (172, 218):
        pen.circle((x, 135), 6, fill="black")
    pen.line([(195, 140), (186, 168), (198, 168)], "black", 3)
    pen.arc((168, 165, 222, 197), 20, 160, "black", 3)
    [face] = facelab.detect(sheet, threshold=0.3)
    assert overlap(face, (140, 90, 250, 220)) > 0.6 and face.score < facelab.detect(hopper)[0].score


@pytest.mark.parametrize("model", ["cnn", "hog-svm", "hog-mlp"])
@pytest.mark.parametrize("shape", [(2, 2_000_000, 3), (2_000_000, 2, 3)])
@pytest.mark.parametrize("min_face", [None, 8])
def test_a_strip_too_thin_for_a_face_is_not_searched(monkeypatch, model, shape, min_face):
    monkeypatch.delattr(cnn.CnnDetector, "_maps")
    monkeypatch.delattr(hog, "features")
    assert facelab.detect(np.zeros(shape, np.uint8), model, min_face=min_face, turned=True) == []


def test_bgr_gives_the_same_faces(data):
    image = facelab.read_image(data / "photos/group_crew.jpg")
    boxes = [[face.box for face in facelab.detect(own)] for own in (image, image[..., ::-1])]
    assert len(boxes[0]) == 6 and boxes[0] == boxes[1]


@pytest.mark.parametrize("name", ["backlit.png", "half_in_shadow.png"])
def test_a_face_in_bad_light(cases, name):
    assert len(facelab.detect(cases / name)) == 1


def test_cats_and_dogs_that_it_was_not_trained_on_rarely_get_a_face(data):
    trained = (checkpoint.SHIPPED / "detector-cnn.files.txt").read_text().splitlines()
    others = [path for path in data.glob("pets/*") if f"pets/{path.name}" not in trained]
    assert 100 < len(others) < 200
    assert np.mean([bool(facelab.detect(path)) for path in others]) <= 0.03
