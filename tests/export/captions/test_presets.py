"""The presets' rules hold, and the check finds what is left."""

import json
import random
from dataclasses import replace
from itertools import pairwise

import pytest
import staged
from staged import LEFT, RIGHT
from typer.testing import CliRunner

from castline.cli import app
from castline.errors import InputError
from castline.export.captions.check import check
from castline.export.captions.layout import lay_out
from castline.export.captions.rules import PRESETS, RULE_HELP, Rules, choose_rules
from castline.export.formats import FORMATS, caption_track, export, format_of

CAPTION_ENDINGS = [kind.ending for kind in FORMATS if kind.captions]


def shown(made, preset, **overrides):
    return lay_out(made, rules=choose_rules(preset, overrides))


@pytest.mark.parametrize("ending", [".ttml", ".scc", ".stl"])
@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("seed", range(4))
def test_length_lines_duration_and_gap_hold_and_no_word_is_lost(preset, ending, seed):
    made = staged.conversation(random.Random(seed))
    track = caption_track(made, format_of(ending), PRESETS[preset])
    rules, captions = PRESETS[preset], track.captions
    for item in captions:
        assert len(item.lines) <= 2 and max(map(len, item.lines)) <= rules.line_length
        assert rules.min_duration <= item.end - item.start <= rules.max_duration
        assert item.start * track.rate == pytest.approx(round(item.start * track.rate))
    for a, b in pairwise(captions):
        gap = b.start - a.end
        assert round(gap * track.rate) == rules.gap_frames or gap > rules.min_pause - 0.002
    for n, person in enumerate(made.people):
        said = [
            item.lines[word.line][word.first : word.last]
            for item in captions
            for word in item.words
            if item.line_people[word.line] == n
        ]
        assert said == " ".join(c.text for c in made.captions if c.person == person).split()
    hard = {"line_length", "lines", "min_duration", "max_duration", "gap_frames", "min_pause"}
    assert not hard & {found.rule for found in check(track).breaks}


def test_netflix_changes_captions_on_the_cut_or_half_a_second_away():
    captions = [(2.2, 3.7, "Ada", "After the cut."), (7, 8.04, "Ada", "Over the cut.")]
    captions += [(11.56, 14, "Ada", "Well before it.")]
    made = staged.result(seen=[(0, 16, "Ada", LEFT)], captions=captions, cuts=[2, 4, 8, 12])
    times = [time for item in shown(made, "netflix") for time in (item.start, item.end)]
    assert times == pytest.approx([2, 4 - 0.08, 7, 8 - 0.08, 11.48, 14])


def test_a_quick_exchange_shares_a_caption_with_a_line_each():
    captions = [(1, 1.4, "Ada", "Ready?"), (1.4, 1.8, "Bo", "Yes."), (1.9, 4, "Ada", "Then go on.")]
    made = staged.result(seen=[(0, 5, "Ada", LEFT), (0, 5, "Bo", RIGHT)], captions=captions)
    assert shown(made, "netflix")[0].lines == ("-Ready?", "-Yes.")
    coloured = shown(made, "bbc")[0]
    assert (coloured.lines, coloured.line_colours) == (("Ready?", "Yes."), ("#ffffff", "#ffff00"))


def test_a_word_under_anothers_speech_follows_the_clause_that_it_interrupts():
    text = "We went down to the harbour first, and then we took the ferry to the island."
    made = staged.result(captions=[(0, 6, "Ada", text), (2, 2.6, "Bo", "Right.")], seconds=8)
    said = " ".join(item.caption.text for item in shown(made, "plain"))
    assert said == text.replace("first,", "first, Right.")


@pytest.mark.parametrize(
    ("preset", "named"),
    [
        ("netflix", ("[Bo] I am here.",)),
        ("bbc", ("BO:", "I am here.")),
        ("dcmp", ("(Bo)", "I am here.")),
        ("plain", ("Bo: I am here.",)),
    ],
)
def test_only_a_speaker_who_is_out_of_view_is_named_and_only_once(preset, named):
    captions = [(0, 2, "Ada", "Who is there?"), (3, 5, "Bo", "I am here."), (8, 10, "Bo", "Hello?")]
    made = staged.result(seen=[(0, 10, "Ada", LEFT)], captions=captions)
    assert [item.lines for item in shown(made, preset)] == [("Who is there?",), named, ("Hello?",)]


def test_under_bbc_a_known_colour_needs_no_name_and_neighbours_never_share_one():
    order = ["A", "B", "A", "B", "C", "D", "C", "D", "E", "A", "E", "A"]
    captions = [(3 * n, 3 * n + 2, name, "Some words.") for n, name in enumerate(order)]
    items = shown(staged.result(captions=captions), "bbc")
    assert all(a.colour != b.colour for a, b in pairwise(items))
    assert [len(item.lines) for item in items[:4]] == [2, 2, 1, 1]


@pytest.mark.parametrize("ending", CAPTION_ENDINGS)
@pytest.mark.parametrize("preset", PRESETS)
def test_a_number_never_goes_to_air(tmp_path, preset, ending):
    made = staged.result(captions=[(2, 4, "Speaker 3", "Hello."), (5, 7, "Speaker 4", "Hi.")])
    export(made, tmp_path / f"a{ending}", PRESETS[preset])
    track = caption_track(made, format_of(ending), PRESETS[preset])
    assert b"speaker" not in (tmp_path / f"a{ending}").read_bytes().lower()
    assert [item.lines[0].removeprefix("- ") for item in track.captions] == ["Hello.", "Hi."]


