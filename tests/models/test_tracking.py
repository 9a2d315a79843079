import csv
import io
import json
import tracemalloc
from itertools import groupby

import av
import cv2
import numpy as np
import pytest

import facelab
from facelab.io.clips import Clip
from facelab.training.evaluation.metrics import nme


def moved(image, x, y=0.0):
    shift = np.array([[1, 0, x], [0, 1, y]], float)
    return cv2.warpAffine(image, shift, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def noisy(frames, sigma):
    rng = np.random.default_rng(0)
    grain = (sigma * rng.standard_normal(frame.shape, np.float32) for frame in frames)
    return [(f + g).clip(0, 255).astype(np.uint8) for f, g in zip(frames, grain, strict=True)]


def tracked_points(frames):
    return np.array([face.points for [face] in facelab.track(frames)])


@pytest.mark.parametrize(("photo", "sigma"), [("astronaut", 4), ("hopper", 10)])
def test_a_still_face_jitters_a_third_as_much(request, photo, sigma):
    frames = noisy([request.getfixturevalue(photo)[:400]] * 50, sigma)
    alone = np.array([facelab.landmarks(frame, "fast")[0].points for frame in frames])
    steps = [np.abs(np.diff(points, axis=0)).mean() for points in (tracked_points(frames), alone)]
    assert steps[0] < steps[1] / 3


@pytest.mark.parametrize("speed", [0.3, 2, 12])
def test_a_moving_face_lags_under_a_frame(astronaut, speed):
    path = speed * np.maximum(np.arange(30) - 9, 0)
    points = tracked_points(noisy([moved(astronaut[:300], x) for x in path], 4))
    behind = path - (points[:, :, 0] - points[9, :, 0]).mean(axis=1)
    assert abs(behind[10:].mean()) < speed


def test_an_opening_mouth_is_followed_at_once(hopper):
    rows, columns = np.mgrid[:600, :512].astype(np.float32)
    dropped = rows - 16 * np.clip((rows - 278) / 16, 0, 1)
    later = cv2.remap(hopper, columns, dropped.astype(np.float32), cv2.INTER_LINEAR)
    points = tracked_points([hopper] * 12 + [later])
    wanted = facelab.landmarks(later, "fast")[0].points
    assert points[-1, 8, 1] - points[-2, 8, 1] > 10 and nme(points[-1], wanted) < 2


def test_numbers_stay_while_faces_come_go_and_change_rank(astronaut, hopper):
    def frame(step):
        left = cv2.warpAffine(hopper, np.eye(2, 3) * (0.7 - 0.01 * step), (360, 300))
        right = astronaut[:300, 60:400]
        return np.hstack([left * (not 14 <= step < 18), right * (step >= 5)])

    frames = list(facelab.track(map(frame, range(45))))
    places = {(face.number, face.box[0] > 360) for faces in frames for face in faces}
    assert places == {(1, False), (2, True)}
    assert [len(frames[step]) for step in (0, 12, 15, 44)] == [1, 2, 1, 2]
    assert [frames[step][0].number for step in (12, 44)] == [1, 2]
    assert all(len(faces) == 1 for faces in facelab.track(map(frame, range(14)), max_faces=1))


def test_someone_who_returns_elsewhere_keeps_their_number_and_a_stranger_gets_one(
    astronaut, hopper
):
    one, other = astronaut[:300, 100:350], cv2.resize(hopper, (256, 300))[:, :250]
    away = [np.zeros((100, 100, 3), np.uint8)] * 100

    def scene(person, place):
        return [np.hstack([person * (place == own) for own in range(3)])] * 11

    frames = [*scene(one, 0), *away, *scene(other, 0), *away, *scene(one, 2)]
    assert numbers_in(frames) == [(1,), (), (2,), (), (1,)]


@pytest.mark.parametrize("hopper_in_front", [False, True])
def test_someone_who_passes_behind_another_keeps_their_number(astronaut, hopper, hopper_in_front):
    people = astronaut[:260, 140:310], cv2.resize(hopper, (256, 300))[:260, 45:215]
    front, behind = people[:: -1 if hopper_in_front else 1]

    def frame(x):
        picture = np.full((260, 700, 3), 128, np.uint8)
        picture[:, x : x + 170], picture[:, 265:435] = behind, front
        return picture

    tracked = list(facelab.track(map(frame, [*range(0, 265, 8), *[265] * 30, *range(265, 530, 8)])))
    first, last = ([f.number for f in sorted(tracked[n], key=lambda f: f.box[0])] for n in (0, -1))
    assert last == first[::-1] and {face.number for faces in tracked for face in faces} == {1, 2}


def numbers_in(frames):
    numbers = [tuple(face.number for face in faces) for faces in facelab.track(frames)]
    return [same for same, _ in groupby(numbers)]


def test_a_face_that_slides_out_and_back_keeps_its_number(astronaut):
    way = range(0, -320, -8)
    assert numbers_in(moved(astronaut[:300], x) for x in (*way, *way[::-1])) == [(1,), (), (1,)]


@pytest.mark.parametrize("photo", ["astronaut", "hopper"])
@pytest.mark.parametrize("step", [12, -12])
def test_an_arm_that_passes_leaves_no_second_face(request, photo, step):
    image = request.getfixturevalue(photo)[:400]
    arms = [(x, 0, 170, 400) for x in range(-60, 440, 12)][:: np.sign(step)]
    frames = [cv2.rectangle(image.copy(), arm, (190, 140, 110), -1) for arm in arms]
    assert numbers_in([*frames, *[image] * 12]) == [(1,), (), (1,)]


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_phone_videos_rotation_is_honoured(tmp_path, hopper, degrees, mirrored):
    stored = np.ascontiguousarray(np.rot90(hopper[:, :: -1 if mirrored else 1], -degrees // 90))
    with av.open(tmp_path / "phone.mov", "w") as container:
        stream = container.add_stream("libx264", 30, {"crf": "12"})
        stream.codec_context.height, stream.codec_context.width = stored.shape[:2]
        stream.set_display_rotation(degrees, hflip=mirrored)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(stored, format="rgb24")))
        container.mux(stream.encode())
    [[face]] = facelab.track(tmp_path / "phone.mov")
    assert nme(face.points, facelab.landmarks(hopper, "fast")[0].points) < 2


def recording(path, pictures, codec="libx264", rate=30):
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate)
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        container.mux(stream.encode())
    return path


