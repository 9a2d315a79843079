"""What a visitor does on the page."""

import base64
import io
import json
import zipfile
from itertools import count
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
from playwright.sync_api import expect

import facelab
from facelab.io.images import encode_image

# The open tab, the tray and the editor all show the present state.
SETTLED = """() => {
  const parts = [...document.querySelectorAll(".lab.tab, .lab.tray, .editor[open]")];
  const shown = parts.filter((part) => part.offsetWidth);
  return shown.length > 1 && shown.every((part) => part.getAttribute("aria-busy") === "false");
}"""
POINTS = """(pane) => [...pane.querySelectorAll("circle")].map((dot) =>
  ["cx", "cy"].map((axis) => Number(dot.getAttribute(axis))))"""
ON_SCREEN = """(pane, [x, y]) => {
  const point = new DOMPoint(x, y).matrixTransform(pane.getScreenCTM());
  return [point.x, point.y];
}"""


class Visitor:
    def __init__(self, page, folder):
        self.page, self.folder, self._downloads = page, folder, count()
        self.tab, self.tray = page.locator(".lab.tab:visible"), page.locator(".lab.tray")
        self.editor = page.locator(".editor[open]")
        self.panes = self.editor.locator("svg")
        self.status = self.tab.locator(".stage .status").first
        self.notices = self.tray.locator(".notices")

    def settle(self):
        self.page.wait_for_function(SETTLED)

    def open(self, title):
        self.page.get_by_role("tab", name=title, exact=True).click()
        expect(self.page.get_by_role("tab", name=title, exact=True)).to_have_attribute(
            "aria-selected", "true"
        )
        return self

    def add(self, *files):
        self.page.locator("#tray-files").set_input_files(files)
        expect(self.tray).to_have_attribute("aria-busy", "false")

    def names(self, ticked=False):
        expect(self.tray).to_have_attribute("aria-busy", "false")
        return self.tray.locator(f".cards li{':has(:checked)' * ticked} > span").all_inner_texts()

    def tick(self, name, wanted=True):
        self.tray.get_by_label(f"Tick {name}", exact=True).set_checked(wanted)

    def show(self, name):
        self.tray.get_by_label(f"Show {name}", exact=True).click()
        expect(self.tray.locator("summary")).to_have_text(name)

    def button(self, label):
        """The editor covers the rest of the page."""
        within = self.editor if self.editor.count() else self.page
        return within.get_by_role("button", name=label, exact=True)

    def press(self, label):
        self.button(label).click()

    def unfold(self, title):
        self.tab.locator("summary").get_by_text(title, exact=True).click()

    def control(self, label):
        return (self.editor if self.editor.count() else self.tab).get_by_label(label, exact=True)

    def enter(self, label, value):
        self.control(label).fill(str(value))
        self.control(label).blur()

    def choose(self, label, choice):
        """Among chips, or from a list."""
        if (control := self.control(label)).evaluate("(own) => own.matches('select')"):
            control.select_option(label=choice)
        else:
            control.get_by_label(choice, exact=True).check()

    def download(self, label):
        with self.page.expect_download() as started:
            self.press(label)
        path = self.folder / f"download-{next(self._downloads)}" / started.value.suggested_filename
        path.parent.mkdir(parents=True)
        started.value.save_as(path)
        return path

    def unzipped(self, label):
        with zipfile.ZipFile(path := self.download(label)) as archive:
            archive.extractall(folder := path.with_suffix(""))
        return folder

    def faces(self):
        return json.loads(self.download("JSON").read_text())["faces"]

    def save_as(self, kind):
        self.choose("Save as", kind)
        return self.unzipped("Download") if "zip" in kind else self.download("Download")

    def midway(self):
        return facelab.read_image(self.save_as("Midway face (PNG)"))

    def keep(self):
        before = self.tray.locator(".cards li").count()
        self.press("Add to the tray")
        expect(self.tray.locator(".cards li")).not_to_have_count(before)

    def picture(self, panel="result"):
        """The one on screen."""
        self.settle()
        source = self.tab.locator(f"[data-panel={panel}] img").first.get_attribute("src")
        data = io.BytesIO(base64.b64decode(source.split(",")[1]))
        return facelab.read_image(PIL.Image.open(data))

    def edit(self, label="Correct the points"):
        self.settle()
        self.press(label)
        expect(self.panes.first).to_be_visible()
        self.settle()

    def points(self, pane=0):
        self.settle()
        return np.reshape(self.panes.nth(pane).evaluate(POINTS), (-1, 2))

    def on_screen(self, point, pane=0):
        return self.panes.nth(pane).evaluate(ON_SCREEN, [float(own) for own in point])

    def click(self, point, pane=0):
        self.page.mouse.click(*self.on_screen(point, pane))

    def nudge(self, index, key="Shift+ArrowDown", pane=0):
        self.click(self.points(pane)[index], pane)
        self.page.keyboard.press(key)

    def add_pair(self, first, second):
        if self.button("Add pairs").get_attribute("aria-pressed") == "false":
            self.press("Add pairs")
        self.click(first)
        self.click(second, 1)


def alike(seen, expected):
    """Blurring removes a preview's JPEG noise, and leaves a changed face."""
    expected = facelab.read_image(encode_image("preview.jpg", expected))
    if abs(seen.shape[0] / seen.shape[1] - expected.shape[0] / expected.shape[1]) > 0.02:
        return False
    size = min(seen.shape[1::-1], expected.shape[1::-1])
    pair = (cv2.resize(own, size, interpolation=cv2.INTER_AREA) for own in (seen, expected))
    return cv2.absdiff(*(cv2.blur(own, (9, 9)) for own in pair)).max() < 10


def zipped(path, entries):
    """Each entry is a file to copy, or its text."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content.read_bytes() if isinstance(content, Path) else content)
    return path
