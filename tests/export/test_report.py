"""The summary page in a browser, on a phone and on paper."""

from itertools import pairwise

import pytest
import staged
from review_page import launched

from castline.export.formats import export

NAMES = [f"Person {n} Featherstonehaugh-Cholmondeley" for n in range(12)]
SAID = [(40 * n, 40 * n + 39, NAMES[n * 5 % 12], f"Remark {n}.") for n in range(60)]
# What is clipped or scrolls in its box, or is folded away.
HIDDEN = """return [...document.querySelectorAll('.card, details:not([open])')]
    .filter((box) => box.scrollWidth > box.clientWidth + 1
        || box.scrollHeight > box.clientHeight + 1 || box.tagName === 'DETAILS').length"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with launched("chromium", tmp_path_factory.mktemp("downloads")) as page:
        yield page


@pytest.mark.parametrize(("medium", "width"), [("screen", 390), ("print", 688)])
def test_all_of_it_shows(page, tmp_path, medium, width):
    export(
        staged.result([row[:3] for row in SAID], captions=SAID, size=(0, 0)), tmp_path / "a.html"
    )
    page.emulate(width, medium)
    page.driver.get((tmp_path / "a.html").as_uri())
    assert page.script("return document.documentElement.scrollWidth") == width
    assert page.script(HIDDEN) == 0 and "Remark 59." in page.find("body").text
    labels = [label.rect for label in page.driver.find_elements("css selector", ".axis span")]
    assert len(labels) > 4
    assert all(a["x"] + a["width"] <= b["x"] for a, b in pairwise(labels[::2]))
    assert page.find(".bar i").value_of_css_property("print-color-adjust") == "exact"
