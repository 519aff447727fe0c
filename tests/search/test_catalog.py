"""The catalogue, as a table and as a page in a browser."""

import csv
import json
import re
import shutil
from base64 import b64decode
from dataclasses import replace
from io import BytesIO

import made_up
import pytest
import staged
from made_up import Line
from PIL import Image
from review_page import launched
from staged import AWKWARD, LEFT, RIGHT
from typer.testing import CliRunner

import castline
from castline.cli import app
from castline.result import FoundName

MARKUP = "</script><img src=x onerror=alert(1)> $title"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """Ada speaks in two videos. Bo is in one, and says nothing."""
    folder = tmp_path_factory.mktemp("archive")
    (folder / "old films").mkdir()
    said = [(0, 2, "Ada", "We saw a movie."), (3, 4, "Speaker 1", "=1+1 was the café's name.")]
    first = staged.result(
        [row[:3] for row in said], [(0, 2, "Ada", LEFT), (1, 4, "Bo", RIGHT)], said
    )
    said = [
        (1, 2, "Ada", "Next year, 東京に行きます。"),
        (2, 3, AWKWARD, MARKUP),
        (3, 4, "Speaker 1", "No."),
    ]
    second = staged.result([row[:3] for row in said], [(0, 4, "Ada", LEFT)], said)
    first = replace(first, names=(FoundName("Bo", "Bo", 1.0, True, "Editor"),))
    for made, name, grey in [(first, "old films/one #1.mp4", 60), (second, "two.mp4", 200)]:
        video = staged.film(folder / name, [grey] * 4)
        staged.save(staged.filmed(made, video), f"{video}.castline")
    return folder


def rows(folder, tmp_path):
    with castline.write_catalog(folder, tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_the_table_says_who_appears_and_speaks_where_and_when(archive, tmp_path):
    found = [",".join(row.values()) for row in rows(archive, tmp_path)]
    assert found[:4] == [
        "old films/one #1.mp4,Ada,yes,,appears,0.000,2.000,",
        "old films/one #1.mp4,Ada,yes,,speaks,0.000,2.000,We saw a movie.",
        "old films/one #1.mp4,Bo,yes,Editor,appears,1.000,4.000,",
        "old films/one #1.mp4,Speaker 1,no,,speaks,3.000,4.000,'=1+1 was the café's name.",
    ]
    assert found[4] == "two.mp4,Ada,yes,,appears,0.000,4.000,"


def test_a_stranger_who_never_speaks_is_listed_once(tmp_path):
    lines = [Line("Ada", ("Ada", "Bo")), Line("Ada", ("Ada",)), Line("Ada", ("Ada", "Bo", "Cy"))]
    made_up.analysis(tmp_path / "a.castline", made_up.evidence(lines * 2))
    seen = [row["person"] for row in rows(tmp_path, tmp_path) if row["kind"] == "appears"]
    assert set(seen) == {"Speaker 1", "Unidentified 1", "Unidentified 2"}
    assert seen.count("Unidentified 2") == 2 < seen.count("Unidentified 1")


def test_the_page_holds_portraits_and_no_other_numbers_than_times(archive, tmp_path):
    text = castline.write_catalog(archive, tmp_path / "a.html").read_text("utf-8")
    data = json.loads(re.search('type="application/json">(.*?)</script>', text)[1])
    ada, *others = data["people"]
    assert [one["name"] for one in others] == ["Speaker 1", "Bo", AWKWARD, "Speaker 1"]
    portrait = Image.open(BytesIO(b64decode(ada["portrait"].partition(",")[2])))
    assert portrait.getpixel((56, 56))[0] == pytest.approx(60, abs=5)
    assert set(ada) == {"name", "named", "role", "portrait"} and "http" not in json.dumps(data)
    assert set(data["videos"][0]) == {"title", "link", "duration", "people", "said"}


def test_a_damaged_analysis_and_a_missing_video_are_told_and_the_rest_is_listed(
    archive, tmp_path, caplog
):
    copy = tmp_path / "copy"
    staged.save(staged.result(seen=[(0, 2, "Cy", LEFT)]), copy / "gone.castline")
    shutil.copytree(archive / "two.mp4.castline", copy / "bad.castline")
    (copy / "bad.castline/analysis.json").write_text("{")
    assert '"Cy"' in castline.write_catalog(copy, tmp_path / "a.html").read_text("utf-8")
    assert "Not catalogued" in caplog.text and "no portraits" in caplog.text


def test_mistakes_name_their_cure(archive, tmp_path):
    with pytest.raises(castline.InputError, match=r"\.html or \.csv"):
        castline.write_catalog(archive, tmp_path / "a.xlsx")
    with pytest.raises(castline.InputError, match="holds no analyses"):
        castline.write_catalog(tmp_path, tmp_path / "a.csv")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with launched("chromium", tmp_path_factory.mktemp("downloads")) as page:
        page.emulate(390)
        yield page


@pytest.fixture
def page(browser, archive, tmp_path):
    """It may meet no error, and ask nothing of a server, which its policy would report."""
    run = CliRunner().invoke(app, ["catalog", str(archive), "-o", str(tmp_path / "a.html")])
    assert run.exit_code == 0
    yield browser.open((tmp_path / "a.html").as_uri(), ".person")
    assert [line for line in browser.driver.get_log("browser") if line["level"] == "SEVERE"] == []


def search(page, query):
    code = "query.value = arguments[0]; kind.dispatchEvent(new Event('change'))"
    page.script(code, query)
    return page.texts("mark"), page.texts("h3 a")


def test_the_page_finds_words_forms_names_and_files(page):
    one, two = ["old films/one #1.mp4"], ["two.mp4"]
    assert search(page, "movies") == (["movie"], one)
    assert search(page, "CAFE") == (["café"], one)
    assert search(page, "ada year") == (["year"], two)
    assert search(page, '"next year"') == (["Next year"], two)
    assert search(page, "東京") == (["東京"], two)
    assert search(page, "bo") == search(page, "editor") == search(page, "films") == ([], one)
    assert search(page, '"year next"') == search(page, "bo year") == ([], [])
    assert page.texts("#status") == ["Nothing was found."]
    page.click("#clear")
    page.click("#query")
    page.type("onerror")
    page.find("mark", "onerror")
    assert MARKUP in page.find(".said").text and not page.texts("img[src=x]")
    assert page.script("return document.documentElement.scrollWidth") == 390


def test_the_page_narrows_to_people_and_plays_from_a_time(page):
    page.select("#kind", "People who never speak")
    assert page.texts(".person b") == ["Bo"]
    page.click("#clear")
    page.click(".person", "Ada")
    assert page.texts("#status") == ["2 videos with Ada"]
    page.click(".person", "Bo")
    assert page.texts("#status") == ["1 video with Ada and Bo"]
    page.click("summary")
    assert page.find(".said").text.endswith("We saw a movie.")
    page.find(".times", "Bo").find_element("css selector", "a").click()
    assert page.find("video").get_property("src").endswith("old%20films/one%20%231.mp4#t=1")
    page.click("#player button")
    assert not page.all("#player")
