"""The header's "All saved" is true, and typed text is never thrown away."""

import csv
import random
import threading

import pytest
from review_page import until

from castline.corrections.correctable import Correctable

CY = "Speaker 1"


def name(page, person, text):
    page.click("input", f"Name of {person}")
    page.press("ctrl a")
    page.type(text)


def test_of_two_digits_while_saving_the_last_one_holds(page, talk):
    talk.server.held = True
    page.press("down", "1", "3")
    page.find("#inspector .who", CY)
    page.find("#saved", "Saving…")
    assert page.warns_on_leaving()
    talk.server.held = False
    page.saved()
    assert talk.turns(3, 7) == [(3.6, 6.6, CY)]
    assert not page.warns_on_leaving()


def test_corrections_are_saved_while_an_earlier_one_is_being_decided(page, talk, monkeypatch):
    allowed, decided = threading.Event(), Correctable._decided
    monkeypatch.setattr(Correctable, "_decided", lambda *all: allowed.wait() and decided(*all))
    try:
        page.press("down", "1", "down", "2", ".", "e")
        page.type("s\n")
        page.find("#saved", "Saved, applying…")
        assert len([*talk.path.glob("*backlog*")]) == 2
        page.reload().find(".word", "Turns")
    finally:
        allowed.set()
    page.saved()
    assert talk.turns(3, 10) == [(3.6, 6.6, "Ada"), (7.2, 10.2, "Bo")]
    assert page.texts(".word").count("Turns ") == 1 and talk.speaker_of("Turns") == "Bo"


def test_a_choice_made_after_another_programs_change_is_refused(page, talk):
    page.press("down", "a")
    talk.load().reassign(4.0, CY)
    page.type("Ada\n")
    page.find("#saved", "1 change not saved")
    page.find("#refusals", "changed in the meantime")
    assert talk.turns(3, 7) == [(3.6, 6.6, CY)]
    page.click("#refusals button", "Dismiss")
    page.saved()


def test_a_toasts_undo_takes_back_what_it_names(page, talk):
    page.press("down", "y")
    page.aim("#toast", "Confirmed")  # It stays for as long as the pointer is on it.
    talk.load().reword(40.0, "Theirs")
    page.find("#undo", "Reworded")
    page.click("#toast button", "Undo")
    page.find("#toast", "Undid: Confirmed")
    assert [step.summary[:8] for step in talk.load().history.done] == ["Reworded"]


def test_typed_words_outlive_a_stopped_server_a_full_disk_and_a_reload(page, talk):
    talk.server.stop()
    page.double_click(".word", "w0")
    page.type("kept\n")
    page.find("#saved", "1 change not saved")
    page.find("#trouble", "castline has stopped")
    talk.server.mishap = lambda: "full"
    talk.server.start()
    page.find("#trouble", "No space left")
    page.reload().find(".word", "kept")
    page.find("#saved", "1 change not saved")
    talk.server.mishap = lambda: None
    page.saved()
    assert [c.text for c in talk.load().captions[:1]] == ["Turn kept starts"]
    assert len(talk.load().history.done) == 1


def test_refused_text_stays_on_show(page, talk):
    page.double_click(".word", "w0")
    talk.load().reword(0.5, "Other words")
    page.type("mine\n")
    page.find("#refusals blockquote", "Turn mine starts")
    page.click("#refusals button", "Edit again")
    page.press("enter")
    page.saved()
    assert talk.load().captions[0].text == "Turn mine starts"

    name(page, CY, "x" * 101 + "\n")
    page.find("#saved", "1 change not saved")
    page.click("#refusals button", "Edit again")
    assert page.find("input:focus").get_property("value") == "x" * 101
    page.press("esc")
    page.saved()


def test_a_name_with_no_enter_is_warned_of_and_kept(page, talk):
    page.press("n")
    page.type("<i>Cy")
    page.find("#saved", "Not saved yet")
    assert page.warns_on_leaving()
    page.reload().click("input", f"Name of {CY}")
    page.press("enter")
    page.saved()
    page.find(".paragraph .who", "<i>Cy")
    assert talk.speaker_of("w2") == "<i>Cy"