def test_joined_recordings_keep_their_clock_and_their_faces_shape(tmp_path, hopper):
    wide, tall = hopper[60:380], np.ascontiguousarray(hopper[:512, 100:420])
    parts = [recording(tmp_path / "part.ts", [p] * 30).read_bytes() for p in (wide, tall)]
    (path := tmp_path / "joined.ts").write_bytes(b"".join(parts))
    times, frames = zip(*Clip(path), strict=True)
    assert Clip(path).fps == 30 and times == pytest.approx(np.arange(60) / 30)
    before, after = (facelab.landmarks(frames[n])[0].points for n in (0, -1))
    assert np.ptp(after, axis=0) == pytest.approx(np.ptp(before, axis=0) * 320 / 512, rel=0.04)


@pytest.mark.parametrize(
    ("name", "codec", "rate"), [("a.wmv", "wmv2", 1), ("a.avi", "libx264", 25)]
)
def test_old_containers_are_read_whole_and_in_time(tmp_path, hopper, name, codec, rate):
    pictures = [moved(hopper[:64, :64], n) for n in range(12)]
    times = [time for time, _ in Clip(recording(tmp_path / name, pictures, codec, rate))]
    assert times == pytest.approx(np.arange(12) / rate)


def test_memory_does_not_grow_with_length(astronaut):
    tracker, sizes = facelab.Tracker(), []
    tracemalloc.start()
    for count in (30, 300):
        for step in range(count):
            tracker(astronaut[:220, 120:340] * (step % 30 < 25))
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] < sizes[0] + 200_000


def test_the_command_writes_every_frames_points(run, tmp_path, hopper):
    facelab.write_video(tmp_path / "é clip.MP4", [moved(hopper, n) for n in range(6)], 25)
    expected = tracked_points(tmp_path / "é clip.MP4")
    assert run("landmarks", "é clip.MP4", "-o", "out.mp4", "-o", "out.json").returncode == 0
    frames = json.loads((tmp_path / "out.json").read_text())
    assert np.allclose([frame["faces"][0]["points"] for frame in frames], expected, atol=0.01)
    annotated = Clip(tmp_path / "out.mp4")
    assert (annotated.count, annotated.fps) == (6, 25)
    rows = list(csv.DictReader(io.StringIO(run("landmarks", "é clip.MP4").stdout)))
    assert [float(row["seconds"]) for row in rows] == pytest.approx(np.arange(6) / 25)
    assert [float(row["x_30"]) for row in rows] == pytest.approx(expected[:, 30, 0], abs=0.01)
    assert "overwrite an input" in run("landmarks", "é clip.MP4", "-o", "é clip.MP4").stderr
    assert "give one with -o" in run("landmarks", "é clip.MP4", "--format", "json").stderr
    assert "facelab track follows" in run("nose", "é clip.MP4").stderr
    assert run("landmarks", "é clip.MP4", "-o", "out.csv").returncode == 0
    for name in ("out.json", "out.csv"):
        with pytest.raises(facelab.InputError, match="6 frames of a video"):
            facelab.read_points(tmp_path / name)


def test_a_bad_video_gets_one_line_and_leaves_nothing(run, tmp_path, hopper):
    facelab.write_video(tmp_path / "whole.mp4", noisy([hopper[:200, :200]] * 30, 20))
    data = (tmp_path / "whole.mp4").read_bytes()
    playlist = b"ffconcat version 1.0\nfile whole.mp4\n"
    for content in (data[: len(data) // 2], b"", playlist):
        (tmp_path / "bad.mp4").write_bytes(content)
        result = run("landmarks", "bad.mp4", "-o", "out.mp4", "-o", "out.csv")
        assert result.returncode == 1 and result.stderr.startswith("error: bad.mp4: ")
        assert result.stderr.count("\n") == 1 and not list(tmp_path.glob("*out*"))
    with pytest.raises(facelab.InputError, match="30 frames is over the limit of 10"):
        Clip(tmp_path / "whole.mp4", most_frames=10)


def test_a_browsers_recording_gets_its_true_rate_and_a_cut_one_is_refused(tmp_path, hopper):
    with av.open(path := tmp_path / "call.mkv", "w") as container:
        stream = container.add_stream("libx264", 1000)
        stream.codec_context.width = stream.codec_context.height = 64
        for number, pixels in enumerate(noisy([hopper[:64, :64]] * 91, 20)):
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            frame.pts = round(number * 100 / 3) + 5 * (number % 2)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    assert (Clip(path).count, Clip(path).fps, len([*Clip(path)])) == (91, 30, 91)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(facelab.InputError, match="truncated"):
        Clip(path)
