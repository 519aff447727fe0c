"""Captions made ready for one format: its limits laid over the rules, then the layout."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

from castline.errors import InputError
from castline.export.captions.carrier import UNKNOWN, Carrier
from castline.export.captions.layout import Shown, lay_out
from castline.export.captions.rules import Rules
from castline.export.captions.timing import time_base
from castline.result import Caption, Result

log = logging.getLogger("castline")

WORDLESS = "\u2026"
# A format that lacks more than this share of the characters cannot carry the language.
MAX_UNKNOWN_SHARE = 0.05

Limits = Callable[[Result, Rules], tuple[Rules, Carrier]]
"""Gives the rules as a format can keep them, and what it can carry."""


@dataclass(frozen=True, eq=False)
class Track:
    """All of a result's captions, and the rules that they were made under."""

    result: Result
    rules: Rules
    captions: list[Shown]

    @property
    def rate(self) -> float:
        """The frames a second that its times fall on."""
        return time_base(self.rules, self.result.source.frame_rate)

    def voice(self, person: int) -> str:
        """A speaker's name for a format's own field; empty if the rules keep it off the air."""
        if person < 0:
            return ""
        someone = self.result.people[person]
        return someone.name if someone.named or self.rules.unnamed == "number" else ""


def make_track(result: Result, rules: Rules, limits: Limits) -> Track:
    if result.turns and not result.captions:
        result, rules = _names_only(result, rules)
    rules, carrier = limits(result, rules)
    rules = replace(rules, dash=carrier.spell(rules.dash))
    if not rules.preset and rules.placement == "bottom" and rules.shot_margin == Rules.shot_margin:
        rules = replace(rules, shot_margin=0.0)  # A cut does not move these, so their times stay.
    if carrier.has:
        text = "".join(carrier.spell(" ".join(c.text.split())) for c in result.captions)
        if text.count(UNKNOWN) > max(MAX_UNKNOWN_SHARE * len(text), 1):
            raise InputError(
                "This format's alphabet lacks the words' script. Export .ttml or .vtt."
            )
    return Track(result, rules, lay_out(result, None, rules, carrier))


def on_air(rules: Rules, line_length: int, frame_rate: float) -> Rules:
    """The rules as a broadcast format can keep them: one caption at a time, in four colours."""
    is_default = not rules.preset
    return replace(
        rules,
        line_length=min(rules.line_length, line_length),
        frame_rate=frame_rate,
        overlap=False,
        dialogue=rules.dialogue or is_default,
        colours="broadcast" if rules.colours == "people" else rules.colours,
        unnamed="dash" if is_default and rules.unnamed == "number" else rules.unnamed,
    )


def _names_only(result: Result, rules: Rules) -> tuple[Result, Rules]:
    """With no words, each turn is a caption that only names its speaker."""
    cure = "Analyse with --subtitles or --transcribe."
    if rules.preset:
        raise InputError(f"There are no words to caption. {cure}")
    log.warning("There are no words, so captions hold only names. %s", cure)
    captions = (Caption(turn.start, turn.end, WORDLESS, turn.person) for turn in result.turns)
    return replace(result, captions=tuple(captions), words=()), replace(rules, names="always")