def test_a_name_too_long_for_a_line_is_shortened():
    (item,) = shown(staged.result(captions=[(0, 3, "Bartholomew " * 5, "Hi.")]), "dcmp")
    assert item.lines == ("(Bartholomew Bartholomew Barth…)", "Hi.")


def test_overrides_may_be_typed_as_text():
    typed = {"line-length": " 20", "Lines": "1", "recut": "No", "names": "Never", "dash": "- "}
    rules = choose_rules("Netflix", typed)
    wanted = {"line_length": 20, "lines": 1, "recut": False, "names": "never", "dash": "- "}
    assert rules == replace(PRESETS["netflix"], **wanted)
    made = staged.result(captions=[(0, 6, "Ada", "We went down to the harbour, and then home.")])
    assert [item.lines for item in lay_out(made, rules=rules)] == [
        ("We went down",),
        ("to the harbour,",),
        ("and then home.",),
    ]


@pytest.mark.parametrize("preset", PRESETS)
def test_every_value_of_a_preset_can_be_given_as_an_override(preset):
    values = {name: str(getattr(PRESETS[preset], name)) for name in RULE_HELP}
    assert replace(choose_rules(None, values), preset=preset) == PRESETS[preset]


@pytest.mark.parametrize(
    ("preset", "overrides", "message"),
    [
        ("hbo", {}, "Use netflix, bbc"),
        (None, {"line_lenght": 3}, "Did you mean line_length"),
        (None, {"lines": "9"}, "whole number from 1 to 3"),
        (None, {"min_duration": "1,5"}, "with a point for decimals"),
        (None, {"sync": "nan"}, "from 0 to 10"),
        (None, {"names": "some"}, "needed or changes"),
        (None, {"label": "{0.__class__}"}, "holds no name"),
        (None, {"language": 'en"><'}, "such as en"),
        ("dcmp", {"min_duration": 7}, "longer than min_duration"),
    ],
)
def test_a_bad_rule_names_its_cure(preset, overrides, message):
    with pytest.raises(InputError, match=message):
        choose_rules(preset, overrides)


def test_a_preset_needs_words_and_a_caption_format(tmp_path):
    with pytest.raises(InputError, match="no words"):
        export(staged.result([(0, 1, "Ada")]), tmp_path / "a.srt", PRESETS["bbc"])
    with pytest.raises(InputError, match="holds no captions"):
        export(staged.result(), tmp_path / "a.csv", PRESETS["bbc"])


def test_the_check_finds_each_kind_of_break():
    made = staged.result(
        captions=[(0, 2, None, "One."), (4, 6, None, "Two.")], cuts=[9], seconds=20
    )
    track = caption_track(made, format_of(".ttml"), PRESETS["netflix"])
    first, second = track.captions
    assert not check(track).breaks
    spoilt = {
        "line_length": {"lines": ("x" * 43,), "end": 3},
        "lines": {"lines": ("a", "b", "c")},
        "characters_per_second": {"lines": ("x" * 41,)},
        "min_duration": {"end": 0.8},
        "gap_frames": {"end": 3.96},
        "min_pause": {"end": 3.6},
        "overlap": {"end": 4.2},
        "sync": {"start": 0.6},
        "margin_x": {"box": first.box._replace(x1=0.02)},
        "margin_y": {"box": first.box._replace(y2=0.99)},
    }
    for rule, change in spoilt.items():
        (found,) = check(replace(track, captions=[replace(first, **change), second])).breaks
        assert found.rule == rule
    for rule, end in {"max_duration": 11.2, "shot_margin": 9.2}.items():
        (found,) = check(replace(track, captions=[first, replace(second, end=end)])).breaks
        assert (found.rule, found.start, found.text) == (rule, 4, "Two.")


def test_the_command_lists_the_time_and_the_rule(tmp_path):
    fast = "Far too many words for anyone to read in a second."
    captions = [(61, 62, "Speaker 1", fast), (62, 65, "Ada", "Quite.")]
    folder = str(staged.save(staged.result(captions=captions), tmp_path / "a.castline").path)
    run = CliRunner().invoke(app, ["check", folder, "--preset", "netflix"])
    assert [line.split()[:2] for line in run.stdout.splitlines()[1:3]] == [
        ["00:01:01.000", "characters_per_second"],
        ["00:01:01.000", "names"],
    ]
    options = ["--preset", "netflix", "--rule", "characters_per_second=0", "--json", "--strict"]
    run = CliRunner().invoke(app, ["check", folder, "a.srt", *options])
    assert [found["rule"] for found in json.loads(run.stdout)["breaks"]] == ["names"]
    assert run.exit_code == 1


def test_default_captions_at_the_bottom_keep_their_times_at_a_cut():
    made = staged.result(captions=[(1.1, 3.1, "Ada", "Hello.")], cuts=[1, 3])
    (item,) = caption_track(made, format_of(".srt"), Rules()).captions
    assert (item.start, item.end) == (1.1, 3.1)


def test_default_captions_are_long_enough_to_read():
    captions = [(1, 1.427, "Ada", "No."), (1.427, 4, "Bo", "Yes, it is."), (9, 9.2, "Bo", "Oh.")]
    items = lay_out(staged.result(captions=captions, seconds=12))
    assert all(item.end - item.start >= Rules.min_duration for item in items)
    assert all(a.end <= b.start for a, b in pairwise(items))
