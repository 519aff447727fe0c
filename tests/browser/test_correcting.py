"""Every action applies to exactly what is shown as selected."""

from dataclasses import replace

import made_up
import numpy as np
import pytest
from made_up import Line
from review_page import until
from selenium.webdriver import Keys

from castline.export.colours import palette
from castline.result import Passage

CY = "Speaker 1"


def selected(page):
    return "".join(page.texts(".word.selected")).strip()


def test_a_caption_some_words_or_a_paragraph_move_and_nothing_around_them(page, talk):
    page.click(".word", "x3")
    assert selected(page) == "and x3 ends."
    page.click("#inspector button", "Give it to Bo")
    page.saved()
    assert [talk.speaker_of(word) for word in ("w3", "x3")] == ["Ada", "Bo"]
    page.click("#undo")
    page.saved()
    assert talk.speaker_of("x3") == "Ada"
    page.click("#redo")
    page.saved()
    assert talk.speaker_of("x3") == "Bo"

    page.drag(page.middle(".word", "w1"), page.middle(".word", "x1"))
    assert selected(page) == "w1 starts and x1"
    page.press("3")
    page.saved()
    assert [word.person.name for word in talk.load().words[6:12]] == ["Bo", *[CY] * 4, "Bo"]

    page.click(".speaker", "0:00")
    page.press(".", ".", ",", ">", ">", "<")
    assert selected(page) == "Turn w1"
    page.click(".speaker", "0:00")
    page.press("a")
    page.type("Dee\n")
    page.saved()
    assert [talk.speaker_of(word) for word in ("w0", "x0")] == ["Dee", "Dee"]


def test_a_caption_of_nobodys_moves_and_not_the_turn_selected_before(page, open_talk):
    lines = [Line(name, (name,), pause=6) for name in ("Ada", "Bo") * 2]
    talk = open_talk(lines, passages=[Passage(5.5, 6.5, "[laughs]")])
    assert talk.speaker_of("[laughs]") is None
    page.press("down")
    page.click(".word", "[laughs]")
    page.press("1")
    page.saved()
    assert [talk.speaker_of(word) for word in ("[laughs]", "w1")] == ["Ada", "Bo"]


def test_a_part_of_a_turn_stays_selected_under_the_pointer(page, talk):
    page.click("#next")
    page.click("#next")
    page.click("#previous")
    page.press("right")
    page.click("#inspector button", "Cut at the playhead")
    page.find("#inspector", "0:05.6")
    page.drag(talk.at(5.6, "Bo"), talk.at(5.2, "Bo"), talk.at(5, "Bo"))
    page.drag(talk.at(20))
    page.find("#inspector", "Part of a turn")
    assert not talk.load().history.done
    page.drag(talk.at(5.8, "Bo"), talk.at(5.8, "Ada"))
    page.saved()
    (_, cut, first), (_, end, second) = talk.turns(3, 7)
    assert (first, second, end, cut) == ("Bo", "Ada", 6.6, pytest.approx(5, abs=0.11))


def test_edges_move_by_key_and_by_pointer(page, talk):
    page.press("down", "right", "right", "o")
    page.saved()
    assert talk.turns(3, 10) == [(3.6, 7.6, "Bo"), (7.6, 10.2, CY)]
    page.press("left", "i", "]", "]", "[", "{", "{", "}")
    page.saved()
    assert talk.turns(3, 7) == [(5.7, 7.5, "Bo")]
    page.drag(talk.at(39, "Bo"), talk.at(38.5, "Bo"), talk.at(38, "Bo"))
    page.saved()
    assert talk.turns(36, 37)[0][1] == pytest.approx(38, abs=0.11)


def test_a_new_turn_of_any_length_is_made_in_a_silence(page, open_talk):
    talk = open_talk([Line(name, (name,), pause=9) for name in ("Ada", "Bo") * 2])
    page.press("right", "right", "c", "right", "right", "o", "2")
    page.saved()
    assert talk.turns(4, 11) == [(4, 8, "Bo")]
    page.drag(talk.at(17, "Ada"), talk.at(19, "Ada"), talk.at(21, "Ada"))
    page.find("#inspector", "New turn")
    page.drag(talk.at(19, "Bo"), talk.at(19, "Ada"))
    page.saved()
    assert talk.turns(16, 23) == [(pytest.approx(17, abs=0.2), pytest.approx(21, abs=0.2), "Ada")]
    page.click("#inspector button", "Nobody speaks here")
    page.saved()
    assert not talk.turns(16, 23)


