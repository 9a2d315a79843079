"""The Video tab, with a fake camera."""

import json

import av
import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

import facelab
from facelab.ui.server.camera import follow

JAW_PIXELS = """(canvas) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const columns = [];
  for (let at = 0; at < data.length; at += 4)
    if (`${data.slice(at, at + 3)}` === "70,190,255") columns.push((at / 4) % canvas.width);
  return columns;
}"""


@pytest.mark.parametrize("name", ["IMG_0003.MOV", "old.avi"])
def test_a_video_of_unknown_type_is_tracked_and_plays(visit, tmp_path, hopper, name):
    with av.open(clip := tmp_path / name, "w") as container:
        stream = container.add_stream("mpeg4", 25, width=512, height=400)
        for top in range(6):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(hopper[top : top + 400].copy())))
        container.mux(stream.encode())
    visitor = visit("Video", {"name": name, "mimeType": "", "buffer": clip.read_bytes()})
    expect(visitor.status).to_have_text("Found 1 face in 6 frames.")
    expect(visitor.tab.locator("video")).to_have_js_property("videoWidth", 512)
    expect(visitor.tab.locator(".tile img")).to_have_js_property("naturalWidth", 1100)
    frames = json.loads(visitor.download("JSON").read_text())
    expected = [faces[0].points for faces in facelab.track(clip)]
    assert np.allclose([frame["faces"][0]["points"] for frame in frames], expected, atol=0.01)
    with av.open(visitor.download("Video (MP4)")) as container:
        assert container.streams.video[0].frames == 6


def test_a_long_job_makes_way_and_a_queued_visitor_is_told(visit, tmp_path, hopper):
    crowd = np.tile(hopper[60:380:5, 100:420:5], (4, 4, 1))
    facelab.write_video(long := tmp_path / "long.mp4", [crowd] * 1500)
    facelab.write_video(short := tmp_path / "short.mp4", [hopper] * 3)
    first = visit("Video", long)
    progress = first.tab.locator(".stage .progress")
    first.choose("Model", "accurate")
    expect(progress).to_contain_text("of 1,500")
    second = visit("Video", short)
    expect(second.tab.locator(".stage .progress")).to_contain_text("Waiting for 1 other job")
    first.choose("Model", "fast")  # Its old job ends, and its new one queues behind the other.
    expect(second.status).to_have_text("Found 1 face in 3 frames.")
    first.choose("Model", "accurate")
    expect(progress).to_contain_text("of 1,500")
    first.press("Remove long.mp4")
    expect(first.status).to_have_text("Found 1 face in 36 frames.")
    expect(progress).to_be_hidden()


def test_the_camera_gets_live_points_starts_often_and_stops_with_its_tab(visit, hopper):
    visitor = visit("Video")
    camera = visitor.tab.locator(".camera")
    for _ in range(9):
        visitor.press("Start the camera")
        expect(camera).to_contain_text("1 face")
        visitor.press("Stop the camera")
    visitor.press("Start the camera")
    expect(camera).to_contain_text("1 face, at")
    drawn = camera.locator("canvas").evaluate(JAW_PIXELS)
    mirrored = 640 - facelab.landmarks(hopper)[0].points[:17, 0] * 640 / 512
    assert np.allclose([min(drawn), max(drawn)], [mirrored.min(), mirrored.max()], atol=8)
    visitor.open("Nose")
    expect(visitor.page.locator(".camera button")).to_have_text("Start the camera")


def test_the_camera_rings_the_points_under_a_mask(hopper):
    masked, rings = hopper.copy(), []
    masked[255:340, 190:340] = (90, 140, 200)
    for workspace, image in (("clear", hopper), ("masked", masked)):
        jpeg = cv2.imencode(".jpg", image[..., ::-1])[1].tobytes()
        rings += [dict(own) for own in follow(workspace, jpeg)["rings"]]
    assert not rings[0] and {7, 8, 9} <= rings[1].keys() and not rings[1].keys() & {*range(36, 48)}
