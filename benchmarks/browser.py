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
from facelab.ui.photos import HOPPER

TABS = ("Face detection", "Nose", "68 landmarks", "Morph", "Average and transform")
RESULT = ".lab.tab:visible [data-panel=result]"
MOVE = """async (slider, value) => {
  const picture = slider.closest(".tab").querySelector("[data-panel=result] img");
  const [before, started] = [picture.src, performance.now()];
  slider.value = value;
  slider.dispatchEvent(new Event("input", { bubbles: true }));
  while (picture.src === before) await new Promise((resume) => setTimeout(resume, 1));
  await picture.decode();
  return performance.now() - started;
}"""
# From the choice of the file until the result for it is on screen.
AWAIT_RESULT = """(result) => {
  window.timed = new Promise((done) => {
    document.querySelector("#tray-files").addEventListener("change", async () => {
      const started = performance.now();
      do await new Promise((resume) => setTimeout(resume, 2));
      while (result.getAttribute("aria-busy") === "true");
      await result.querySelector("img").decode();
      done((performance.now() - started) / 1000);
    });
  });
}"""


def settle(page: Page) -> None:
    page.locator(".lab.tab[aria-busy=false]:visible").wait_for(timeout=300_000)


def open_tab(page: Page, address: str, title: str) -> None:
    """In a new workspace."""
    if page.url.startswith(address):
        page.evaluate("sessionStorage.clear()")
    page.goto(address)
    page.get_by_role("tab", name=title, exact=True).click()
    settle(page)


def time_slider(page: Page, title: str, label: str) -> None:
    settle(page)
    slider, times = page.locator(".lab.tab:visible").get_by_label(f"{label} slider"), []
    for step in range(20):
        times.append(slider.evaluate(MOVE, 0.2 + 0.7 * (step % 2)))
        time.sleep(0.3)
    print(f"{title:40}median {statistics.median(times):4.0f} ms, slowest {max(times):4.0f} ms")


def time_sliders(page: Page, address: str) -> None:
    open_tab(page, address, "Morph")
    time_slider(page, "Midway face", "Shape")
    open_tab(page, address, "Average and transform")
    time_slider(page, "Caricature", "Strength")
    page.get_by_label("Shift between groups").check()
    time_slider(page, "Shift on a photo", "Texture")
    open_tab(page, address, "PCA")
    time_slider(page, "Eigenface on the mean face", "Component 1 (SD)")
    page.get_by_label("The photo", exact=True).check()
    time_slider(page, "Eigenface on a photo", "Component 2 (SD)")
    page.get_by_label("Components", exact=True).select_option(label="Aligned shape modes")
    time_slider(page, "Shape mode and eigenfaces on a photo", "Component 1 (SD)")


def time_upload(page: Page, address: str, tab: str, file: Path) -> float:
    open_tab(page, address, tab)
    page.locator(RESULT).evaluate(AWAIT_RESULT)
    page.locator("#tray-files").set_input_files(file)
    seconds = page.evaluate("window.timed")
    settle(page)  # Or what is still being drawn would slow the next upload.
    return seconds


def time_uploads(page: Page, address: str, folder: Path) -> None:
    files = {size: folder / f"{size}.jpg" for size in sized_photos()}
    for size, photo in sized_photos().items():
        facelab.write_image(files[size], photo)
    print(f"{'s, upload to picture':24}", *(f"{size:>10}" for size in files))
    for tab in TABS:
        times = [time_upload(page, address, tab, file) for file in files.values()]
        print(f"{tab:24}", *(f"{seconds:10.2f}" for seconds in times), flush=True)


def time_webcam(page: Page, address: str) -> None:
    open_tab(page, address, "Video")
    page.get_by_role("button", name="Start the camera").click()
    page.wait_for_timeout(5000)
    print("Webcam:", page.locator(".camera [role=status]").inner_text())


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