def test_fourteen_lanes_are_in_reach_and_a_short_turn_is_dragged_whole(page, open_talk):
    names = [f"P{n:02}" for n in range(14)]
    lines = [Line(name, (name,), 5) for name in names]
    talk = open_talk([Line("P00", ("P00",), 2.4), *lines], cast=names)
    assert page.texts("#lane-names .row") == names
    start, bottom = talk.at(0.25, "P00"), page.box("#lane-scroller")["bottom"]
    page.drag(start, (start[0], bottom - 30), (start[0], bottom + 8), (start[0], bottom - 4))
    page.saved()
    assert talk.turns(0, 2) == [(0, 2.4, page.texts("#inspector .who")[0])]
    assert talk.turns(0, 2)[0][2] in names[-2:]
    page.click(".word", "w14")
    until(lambda: page.middle("#lane-names .row", "P13")[1] < bottom)


def test_the_queue_is_answered_and_edited_by_key(page, open_talk):
    lines = [Line(name, (name,), pause=4) for name in ("Ada", "Bo", "Cy") * 2]
    evidence = made_up.evidence(lines)
    evidence.activity.speech[100:150], evidence.activity.level[100:150] = 0.4, 0.11
    talk = open_talk(lines, evidence=evidence)
    page.press("t")
    page.click("#doubts button", "There may be speech here")
    page.press("y")
    page.gone("#doubts", "There may be speech here")
    assert talk.load().history.done[-1].summary == "Gave the turn at 0:04 to nobody"

    page.click("#doubts button", "Who is this?")
    heard = selected(page)
    page.press("e")
    assert page.find(".editor").text in heard
    page.press("esc", "esc", "q")
    page.click(".answers button", "Skip")
    page.click(".answers button", "Name…")
    assert page.focused() == f"Name of {CY}"
    page.click(".answers button", "All of it is")
    page.saved()
    assert [person.name for person in talk.load().people] == ["Ada", "Bo"]


def test_split_and_merge_keep_names_colours_digits_and_the_focus(page, talk):
    def seats():
        code = """return [...document.querySelectorAll(".card")].map((card) => [card.ariaLabel,
          card.querySelector(".key").textContent, card.style.getPropertyValue("--person")])"""
        return {name: tuple(rest) for name, *rest in page.script(code)}

    first = seats()
    page.press("down", "up", "3")  # Cy now speaks first, and most.
    page.saved()
    assert page.reload() and seats() == first
    result = talk.load().result
    assert {p.name: c for p, c in zip(result.people, palette(result), strict=False)} == {
        name: colour for name, (_, colour) in first.items()
    }

    page.double_click('.card[aria-label="Bo"] button', "Split in two")
    page.click("dialog label", "w4")
    page.click("dialog button", "Split")
    page.saved()
    assert (talk.speaker_of("w4"), page.focused()) == ("Speaker 2", "Speaker 2")

    page.click('.card[aria-label="Ada"] button', "Merge")
    page.click("[role=option]", CY)
    page.saved()
    assert (talk.speaker_of("w2"), page.focused()) == ("Ada", "Ada")

    page.click('.card[aria-label="Bo"] button', "Merge")
    page.click("[role=option]", "Nobody")
    page.saved()
    assert seats() == {"Ada": first["Ada"], "Speaker 2": ("4", seats()["Speaker 2"][1])}
    page.press("ctrl z", "ctrl z")
    page.saved()
    assert seats().items() >= first.items()


def test_a_double_click_is_one_correction_and_changes_outlive_a_reload(page, talk):
    page.press("down")
    page.double_click("#inspector button", "Give it to Ada")
    page.saved()
    page.reload().click("#tab-changes")
    assert page.texts(".history li") == ["Gave the turn at 0:03 to Ada"]
    page.find("#changes .lead", "Gave the turn")
    page.script("document.querySelector('#changes').focus()")
    page.press(*["tab"] * (1 + len(page.all("#changes button"))))
    assert page.focused() == "Previous turn"


def test_words_are_retyped_found_and_replaced(page, talk):
    page.double_click(".word", "w0")
    page.type("<b>one</b>\n")
    page.saved()
    assert talk.load().captions[0].text == "Turn <b>one</b> starts"
    page.find(".word", "<b>one</b>")

    page.press("ctrl f")
    page.type("ENDS")
    page.find("#matches", "12 found")
    page.click("#match-case")
    page.find("#matches", "0 found")
    page.click("#match-case")
    page.find("#matches", "12 found")
    page.click("#next-match")
    page.click("#next-match")
    page.click("#previous-match")
    page.find("#matches", "1 of 12")
    page.click("#replacement")
    page.type("stops")
    page.click("#replace")
    page.find("#matches", "1 of 11")
    page.click("#replace-all")
    page.find("#matches", "0 found")
    page.saved()
    assert [c.text for c in talk.load().captions[1::2]] == [f"and x{n} stops." for n in range(12)]


def test_a_found_name_waits_with_its_evidence_and_one_key_accepts_it(page, open_talk):
    said = [Passage(4.6, 6.6, "Joining us is Cyrus Field."), Passage(7.3, 9.3, "Thank you.")]
    talk = open_talk(passages=said, captioned=False)
    page.click(".offer .evidence", "Joining us is Cyrus Field.")
    page.find("#clock b", "0:04.6")  # A missing video stands still.
    page.press("g")
    page.saved()
    assert talk.turns(7, 8) == [(7.2, 10.2, "Cyrus Field")]
    page.press("ctrl z")
    page.click(".offer button", "Accept Cyrus Field")
    page.find(".card summary", "found in the video")


