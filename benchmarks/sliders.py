"""Time the app's live sliders in Chromium, from a move to its decoded picture."""

import shutil
import statistics
import subprocess
import sys
import time

from playwright.sync_api import Page, sync_playwright

from facelab.ui.photos import ASTRONAUT, HOPPER

PORT = 7877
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


def visit(page: Page) -> None:
    def upload(element: str, path: str) -> None:
        page.locator(f"#{element} input[type=file]").set_input_files(path)

    page.goto(f"http://127.0.0.1:{PORT}")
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


if __name__ == "__main__":
    command = [sys.executable, "-um", "facelab", "serve", "--port", str(PORT)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stdout or () if "Running on" in line)
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                visit(browser.new_page(viewport={"width": 1400, "height": 1000}))
        finally:
            server.terminate()
