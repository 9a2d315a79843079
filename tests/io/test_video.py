import wave
from fractions import Fraction

import av
import cv2
import numpy as np
import PIL.Image
import pytest
from skimage.color import rgb2xyz

import facelab
from facelab.io import tracks
from facelab.io.clips import Clip


@pytest.mark.parametrize("size", [(64, 48), (65, 47), (1, 1), (1281, 721)])
def test_colours_count_and_rate_survive(tmp_path, size):
    colours = [(255, 255, 255), (0, 0, 0), (220, 40, 30), (30, 200, 60)]
    frames = (np.full((size[1], size[0], 3), colour, np.uint8) for colour in colours)
    facelab.write_video(tmp_path / "a: b.mp4", frames, fps=12.5)
    with av.open(tmp_path / "a: b.mp4") as container:
        stream = container.streams.video[0]
        assert (stream.codec_context.name, stream.codec_context.pix_fmt) == ("h264", "yuv420p")
        assert stream.average_rate == 12.5
        decoded = [frame.to_ndarray(format="rgb24") for frame in container.decode(stream)]
    for frame, colour in zip(decoded, colours, strict=True):
        assert frame.shape == (size[1] + size[1] % 2, size[0] + size[0] % 2, 3)
        assert np.abs(frame - np.array(colour)).max() <= 6  # The wrong matrix gives about 20.


def test_a_failure_keeps_the_old_file(tmp_path, hopper, astronaut):
    path = tmp_path / "a.mp4"
    path.write_text("old")
    with pytest.raises(facelab.InputError, match="every frame must be 512×600"):
        facelab.write_video(path, [hopper, astronaut])
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def error(pixels, wanted):
    return np.abs(pixels.astype(int) - wanted).mean()


def played(path, fps):
    """What OpenCV shows at each tick, as RGBA."""
    if path.suffix == ".mp4":
        capture = cv2.VideoCapture(str(path))
        frames = [capture.read()[1] for _ in range(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)))]
    else:
        _, animation = cv2.imreadanimation(str(path))
        ends = np.round(np.cumsum(animation.durations) * fps / 1000).astype(int)
        frames = np.repeat(animation.frames, np.diff(ends, prepend=0), axis=0)
    codes = {3: cv2.COLOR_BGR2RGBA, 4: cv2.COLOR_BGRA2RGBA}
    return [cv2.cvtColor(frame, codes[frame.shape[2]]) for frame in frames]


@pytest.mark.parametrize("suffix", [".mp4", ".gif", ".webp"])
@pytest.mark.parametrize("count", [1, 20, 150])
def test_every_frame_of_a_slow_fade_arrives(tmp_path, astronaut, hopper, suffix, count):
    one, two = astronaut[70:166, 180:276], hopper[180:276, 210:306]
    shares = np.linspace(-0.1, 1.1, count).clip(0, 1)  # Held at both ends.
    frames = [cv2.addWeighted(one, 1 - share, two, share, 0) for share in shares]
    facelab.write_video(path := tmp_path / f"a{suffix}", frames, 30)
    pairs = zip(played(path, 30), frames, strict=True)
    assert max(error(shown[..., :3], frame) for shown, frame in pairs) < 6


@pytest.mark.parametrize("suffix", [".gif", ".webp"])
def test_a_moving_shape_leaves_no_trail(tmp_path, suffix):
    frames = np.full((5, 33, 47, 4), (200, 60, 30, 0), np.uint8)
    for number, frame in enumerate(frames):
        frame[:, 8 * number : 8 * number + 9, 3] = 255
    frames[0, ..., 3] = 255
    facelab.write_video(path := tmp_path / f"a{suffix}", frames, 10)
    assert (np.array(played(path, 10))[..., 3] == frames[..., 3]).all()
    with pytest.raises(facelab.InputError, match="no transparency"):
        facelab.write_video(tmp_path / "a.mp4", frames)


@pytest.mark.parametrize("suffix", [".gif", ".webp"])
def test_an_animation_is_read_with_its_times(tmp_path, suffix):
    frames = np.full((4, 31, 45, 4), (200, 60, 30, 0), np.uint8)
    for number, frame in enumerate(frames):
        frame[:, 8 * number : 8 * number + 9, 3] = 255
    first, *rest = map(PIL.Image.fromarray, frames)
    timing = {"duration": [40, 900, 100, 3000], "disposal": 2, "lossless": True, "loop": 0}
    first.save(path := tmp_path / f"a{suffix}", append_images=rest, **timing)
    times, images = zip(*Clip(path), strict=True)
    assert Clip(path).count == 4 and times == pytest.approx([0, 0.04, 0.94, 1.04])
    assert (np.array(images) == [facelab.read_image(frame) for frame in frames]).all()