def test_doubtful_words_are_marked_and_confirmed(page, open_talk):
    talk = open_talk(passages=[Passage(3.1, 3.5, "Unheard")], captioned=False)
    assert page.texts(".word.doubtful") == ["Unheard"]
    page.click("#doubtful")
    page.click("#inspector button", "This is right")
    page.gone("#doubtful")
    page.saved()
    assert not any(word.doubtful for word in talk.load().words)
    page.click("#inspector button", "Fix the words")
    page.find(".editor", "Unheard")
    page.press("esc")
    page.click("#overview")
    page.find("#clock b", "0:21")


def test_a_face_is_given_by_key(page, talk):
    page.press("down")
    page.find(".box", "Bo")
    page.press("f")
    page.find(".box:focus")
    page.press("enter")
    page.type("Poster\n")
    page.find(".box", "Poster")
    assert "Poster" in [person.name for person in talk.load().people]


def test_a_name_in_the_top_right_corner_is_on_screen(page, open_talk):
    evidence = made_up.evidence([Line("Ada", ("Ada",))] * 2)
    seen = evidence.observations
    corner = np.tile(np.float32([0.96, 0, 1, 0.1]), (len(seen.box), 1))
    open_talk(evidence=replace(evidence, observations=replace(seen, box=corner)), captioned=False)
    page.click(".card .portraits button")
    name, screen = page.box(".box span", "Ada"), page.box("#screen")
    assert screen["top"] <= name["top"] and name["right"] <= screen["right"]


def test_talk_times_are_rounded_as_in_the_report(page, talk, tmp_path):
    analysis = talk.load()
    analysis.move(1.0, 0, 1.5)
    analysis.move(4.0, 3.6, 6.3)
    page.reload()
    report = analysis.export(tmp_path / "a.html").read_text("utf-8")
    shown = page.texts(".card .actions button:first-child")
    assert shown == ["0:10", "0:12", "0:12"]
    assert all(f">{time}<" in report for time in shown)


def test_several_turns_are_selected_and_a_toast_offers_the_rest_of_them(page, talk):
    page.drag(talk.at(8.5, CY))
    page.pointer().key_down(Keys.SHIFT).perform()
    page.drag(talk.at(19.5, CY))
    page.find("#inspector", "2 turns")
    page.press("d")
    assert len(page.all("dialog :checked")) == 2
    page.click("dialog button", "Cancel")
    page.drag(talk.at(8.5, CY))
    page.drag(talk.at(1.5, "Ada"))
    page.press("down", "shift down")
    page.find("#inspector", "Several people")
    page.press("delete")
    page.saved()
    assert not talk.turns(3, 10)
    page.drag(talk.at(30, CY))
    page.press("y")
    page.saved()
    page.drag(talk.at(19.5, CY))
    page.press("1")
    page.click("#toast button", f"Merge all of {CY}")
    page.saved()
    assert [person.name for person in talk.load().people] == ["Ada", "Bo"]


def test_captions_are_previewed_and_exported_in_a_preset(page, talk):
    page.click(".card button", "Hear a sample")
    page.find("#inspector .who", "Ada")
    page.press("x")
    page.click("[role=option]", ".srt")
    page.select("dialog select", "BBC")
    page.select("dialog select", "At the bottom")
    page.find(".preview .verdict", "captions")
    page.click("dialog button", "Download")
    own = talk.load().export(talk.path.with_name("a.srt"), preset="bbc", placement="bottom")
    assert page.downloaded("made-up.srt").read_bytes() == own.read_bytes()


def test_with_no_words_the_turns_are_listed_and_words_can_be_added(page, open_talk, tmp_path):
    talk = open_talk(captioned=False)
    page.click(".paragraph", "0:03")
    page.press("1")
    page.saved()
    assert talk.turns(3, 4) == [(3.6, 6.6, "Ada")]
    page.click("#transcribe")
    page.find("dialog", "Language")
    page.press("esc")
    (tmp_path / "notes.exe").write_text("No subtitles.")
    page.click("#add-subtitles")
    page.choose_files(tmp_path / "notes.exe")
    page.find("#toast.problem", "notes.exe is not a subtitle file")


def test_a_word_at_a_turns_edge_is_shown_as_selected_and_moves_with_it(page, open_talk):
    said = [Passage(3.3, 3.7, "Well,"), Passage(3.7, 6.5, "this is mine.")]
    talk = open_talk(passages=said, captioned=False)
    page.press("down")
    assert selected(page) == "Well, this is mine."
    page.press("1")
    page.saved()
    assert talk.speaker_of("Well,") == "Ada"
