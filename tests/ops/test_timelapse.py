import tracemalloc

import av
import cv2
import numpy as np
import PIL.Image
import pytest

import facelab


@pytest.fixture
def days(tmp_path, hopper):
    """Named against the order of their dates, each with a mark of its day."""
    (folder := tmp_path / "days").mkdir()
    for day, (angle, scale, gain) in enumerate([(0, 1, 1), (9, 0.8, 0.6), (-7, 1.1, 0.8)]):
        photo = cv2.convertScaleAbs(hopper, alpha=gain)
        photo[480:560] = np.eye(3)[day] * 255
        photo = cv2.warpAffine(photo, cv2.getRotationMatrix2D((200, 300), angle, scale), (512, 600))
        exif = PIL.Image.Exif()
        exif.get_ifd(0x8769)[0x9003] = f"2024:03:0{day + 1} 09:00:00"
        PIL.Image.fromarray(photo).save(folder / f"{9 - day}.jpg", exif=exif)
    facelab.write_image(folder / "wall.png", np.zeros((60, 60, 3), np.uint8))
    return folder


def test_order_eyes_and_exposure(days):
    notices = []
    frames = list(facelab.timelapse(days, 3, tell=notices.append))
    assert [(n.kind, n.source) for n in notices] == [("skipped", "wall.png")] and len(frames) == 5
    assert [frame[520, 260].argmax() for frame in frames[::2]] == [0, 1, 2]
    faces = [facelab.landmarks(frame)[0] for frame in frames]
    eyes = np.array([face.template.eyes(face.points) for face in faces])
    assert np.ptp(eyes, axis=0).max() < 0.03 * np.ptp(eyes[0, :, 0])
    assert np.ptp([frame[220:280, 220:310].mean() for frame in frames]) < 6


def test_the_command_adds_dates_and_sound(command, days, cases):
    result = command(
        "timelapse days --frames 2 --caption -o a.mp4 --sound", cases / "hdr_with_sound.mov"
    )
    assert result.returncode == 1 and "wall.png: no face" in result.stderr
    with av.open("a.mp4") as container:
        assert container.streams.audio and container.streams.video[0].frames == 3
    plain, dated = (facelab.timelapse(days, 2, caption=c, tell=id)[0] for c in (False, True))
    rows = np.flatnonzero((plain != dated).any(axis=(1, 2)))
    assert len(rows) and rows.min() > 500


def test_memory_does_not_grow_with_the_photos(tmp_path, hopper):
    facelab.Portrait.open(hopper[::2, ::2]).save(tmp_path / "a.bmp")

    def peak(count):
        tracemalloc.start()
        for _ in facelab.timelapse(
            [tmp_path / "a.bmp"] * count, 2, points="files", style="classic"
        ):
            pass
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(2)
    assert peak(100) < peak(10) + 10 * hopper[::2, ::2].nbytes
