"""What a new visitor sees."""

from playwright.sync_api import expect

import facelab

TABS = [
    *("Face detection", "Nose", "68 landmarks", "Video", "Morph"),
    *("Average and transform", "PCA", "Stimuli", "Batch"),
]
# Whether each picture and video is on the stage, from the largest down.
ON_STAGE = """(tab) => [...tab.querySelectorAll("img, video")]
  .sort((a, b) => b.offsetWidth * b.offsetHeight - a.offsetWidth * a.offsetHeight)
  .map((own) => Boolean(own.closest(".stage")))"""
TOO_SMALL = """() => [...document.querySelectorAll(".lab :is(button, select, input, summary)")]
  .filter((own) => own.checkVisibility())
  .map((own) => own.closest("label") ?? own)
  .filter((own) => Math.min(own.offsetWidth, own.offsetHeight) < 44)
  .map((own) => own.outerHTML.slice(0, 120))"""


def test_each_tab_opens_on_a_finished_example_that_is_its_largest_part(visit):
    visitor = visit()
    expect(visitor.page.get_by_role("tab")).to_have_text(TABS)
    for title in TABS:
        visitor.open(title).settle()
        assert visitor.tab.evaluate(ON_STAGE)[0], title
        assert not visitor.tab.locator(".stage .problem").count(), title
        expect(visitor.tray.locator(".cards")).to_be_in_viewport()
    visitor.page.get_by_role("button", name="Use via API").click()
    expect(visitor.page.get_by_text('api_name="/caricature"').first).to_be_visible()


def test_a_phone_fits_has_large_controls_and_shows_the_result(visit, browser, photos):
    phone = browser.new_context(viewport={"width": 380, "height": 640}, has_touch=True)
    visitor = visit(within=phone)
    for title in ("Face detection", "Morph", "PCA", "Batch", "68 landmarks"):
        visitor.open(title).settle()
        assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 380, title
        assert visitor.page.evaluate(TOO_SMALL) == [], title
    visitor.page.evaluate("scrollTo(0, 0)")
    visitor.add(photos.a)
    expect(visitor.tab.locator(".frame")).to_be_in_viewport(ratio=0.99)


def test_an_unticked_box_shows_in_the_dark(visit, address):
    visitor = visit(at=f"{address}/?__theme=dark")
    visitor.settle()
    box = facelab.read_image(visitor.control("Compare all three side by side").screenshot())
    assert box.min() < 40 and box.max() > 110
