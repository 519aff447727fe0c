"""The summary page in a browser, on a phone and on paper."""

import shutil
from itertools import pairwise

import pytest
import staged

from castline.export.formats import export

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
NAMES = [f"Person {n} Featherstonehaugh-Cholmondeley" for n in range(12)]
SAID = [(40 * n, 40 * n + 39, NAMES[n * 5 % 12], f"Remark {n}.") for n in range(60)]
# What is clipped or scrolls in its box, or is folded away.
HIDDEN = """[...document.querySelectorAll('.card, details:not([open])')]
    .filter((box) => box.scrollWidth > box.clientWidth + 1
        || box.scrollHeight > box.clientHeight + 1 || box.tagName === 'DETAILS').length"""


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
@pytest.mark.parametrize(("medium", "width"), [("screen", 390), ("print", 688)])
def test_all_of_it_shows(tmp_path, medium, width):
    from playwright.sync_api import sync_playwright

    export(
        staged.result([row[:3] for row in SAID], captions=SAID, size=(0, 0)), tmp_path / "a.html"
    )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.emulate_media(media=medium)
        page.goto((tmp_path / "a.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.evaluate(HIDDEN) == 0 and page.is_visible("text=Remark 59.")
        labels = [label.bounding_box() for label in page.locator(".axis span").all()]
        assert len(labels) > 4 and all(
            a["x"] + a["width"] <= b["x"] for a, b in pairwise(labels[::2])
        )
        assert (
            page.evaluate("getComputedStyle(document.querySelector('.bar i')).printColorAdjust")
            == "exact"
        )