def ycbcr_video(path, signal, weights, full_range=False, **tags):
    """A lossless 10-bit frame of an RGB signal from 0 to 1. `weights` are Kr and Kb."""
    red, blue = weights
    luma = signal @ [red, 1 - red - blue, blue]
    cb, cr = (signal[..., 2] - luma) / (2 - 2 * blue), (signal[..., 0] - luma) / (2 - 2 * red)
    black, tall, wide = (0, 1023, 1023) if full_range else (64, 876, 896)
    planes = np.round([black + tall * luma, 512 + wide * cb, 512 + wide * cr]).astype("<u2")
    frame = av.VideoFrame(*signal.shape[1::-1], "yuv444p10le")
    for plane, values in zip(frame.planes, planes, strict=True):
        plane.update(np.pad(values, [(0, 0), (0, plane.line_size // 2 - frame.width)]).tobytes())
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 30, {"qp": "0", "preset": "ultrafast"})
        tags |= {"width": frame.width, "height": frame.height, "pix_fmt": frame.format.name}
        for name, value in (tags | {"color_range": 1 + full_range}).items():
            setattr(stream.codec_context, name, value)
        container.mux([*stream.encode(frame), *stream.encode()])
    [(_, image)] = Clip(path)
    return image


BT601, BT709, BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)


@pytest.mark.parametrize("full_range", [False, True])
@pytest.mark.parametrize(
    ("size", "weights", "tags"),
    [
        ((1280, 536), BT709, {}),
        ((720, 1280), BT709, {}),
        ((720, 576), BT601, {}),
        ((480, 640), BT601, {}),
        ((1280, 720), BT601, {"colorspace": 6}),
        ((64, 64), BT709, {"colorspace": 1}),
    ],
)
def test_the_colour_matrix_is_the_tags_or_else_the_sizes(tmp_path, size, weights, tags, full_range):
    colour = np.full((*size[::-1], 3), (30, 200, 60))
    image = ycbcr_video(tmp_path / "a.mp4", colour / 255, weights, full_range, **tags)
    assert error(image, colour) < 1.5


def hdr_video(path, nits, transfer):
    """By the forward formulas of BT.2100."""
    if transfer == "pq":
        power = (nits / 10_000) ** (2610 / 16384)
        signal = ((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power)) ** (2523 / 32)
    else:
        luminance = (nits / 1000 @ [0.2627, 0.678, 0.0593])[..., None].clip(1e-9)
        scene = nits / 1000 * luminance ** (-0.2 / 1.2)
        upper = 0.17883277 * np.log((12 * scene - 0.28466892).clip(1e-9)) + 0.55991073
        signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": 16 if transfer == "pq" else 18}
    return ycbcr_video(path, signal, BT2020, **tags)


@pytest.mark.parametrize("transfer", ["hlg", "pq"])
def test_hdr_keeps_its_colours_and_its_highlights(tmp_path, astronaut, transfer):
    photo = np.minimum(astronaut[::4, ::4], 215)
    from_xyz = [[1.7167, -0.3557, -0.2534], [-0.6667, 1.6165, 0.0158], [0.0176, -0.0428, 0.9421]]
    nits = 203 * (rgb2xyz(photo) @ np.transpose(from_xyz)).clip(0)
    assert error(hdr_video(tmp_path / "a.mov", nits, transfer), photo) < 1
    steps = np.array([150, 203, 300, 500, 1000]).repeat(16)[:, None] * np.ones((16, 1, 3))
    levels = hdr_video(tmp_path / "b.mov", steps, transfer)[8, 8::16, 1].astype(int)
    assert (np.diff(levels) > 0).all() and levels[1] > 230 and levels[-1] > 250


def test_a_title_that_is_not_utf8_does_no_harm(tmp_path, hopper):
    with av.open(path := tmp_path / "a.mkv", "w") as container:
        stream = container.add_stream("libx264", 30, width=64, height=64)
        container.metadata["title"] = stream.metadata["title"] = "CafX"
        container.mux(stream.encode(av.VideoFrame.from_ndarray(hopper[:64, :64].copy())))
        container.mux(stream.encode())
    path.write_bytes(path.read_bytes().replace(b"CafX", "Café".encode("latin-1")))
    assert len([*Clip(path)]) == 1


def beeps(times, seconds, rate):
    clock = np.arange(round(seconds * rate)) / rate
    sounding = sum((clock >= time) & (clock < time + 0.1) for time in times)
    return (16_000 * sounding * np.sin(2 * np.pi * 440 * clock)).astype("<i2")


def heard(path):
    """When each beep starts, and how long the sound is."""
    with av.open(path) as container:
        stream = container.streams.audio[0]
        samples = np.hstack([frame.to_ndarray()[0] for frame in container.decode(stream)])
        loud = np.flatnonzero(np.abs(samples) > 0.08) / stream.codec_context.sample_rate
        return loud[np.diff(loud, prepend=-1) > 0.05], float(stream.duration * stream.time_base)


@pytest.mark.parametrize(("rate", "channels", "seconds"), [(8000, 1, 3), (44_100, 6, 0.8)])
def test_a_sound_file_is_cut_to_the_video(tmp_path, hopper, rate, channels, seconds):
    with wave.open(str(sound := tmp_path / "a.wav"), "wb") as file:
        file.setparams((channels, 2, rate, 0, "NONE", ""))
        file.writeframes(beeps([0.2, 0.6, 2], seconds, rate).repeat(channels).tobytes())
    facelab.write_video(path := tmp_path / "a.mp4", [hopper[:64, :64]] * 10, 10, sound=sound)
    starts, length = heard(path)
    assert starts == pytest.approx([0.2, 0.6], abs=0.005) and Clip(path).count == 10
    assert length == pytest.approx(min(seconds, 1), abs=0.005)


def test_sound_that_cannot_be_used_is_refused(tmp_path, hopper):
    facelab.write_video(silent := tmp_path / "silent.mp4", frames := [hopper[:64, :64]])
    (playlist := tmp_path / "list.mp3").write_text("ffconcat version 1.0\nfile silent.mp4\n")
    for name, sound, message in [
        ("a.mp4", silent, "holds no sound"),
        ("a.mp4", playlist, "not a sound file"),
        ("a.mp4", tmp_path / "missing.wav", "missing.wav: No such file"),
        ("a.mp4", 3, "a file's path"),
        ("a.gif", silent, "only an MP4"),
    ]:
        with pytest.raises(facelab.InputError, match=message):
            facelab.write_video(tmp_path / name, frames, sound=sound)
    assert sorted(tmp_path.iterdir()) == [playlist, silent]


def annotated(path):
    clip, result = Clip(path), path.with_name("annotated.mp4")
    tracks.write([result], tracks.tracked(clip, lambda _: []), clip, 68)
    return result


def filmed(path, picture, milliseconds, pieces=()):
    """Frames at these times, and `pieces` of 8 kHz sound by their start in seconds."""
    with av.open(path, "w") as container:
        video = container.add_stream("libx264", 1000, {"bf": "0"}, width=64, height=64)
        audio = container.add_stream("pcm_s16le", 8000, layout="mono") if pieces else None
        for time in milliseconds:
            frame = av.VideoFrame.from_ndarray(picture[:64, :64].copy())
            frame.pts = time
            container.mux(video.encode(frame))
        container.mux(video.encode())
        for start, samples in pieces:
            piece = av.AudioFrame.from_ndarray(samples[None], layout="mono")
            piece.sample_rate, piece.time_base = 8000, Fraction(1, 8000)
            piece.pts = round(start * 8000)
            container.mux(audio.encode(piece))
    return path


@pytest.mark.parametrize(
    "times", [[*range(0, 990, 33), *range(1000, 3000, 200)], [0, 2000, *range(2020, 2400, 20)]]
)
def test_the_annotated_video_keeps_each_frames_time(tmp_path, hopper, times):
    result = annotated(filmed(tmp_path / "a.mkv", hopper, times))
    capture, shown = cv2.VideoCapture(str(result)), []
    while capture.grab():
        shown.append(capture.get(cv2.CAP_PROP_POS_MSEC))
    assert shown == pytest.approx(times, abs=0.1)
    with av.open(result) as container:
        length = times[-1] * len(times) / (len(times) - 1)
        assert container.duration / 1000 == pytest.approx(length, abs=2) and Clip(result).count


@pytest.mark.parametrize("first_frame", [0, 400])
def test_the_annotated_videos_sound_stays_in_step(tmp_path, hopper, first_frame):
    pieces = [(0.2, beeps([0.4], 0.6, 8000)), (1.5, beeps([0.1], 0.4, 8000))]
    path = filmed(tmp_path / "a.mkv", hopper, range(first_frame, 2000, 100), pieces)
    starts, _ = heard(annotated(path))
    assert starts + first_frame / 1000 == pytest.approx([0.6, 1.6], abs=0.005)


def test_tracking_says_when_the_sound_cannot_be_decoded(command, tmp_path, hopper):
    path = filmed(tmp_path / "a.mkv", hopper, [0, 100], [(0, beeps([0.1], 0.2, 8000))])
    assert "silent" not in command("landmarks a.mkv -o heard.mp4").stderr
    path.write_bytes(path.read_bytes().replace(b"A_PCM/INT/LIT", b"A_NEW/INT/LIT"))
    result = command("landmarks a.mkv -o b.mp4")
    assert result.returncode == 0 and "a.mkv: its sound can't be decoded" in result.stderr
