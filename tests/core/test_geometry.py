import numpy as np
import pytest

from facelab.core.geometry import PADDING_GREY, apply, crop, resize, resizing, similarity


def blob(size, centre, sigma):
    y, x = np.mgrid[: size[1], : size[0]]
    grey = 255 * np.exp(-((x - centre[0]) ** 2 + (y - centre[1]) ** 2) / (2 * sigma**2))
    return np.dstack([grey.round().astype(np.uint8)] * 3)


def centroid(image):
    weights = image[..., 0].astype(float)
    y, x = np.indices(weights.shape)
    return np.array([(x * weights).sum(), (y * weights).sum()]) / weights.sum()


@pytest.mark.parametrize("scale", [0.11, 0.3, 0.55, 1, 2.3])
def test_a_crop_puts_pixels_where_its_matrix_says(scale):
    centre = np.array([400.3, 380.8])
    matrix = similarity(centre, (22.4, 25.1), scale, angle=0.5)
    picture = crop(blob((801, 777), centre, 3 / scale), matrix, (48, 48))
    assert centroid(picture) == pytest.approx((22.4, 25.1), abs=0.05)


def test_resizing_describes_resize():
    centre = np.array([400.3, 280.8])
    small = resize(blob((801, 777), centre, 30), (93, 90))
    assert centroid(small) == pytest.approx(apply(resizing((801, 777), (93, 90)), centre), abs=0.05)


def test_shrinking_does_not_alias():
    stripes = np.zeros((600, 600, 3), np.uint8)
    stripes[:, ::2] = 254
    assert np.ptp(crop(stripes, similarity((300, 300), (20, 20), 0.13), (40, 40))) <= 2
    assert np.ptp(resize(stripes, (77, 77))) <= 2


def test_a_crop_beyond_the_photo_is_padding(hopper):
    assert (crop(hopper, similarity((-9000, 50), (0, 0), 0.1), (20, 20)) == PADDING_GREY).all()
