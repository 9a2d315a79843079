import cv2
import numpy as np
import pytest
from skimage.color import rgb2lab

import facelab
from facelab import Population, Portrait
from facelab.core.geometry import apply, fit_similarity, spread
from facelab.ops.masking import mask_of
from facelab.ops.texture import face_detail


@pytest.fixture(scope="module")
def people(data):
    return {
        n: Portrait.open(data / f"london/neutral/{n}_03.jpg") for n in ("001", "004", "010", "013")
    }


def detail(own):
    return face_detail(own.image, own.points, own.template)


def lab(own, region):
    return np.median(rgb2lab(own.image)[mask_of(own, region) > 0.9], axis=0)


@pytest.mark.parametrize("number", ["001", "004", "010"])
def test_a_smile_shows_teeth(people, number):
    smile = facelab.transform(people[number])
    teeth, lips = lab(smile, "inner_mouth"), lab(people[number], "mouth")
    assert teeth[0] > lips[0] + 5 and teeth[1] < lips[1] / 2


@pytest.mark.parametrize("number", ["001", "010", "013"])
def test_no_grey_band_under_the_brows(people, number):
    def saturation_under_brows(own):
        x, y = (
            (0.7 * own.points[[83, 84, 85, 86]] + 0.3 * own.points[[35, 37, 40, 42]])
            .round()
            .astype(int)
            .T
        )
        return cv2.cvtColor(cv2.blur(own.image, (5, 3)), cv2.COLOR_RGB2HSV)[y, x, 1].mean()

    male = facelab.transform(people[number], "female", "male")
    assert saturation_under_brows(male) > 0.85 * saturation_under_brows(people[number])


def test_a_continuum_between_two_faces_arrives_and_stays_sharp(people):
    start, end = people["001"], people["010"]
    steps = list(Population.load().continuum(start, start, end, steps=5, region="head"))
    assert np.array_equal(steps[0].image, start.image)
    assert (
        spread(apply(fit_similarity(steps[-1].points, end.points), steps[-1].points) - end.points)
        < 0.5
    )
    assert np.linalg.norm(lab(steps[-1], "nose") - lab(end, "nose")) < 2
    assert np.array([*map(detail, steps)]) == pytest.approx(
        np.linspace(detail(start), detail(steps[-1]), 5), rel=0.07
    )


def test_shape_colour_and_texture_are_apart(people):
    own, ends = people["010"], (people["010"], people["004"])
    shape, colour, texture = facelab.transform(own, *ends, [1, 0, 0], [0, 0, 1.5], colour=[0, 1, 0])
    assert np.abs(shape.points - own.points).max() > 3 and np.array_equal(colour.points, own.points)
    changes = [
        np.linalg.norm(lab(one, "nose") - lab(own, "nose")) for one in (shape, colour, texture)
    ]
    assert changes[1] > 3 * max(changes[0], changes[2])
    x, y = own.points[175].astype(int)  # He has stubble on his chin.
    chins = [
        cv2.Laplacian(one.image[y - 15 : y + 5, x - 25 : x + 25, 1], cv2.CV_32F).std()
        for one in (own, colour, texture)
    ]
    assert chins[2] > 1.5 * max(chins[:2])


def test_a_region_changes_alone_and_the_head_follows_if_asked(people):
    own = people["001"]
    mouth, face, head = (
        facelab.transform(own, "female", "male", region=r) for r in ("mouth", "face", "head")
    )
    assert cv2.absdiff(mouth.image, own.image)[mask_of(own, "eyes") > 0].max() <= 1
    assert np.abs(mouth["mouth"] - own["mouth"]).max() > 1
    assert (
        np.abs(face["crown"] - own["crown"]).max()
        < 0.5
        < np.abs(head["crown"] - own["crown"]).max()
    )


def test_the_command_takes_photos_as_ends_and_lists_of_amounts(command, data):
    own, other = (data / f"london/neutral/{n}_03.jpg" for n in ("001", "010"))
    result = command(
        "transform --own-points --amount -0.5 --amount 0.5 -o out --from", own, "--to", other, own
    )
    assert result.returncode == 0, result.stderr
    less, more = (facelab.read_points(f"out/frame_000{n}.tem")[:109] for n in (1, 2))
    assert (less + more) / 2 == pytest.approx(Portrait.open(own).points[:109], abs=0.01) and np.abs(
        less - more
    ).max() > 2
