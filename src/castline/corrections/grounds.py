"""From what an analysis keeps, and the user's corrections, to a result with captions."""

import logging
from dataclasses import replace

from castline.corrections.apply import decide_taught, fits, newly_named
from castline.corrections.constraints import Constraints
from castline.corrections.entries import Correction, Entry, History
from castline.corrections.log import Log
from castline.corrections.overrides import with_names
from castline.corrections.wordings import with_wordings
from castline.evidence import Cast, Evidence
from castline.result import Result, Words
from castline.settings import Settings
from castline.words.captions import with_captions
from castline.words.tags import with_tags

log = logging.getLogger("castline")


class Grounds:
    """Everything but the corrections that a decision is made from."""

    def __init__(self, evidence: Evidence, cast: Cast, words: Words) -> None:
        self.evidence, self.cast, self.words = evidence, with_tags(cast, words), words

    def decide(self, settings: Settings, history: History) -> Result:
        result = decide_taught(self.evidence, self.cast, settings, history.done)
        return self.captioned(result, history)

    def captioned(self, result: Result, history: History) -> Result:
        result = with_captions(result, self.words, Constraints(history.done).renamed)
        return with_wordings(result, [w for step in history.done for w in step.wordings])

    def decide_anew(
        self, settings: Settings, kept: Log, history: History, ready: Result | None
    ) -> tuple[Result, History]:
        """The result of a new analysis, under the corrections that were made to earlier ones."""
        for other in () if history.entries else kept.others():
            log.warning(
                "%s was made for a different file, so it is not applied. If the two play alike, "
                "rename it to %s.",
                other.path,
                kept.path.name,
            )
        if ready is not None:
            if history.done:
                log.warning(
                    "The method %s ignores your corrections. They are kept.", settings.method
                )
            return self.captioned(ready, History()), history
        for correction in newly_named(self.evidence, self.cast, settings, history.done):
            kept.append(correction)
            history = history.after(correction)
        return self.decide(settings, history), history


def quickly(result: Result, entry: Entry, step: Correction) -> Result | None:
    """The result after an entry about `step`, where that takes no grounds."""
    if step.teaches or (step.wordings and entry == "undo"):
        return None
    if entry == "undo":
        step = replace(step, anchors=(), renames=tuple((new, old) for old, new in step.renames))
    if not isinstance(entry, Correction) and not fits(result, step):
        return None
    return with_wordings(with_names(result, dict(step.renames)), step.wordings)
