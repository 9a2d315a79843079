"""The Video tab, in Chromium with a fake camera."""

import json

import av
import numpy as np
from browsing import download, upload
from playwright.sync_api import expect

import facelab

JAW_PIXELS = """(canvas) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const columns = [];
  for (let at = 0; at < data.length; at += 4)
    if (`${data.slice(at, at + 3)}` === "70,190,255") columns.push((at / 4) % canvas.width);
  return columns;
}"""


def test_a_video_is_tracked(visit, tmp_path, hopper):
    facelab.write_video(clip := tmp_path / "clip.mp4", [hopper[n : n + 500] for n in range(12)])
    page = visit("Video")
    upload(page, "video-input", clip)
    expect(page.locator("#video-status")).to_have_text("Found 1 face in 12 frames.")
    frames = json.loads(download(page, "JSON", tmp_path).read_text())
    expected = [faces[0].points for faces in facelab.track(clip)]
    assert np.allclose([frame["faces"][0]["points"] for frame in frames], expected, atol=0.01)
    with av.open(download(page, "Video (MP4)", tmp_path)) as container:
        assert container.streams.video[0].frames == 12


def test_removing_a_long_video_frees_the_tab(visit, tmp_path, hopper):
    crowd = np.tile(hopper[60:380:5, 100:420:5], (5, 5, 1))
    facelab.write_video(long := tmp_path / "long.mp4", [crowd] * 1200)
    facelab.write_video(short := tmp_path / "short.mp4", [hopper] * 3)
    page = visit("Video")
    status = page.locator("#video-status")
    page.get_by_label("accurate").check()
    upload(page, "video-input", long)
    expect(status).to_contain_text("of 1,200")
    page.locator("#video-input").get_by_label("Clear").click()
    expect(status).to_contain_text("Upload a video")
    upload(page, "video-input", short)
    expect(status).to_have_text("Found 1 face in 3 frames.")


def test_the_camera_gets_live_points_and_stops_with_its_tab(visit, hopper):
    page = visit("Video")
    page.get_by_role("button", name="Start the camera").click()
    expect(page.locator("#webcam")).to_contain_text("1 face, at")
    drawn = page.locator("#webcam canvas").evaluate(JAW_PIXELS)
    mirrored = 640 - facelab.landmarks(hopper)[0].points[:17, 0] * 640 / 512
    assert np.allclose([min(drawn), max(drawn)], [mirrored.min(), mirrored.max()], atol=8)
    page.get_by_role("tab", name="Nose").click()
    expect(page.locator("#webcam button")).to_have_text("Start the camera")
