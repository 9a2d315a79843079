import json

import cv2
import numpy as np

import facelab
from facelab.models.checkpoint import SHIPPED


def points_of(photo):
    return facelab.landmarks(photo, "webmorph189")[0].points


def test_people_who_were_kept_out_of_the_fit(data):
    photos = [
        p
        for folder in ("london/neutral", "3dsk")
        for p in sorted(data.glob(f"{folder}/*.jpg"))[4::5]
    ]
    labels = np.array([facelab.read_points(photo.with_suffix(".tem")) for photo in photos])
    misses = np.linalg.norm([points_of(photo) for photo in photos] - labels, axis=2)
    percent = 100 * misses / np.linalg.norm(labels[:, 0] - labels[:, 1], axis=1)[:, None]
    assert percent.mean() < 3.6 and percent[:, :109].mean() < 1.9


def test_lips_follow_a_smile(data):
    for photo in sorted(data.glob("photos/portrait_0[03][69].jpg")):
        own, usual = points_of(photo), facelab.landmarks(photo)[0].points
        misses = np.linalg.norm(
            own[[87, 90, 93, 106, 96, 101]] - usual[[48, 51, 54, 57, 62, 66]], axis=1
        )
        assert misses.mean() < 0.03 * np.linalg.norm(own[0] - own[1])


def test_pupils_follow_a_glance(data):
    """She looks to the side, so the dark of her eyes is off their middle."""
    photo = facelab.read_image(data / "photos/portrait_046.jpg")
    [face] = facelab.landmarks(photo, "webmorph189")
    grey = cv2.GaussianBlur(photo[..., 0], (0, 0), 4)
    for side in ("left", "right"):
        (left, _), (right, _) = np.sort(face[f"{side}_eye"], axis=0)[[0, -1]].astype(int)
        x, y = face[f"{side}_pupil"]
        assert abs(left + 5 + grey[round(y), left + 5 : right - 5].argmin() - x) < 0.1 * (
            right - left
        )


def test_it_is_webmorphs_template_and_it_tracks(hopper, tmp_path):
    *_, [face] = facelab.track([hopper] * 2, "webmorph189")
    assert np.abs(face.points - points_of(hopper)).mean() < 1.5
    facelab.write_points(tmp_path / "a.tem", face)
    assert (tmp_path / "a.tem").read_text().splitlines()[190] == "44"
    assert (
        json.loads((SHIPPED / "landmarks-webmorph189.json").read_text())["framing"]["template"]
        == "webmorph189"
    )
