import made_up
import numpy as np
from made_up import Line

from castline.decide.decide import decide
from castline.evidence import Cast, Hints
from castline.papers.hu2015.hints import weighed
from castline.settings import Settings

LINES = [Line(name, (name,)) for name in ("Ada", "Guest", "Bo") * 30]


def speakers(ratios, cast):
    """Who has the first three turns, if the model says `ratios[person]` of Ada and Bo each time."""
    evidence = made_up.evidence(LINES)
    rows = [
        ("cast model", name, 3.6 * n, 3.6 * n + 3, track, ratio)
        for n, line in enumerate(LINES)
        for track in (n, -1)
        for name, ratio in zip(("Ada", "Bo"), ratios[line.speaker], strict=True)
    ]
    hints = Hints(*map(np.array, zip(*rows, strict=True)))
    result = decide(evidence, weighed(evidence, cast, hints, Settings()), Settings())
    return [turn.person.name for turn in result.turns[:3]]


def test_a_lookalike_does_not_share_a_members_name():
    ratios = {"Ada": (3, -1), "Guest": (2, -1), "Bo": (-1, 3)}
    assert speakers(ratios, Cast()) == ["Ada", "Speaker 1", "Bo"]


def test_a_faint_likeness_does_not_add_up_to_a_name():
    ratios = {"Ada": (3, -1), "Guest": (-1, 0.2), "Bo": (-1, -1)}
    assert speakers(ratios, Cast()) == ["Ada", "Speaker 1", "Speaker 2"]


def test_a_weak_model_does_not_overrule_photos():
    ratios = {"Ada": (-0.5, 0.5), "Guest": (0.5, -1), "Bo": (0.5, -0.5)}
    assert speakers(ratios, made_up.cast(faces=["Ada", "Bo"])) == ["Ada", "Speaker 1", "Bo"]
