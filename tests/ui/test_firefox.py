"""Uploads and downloads in an ordinary Firefox, which Playwright can't drive."""

import json

import numpy as np
import PIL.Image
import pytest
from browsing import ON_SCREEN, SETTLED
from hosting import free_port, program
from marionette_driver import By, Wait, errors
from marionette_driver.marionette import Marionette

import facelab
from facelab.io.clips import Clip

CHIN = 8


class Firefox:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        passing = errors.NoSuchElementException, errors.StaleElementException
        self.until = Wait(driver, timeout=60, ignored_exceptions=passing).until

    def run(self, function, *arguments):
        script = f"return ({function})(...arguments)"
        return self.driver.execute_script(script, arguments, sandbox=None)

    def settle(self):
        self.until(lambda _: self.run(SETTLED))

    def press(self, label):
        def clicked(driver):
            found = driver.find_elements(By.XPATH, f"//button[normalize-space()='{label}']")
            shown = [button for button in found if button.is_displayed()]
            return shown and not shown[-1].click()

        self.settle()
        self.until(clicked)

    def add(self, *files):
        self.settle()
        self.driver.find_element(By.ID, "tray-files").send_keys("\n".join(map(str, files)))

    def download(self, label, name):
        path = self.downloads / name
        self.press(label)
        self.until(lambda _: [*self.downloads.iterdir()] == [path] and path.stat().st_size)
        return path.rename(self.downloads.parent / name)


@pytest.fixture
def firefox(tmp_path, address):
    (downloads := tmp_path / "downloads").mkdir()
    driver = Marionette(
        bin=program("firefox-esr", "firefox"),
        port=free_port(),
        headless=True,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "firefox.log"),
        prefs={"browser.download.folderList": 2, "browser.download.dir": str(downloads)},
    )
    try:
        driver.start_session({"strictFileInteractability": False})
        driver.set_window_rect(width=1360, height=1000)
        driver.navigate(address)
        yield Firefox(driver, downloads)
    finally:
        driver.cleanup()


def test_upload_correct_download_save_and_open(firefox, photos, tmp_path):
    PIL.Image.open(photos.a).save(phone := tmp_path / "IMG_0002.HEIC")
    firefox.add(phone, photos.b)
    firefox.press("68 landmarks")
    firefox.press("Correct the points")
    firefox.settle()
    expected = facelab.landmarks(phone)[0].points.copy()
    pane = firefox.driver.find_element(By.CSS_SELECTOR, ".editor svg")
    start, end = (firefox.run(ON_SCREEN, pane, (expected[CHIN] + (0, y)).tolist()) for y in (0, 12))
    mouse = firefox.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(*map(round, start)).pointer_down()
    mouse.pointer_move(*map(round, end)).pointer_up().perform()
    expected[CHIN, 1] += 12
    firefox.press("Done")
    [face] = json.loads(firefox.download("JSON", "IMG_0002-landmarks.json").read_text())["faces"]
    assert np.allclose(face["points"], expected, atol=0.5)

    saved = firefox.download("Save workspace", "workspace.zip")
    firefox.run("() => sessionStorage.clear()")
    firefox.driver.refresh()
    firefox.add(saved)
    firefox.settle()
    firefox.driver.refresh()
    firefox.press("68 landmarks")
    again = firefox.download("Face 1 (.pts)", "IMG_0002-landmarks.pts")
    assert np.allclose(facelab.read_points(again), face["points"], atol=0.01)
    firefox.press("Morph")
    assert Clip(firefox.download("Download", "morph.mp4")).count == 45
