"""Makes the manual's pictures: `python docs/picture.py`. It needs the `test` extra."""

import shutil
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

import facelab
from facelab import ui
from facelab.ui.photos import ASTRONAUT, HOPPER
from facelab.viz.drawing import close_up
from facelab.viz.parts import draw_parts

SIDE = 400

# The preview stops near its end, so that it differs from the midway face.
PAUSE = """async (video) => {
  video.pause();
  video.controls = false;
  video.currentTime = 0.8 * video.duration;
  await new Promise((resume) => video.addEventListener("seeked", resume));
}"""


def figure(name: str, pictures: dict[str, Any]) -> None:
    sheet = facelab.figure(list(pictures.values()), list(pictures), columns=len(pictures))
    facelab.write_image(Path(__file__).with_name(name), sheet)


def draw_figures() -> None:
    classic, layered = (
        facelab.Morph([ASTRONAUT, HOPPER], (SIDE, SIDE), style=style)
        for style in ("classic", "layered")
    )
    midway = {"classic": classic.midway(), "layered": layered.midway()}
    figure("styles.jpg", {"first": layered.midway(0, 0), **midway, "second": layered.midway(1, 1)})
    photo = facelab.read_image(ASTRONAUT)
    person = facelab.segment(photo)
    mask = (255 * person.mask()).astype("uint8")
    figure("parts.jpg", {"photo": photo, "parts": draw_parts(person), "person": mask})
    faces = [
        facelab.landmarks(photo, model, head=head)[0]
        for model, head in (
            ("accurate", False),
            ("accurate", True),
            ("imm58", False),
            ("webmorph189", False),
        )
    ]
    figure(
        "templates.jpg", {f.template.name: close_up(photo, f, SIDE) for f in faces if f.template}
    )


def photograph_app() -> None:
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


if __name__ == "__main__":
    draw_figures()
    photograph_app()
