"""Time the app in Chromium: uploads, live sliders, and the webcam with a fake camera."""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

import PIL.Image
from playwright.sync_api import Page, sync_playwright
from timing import server, sized_photos

import facelab
from facelab.ui.photos import ASTRONAUT, HOPPER

# For each tab: its input, and what shows once the result is there.
UPLOADS = {
    "Face detection": ("faces-photo", "#faces-result img"),
    "Nose": ("nose-photo", "#nose-classic img"),
    "68 landmarks": ("landmarks-photo", "#landmarks-result img"),
    "Morph": ("morph-second", "#morph-midway img"),
    "Average and transform": ("transform-photo", "#transform-result img"),
}
MOVE = """async ([label, picture, value]) => {
  const source = () => document.querySelector(`#${picture} img`)?.src;
  const slider = [...document.querySelectorAll(`input[type=range][aria-label*="${label}"]`)]
    .find((input) => input.offsetParent);
  const [before, started] = [source(), performance.now()];
  slider.value = value;
  slider.dispatchEvent(new Event("input", { bubbles: true }));
  while (source() === before) await new Promise((resume) => setTimeout(resume, 1));
  await document.querySelector(`#${picture} img`).decode();
  return performance.now() - started;
}"""


def time_slider(page: Page, title: str, label: str, picture: str) -> None:
    time.sleep(4)
    times = []
    for step in range(20):
        times.append(page.evaluate(MOVE, [label, picture, 0.2 + 0.7 * (step % 2)]))
        time.sleep(0.3)
    print(f"{title:40}median {statistics.median(times):4.0f} ms, slowest {max(times):4.0f} ms")


def time_sliders(page: Page, address: str) -> None:
    def upload(element: str, path: str) -> None:
        page.locator(f"#{element} input[type=file]").set_input_files(path)

    page.goto(address)
    page.get_by_role("tab", name="Morph").click()
    upload("morph-first", ASTRONAUT)
    upload("morph-second", HOPPER)
    time_slider(page, "Midway face", "Shape", "morph-midway")
    page.get_by_role("tab", name="Average and transform").click()
    upload("transform-photo", HOPPER)
    page.get_by_label("Shift between groups").check()
    time_slider(page, "Shift on a photo", "Texture", "transform-result")
    page.get_by_role("tab", name="PCA").click()
    time_slider(page, "Eigenface on the mean face", "Component 1", "pca-result")
    upload("pca-photo", HOPPER)
    time_slider(page, "Eigenface on a photo", "Component 2", "pca-result")
    page.get_by_label("Aligned shape modes").check()
    time_slider(page, "Shape mode and eigenfaces on a photo", "Component 1", "pca-result")


def time_upload(page: Page, address: str, tab: str, file: Path) -> float:
    element, result = UPLOADS[tab]
    page.goto(address)
    page.get_by_role("tab", name=tab).click()
    if tab == "Morph":
        page.locator("#morph-first input[type=file]").set_input_files(ASTRONAUT)
    elif tab == "Average and transform":
        page.get_by_label("Caricature").check()
    page.wait_for_timeout(700)
    started = time.perf_counter()
    page.locator(f"#{element} input[type=file]").set_input_files(file)
    page.wait_for_function("(path) => document.querySelector(path)?.naturalWidth", arg=result)
    return time.perf_counter() - started


def time_uploads(page: Page, address: str, folder: Path) -> None:
    files = {size: folder / f"{size}.jpg" for size in sized_photos()}
    for size, photo in sized_photos().items():
        facelab.write_image(files[size], photo)
    time_upload(page, address, "Nose", files["200×150"])  # Loads the models.
    print(f"{'s, upload to picture':24}", *(f"{size:>10}" for size in files))
    for tab in UPLOADS:
        times = [time_upload(page, address, tab, file) for file in files.values()]
        print(f"{tab:24}", *(f"{seconds:10.2f}" for seconds in times), flush=True)


def time_webcam(page: Page, address: str) -> None:
    page.goto(address)
    page.get_by_role("tab", name="Video").click()
    page.get_by_role("button", name="Start the camera").click()
    page.wait_for_timeout(5000)
    print("Webcam:", page.locator("#webcam p").inner_text())


if __name__ == "__main__":
    with server() as (url, _), tempfile.TemporaryDirectory() as scratch, sync_playwright() as play:
        with (camera := Path(scratch, "camera.mjpeg")).open("wb") as clip:
            for step in range(30):
                frame = PIL.Image.open(HOPPER).crop((0, step, 512, step + 384))
                frame.resize((640, 480)).save(clip, "JPEG")
        flags = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
        flags.append(f"--use-file-for-fake-video-capture={camera}")
        browser = play.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        own_page = browser.new_page(viewport={"width": 1400, "height": 1000})
        time_webcam(own_page, url)
        time_uploads(own_page, url, Path(scratch))
        time_sliders(own_page, url)
