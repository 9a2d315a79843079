"""What a visitor does on the page."""

import base64
import io

import PIL.Image

import facelab

NOTE_CLICKS = """() => {
  window.clicked = [];
  const note = ({ target }) => clicked.push(target.closest("button")?.textContent.trim());
  document.addEventListener("click", note, true);
}"""


def upload(page, element, path):
    page.locator(f"#{element} input[type=file]").first.set_input_files(path)


def download(page, label, folder):
    """Two quick changes run a job twice, and its buttons may grey out again under the click."""
    button = page.get_by_role("button", name=label, exact=True)
    page.evaluate(NOTE_CLICKS)
    with page.expect_download(timeout=60_000) as started:
        while label not in page.evaluate("window.clicked"):
            button.click(timeout=60_000)
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def unfold(page, title):
    page.get_by_role("button", name=title).click()


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def set_slider(page, label, value):
    page.get_by_role("spinbutton", name=f"number input for {label}").fill(str(value))


def live_image(page, element):
    """The picture that follows the sliders."""
    source = page.locator(f"#{element} img").get_attribute("src", timeout=60_000)
    return facelab.read_image(PIL.Image.open(io.BytesIO(base64.b64decode(source.split(",")[1]))))


def until(page, condition):
    for _ in range(300):
        if condition():
            return
        page.wait_for_timeout(100)
    raise AssertionError("the page never got there")
