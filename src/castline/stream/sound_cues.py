"""What the sound says at a live step: whose voice it is, and whether the speaker has changed."""

from dataclasses import replace

import numpy as np

from castline.columns import Array, unit
from castline.evidence import SILENCE, TICKS_PER_SECOND
from castline.scoring.profiles import Profiles
from castline.spatial.bearings import bearing_cue
from castline.stream.audio import HALF_STEP_TICKS, MAX_TICKS, Stretch
from castline.stream.memory import Memory
from castline.stream.numbering import VOICE, Known
from castline.stream.posterior import IMPOSSIBLE, Features, bounded, of_each
from castline.stream.roster import Roster

# The level of speech is taken over the first; having spoken counts for about the second.
LEVEL_TICKS, RECENT_TICKS = 4 * TICKS_PER_SECOND, 8 * TICKS_PER_SECOND
# The share of the pooled voice embedding that is kept from one half step to the next.
VOICE_FADE = 0.85
# Sound that is 30 dB below that level is as quiet as a pause gets.
MAX_QUIET = 1.5


class SoundCues:
    def __init__(self, memory: Memory, roster: Roster, without: tuple[str, ...]) -> None:
        self._memory, self._roster, self._without = memory, roster, without
        self._last = Stretch(0, -TICKS_PER_SECOND, np.zeros(1), 0.0, np.nan)
        self._voice, self._seconds = np.zeros(1), 0.0

    def read(self, stretch: Stretch, people: list[Known]) -> dict[str, Features]:
        """The parts of `Cues` that do not come from the picture."""
        last, length = self._last, stretch.end - stretch.start
        after_pause = not stretch.is_half_step and stretch.start > last.end
        # A stretch starts again from nothing at a pause or a change of speaker.
        is_shorter = not stretch.is_half_step and length < min(MAX_TICKS, last.end - last.start + 1)
        self._last = last if stretch.is_half_step else stretch
        activity = self._memory.activity[-LEVEL_TICKS:]
        # The segmentation bridges short pauses, which the sound's level still shows.
        levels = np.log10(activity.level + SILENCE) if stretch.weight else np.zeros(1)
        quiet = (np.quantile(levels, 0.8) - levels[-MAX_TICKS:]).clip(0, MAX_QUIET)
        by_flow = "flow" not in self._without
        same = 0.5 if np.isnan(stretch.same) else stretch.same
        unheard, last_tick = of_each(people, "is_unheard"), of_each(people, "last_tick")
        waiting = of_each(people, "named") * unheard
        return {
            "heard": self._heard(stretch, after_pause or is_shorter, quiet[-length:].min(), people),
            "goes_on": {
                "goes_on": np.array(1.0),
                "half_step": float(stretch.is_half_step),
                "same_speaker": by_flow * after_pause * (same - 1),
                "speaker_change": by_flow * activity.change[-MAX_TICKS:].max(initial=0),
                "quiet_before": np.sort(quiet[:-HALF_STEP_TICKS])[-3:].sum() / 3,
            },
            "takes_turn": {
                "spoke_lately": (last_tick > 0) * np.exp((last_tick - stretch.end) / RECENT_TICKS),
            },
            "out_of_view": {
                "unseen_unheard": unheard,
                "unseen_new": np.r_[np.zeros(len(people)), bool(self._memory.in_view)],
                # Members who have yet to be heard share one chance, however many they are. With
                # no sound, nobody speaks unseen.
                "fixed": IMPOSSIBLE / 2 * (not stretch.weight)
                - waiting * np.log(max(waiting.sum(), 1)),
            },
        }

    def _heard(
        self, stretch: Stretch, is_first: bool, quiet: float, people: list[Known]
    ) -> Features:
        fade, share = (
            (0, 1) if is_first else (VOICE_FADE, HALF_STEP_TICKS / (stretch.end - stretch.start))
        )
        self._voice = fade * self._voice + share * stretch.weight * stretch.embedding
        self._seconds = fade * self._seconds + share * stretch.weight
        pool = replace(stretch, embedding=unit(self._voice), weight=self._seconds)
        voices = Profiles.join([stretch.profile, pool.profile])
        latest, pooled = bounded(self._roster.scores(voices, [known.profiles for known in people]))
        return {
            "voice_score": latest,
            "first_voice_score": latest * is_first,
            "quiet_voice_score": latest * quiet,
            "pooled_voice_score": pooled,
            "fixed": np.r_[self._direction_odds(stretch, people), 0],
        }

    def _direction_odds(self, stretch: Stretch, people: list[Known]) -> Array:
        segments, directions = self._memory.segments, self._memory.directions
        if not len(directions) or not people or "direction" in self._without:
            return np.zeros(len(people))
        holders = [self._roster.holders.get((VOICE, start)) for start in segments.start.tolist()]
        chances = np.array([[known is h for known in people] for h in [*holders, None]], float)
        starts, ends = np.r_[segments.start, stretch.start], np.r_[segments.end, stretch.end]
        cue = bearing_cue(directions, starts / TICKS_PER_SECOND, ends / TICKS_PER_SECOND, chances)
        return np.asarray(cue[-1])
