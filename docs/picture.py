"""Takes the README's picture of the app: `python docs/picture.py`. It needs the `test` extra."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from facelab import ui

# The preview stops near its end, so that it differs from the midway face.
PAUSE = """async (video) => {
  video.pause();
  video.controls = false;
  video.currentTime = 0.8 * video.duration;
  await new Promise((resume) => video.addEventListener("seeked", resume));
}"""

if __name__ == "__main__":
    app = ui.build_app()
    _, address, _ = app.launch(prevent_thread_lock=True, quiet=True, share=False)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 760})
        page.goto(address)
        page.get_by_role("tab", name="Morph").click()
        page.locator("[data-tab=morph][aria-busy=false]").wait_for(timeout=120_000)
        page.wait_for_function("document.querySelector('[data-tab=morph] video').readyState > 3")
        page.locator("[data-tab=morph] video").evaluate(PAUSE)
        page.mouse.move(0, 0)
        page.wait_for_timeout(1000)
        page.screenshot(path=Path(__file__).with_name("picture.jpg"), quality=88)
    app.close()