def test_an_export_waits_for_a_pending_save(page, talk):
    talk.server.held = True
    name(page, CY, "Cy\n")
    page.press("x")
    page.find("dialog input:focus")
    page.type("csv\n")
    page.find("dialog", "Exporting…")
    talk.server.held = False
    with page.downloaded("made-up.csv").open(encoding="utf-8-sig") as file:
        assert [row["person"] for row in csv.DictReader(file)] == ["Ada", "Bo", "Cy"] * 4


def wander(page, rng, step):
    """One thing that a user might do. Gives any text that they typed."""
    match rng.choice(["turn"] * 3 + ["words"] * 2 + ["edge", "name", "retype", "undo", "merge"]):
        case "turn":
            page.press(*[rng.choice(["down", "down", "up"])] * rng.randint(1, 3))
            page.press(*rng.choices("1234y0", k=rng.randint(1, 2)))
        case "words":
            page.press(".", *[">"] * rng.randint(0, 4), rng.choice("123"))
        case "edge":
            page.press("down", "right", *rng.choice([["o"], ["c", "2"], ["]", "}"]]))
        case "name":
            page.press("down", "r")
            if page.all("input:focus"):
                page.type(f"Name {step}.\n")
                return f"Name {step}."
        case "retype":
            page.press(".", "e")
            page.type(f" typed{step}.\n")
            return f"typed{step}."
        case "undo":
            page.press(*rng.choices(["ctrl z", "ctrl z", "ctrl y"], k=2))
        case "merge":
            page.press("down", rng.choice("ma"))
            if page.all("dialog"):
                page.press(rng.choice(["down", "up"]), "enter")
    return ""


def words_on_screen(page):
    """Each word with its speaker, from a scroll down the transcript."""
    return page.driver.execute_async_script("""
      const [panel, rows] = [document.querySelector("#document"), []];
      (async () => {
        for (const block of [...panel.children]) {
          block.scrollIntoView();
          while (!block.children.length) await new Promise((go) => setTimeout(go, 20));
          for (const word of block.querySelectorAll(".word")) {
            const who = word.closest(".paragraph").querySelector(".who");
            rows.push([word.textContent.trim(), who.textContent]);
          }
        }
        arguments[0](rows);
      })();
    """)


@pytest.mark.parametrize("seed", [1])
def test_after_a_random_walk_the_screens_the_log_and_the_exports_agree(page, talk, seed, tmp_path):
    rng, mishaps = random.Random(seed), random.Random(seed)
    talk.server.mishap = lambda: mishaps.choice([None] * 6 + ["slow"] * 2 + ["full", "unanswered"])
    page.driver.switch_to.new_window("window")
    page.resize(1280, 720)
    page.open(talk.url)
    tabs, typed = page.driver.window_handles, []
    for step in range(40):
        if rng.random() < 0.3:
            page.driver.switch_to.window(rng.choice(tabs))
        typed.append(wander(page, rng, step))

    refused = ""
    for tab in tabs:
        page.driver.switch_to.window(tab)
        page.find("body:not([data-deciding])")
        refused += " ".join(page.texts("#refusals"))
        while page.all("#refusals button", "Dis"):
            page.click("#refusals button", "Dis")
        page.saved()

    analysis = talk.load()
    logged = str(analysis.log.entries())
    assert analysis.history.entries > 20
    assert [text for text in typed if text not in logged + refused] == []
    # The log alone, decided afresh, gives what was saved step by step.
    replayed = analysis._decided(analysis.log.read())
    truth = [[w.text, w.person.name if w.person else "Nobody"] for w in replayed.words]
    with analysis.export(tmp_path / "a.words.csv").open(encoding="utf-8-sig") as file:
        assert [[row["text"], row["person"] or "Nobody"] for row in csv.DictReader(file)] == truth
    assert len({(turn.start, turn.end) for turn in analysis.turns}) == len(analysis.turns)
    summaries = [step.summary for step in reversed(analysis.history.done)]
    for tab in tabs:
        page.driver.switch_to.window(tab)
        page.click("#tab-changes")
        until(lambda: page.texts(".history li") == summaries)
        page.click("#tab-transcript")
        assert words_on_screen(page) == truth
        assert {*page.texts("#lane-names .row")} == {person.name for person in replayed.people}
