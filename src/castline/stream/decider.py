"""One step of the live decision: remember what was perceived, and say who speaks now."""

from dataclasses import replace

import numpy as np

from castline.evidence import TICKS_PER_SECOND, Cast
from castline.models.choose import Choices
from castline.scoring.scorer import Scorer
from castline.settings import Settings
from castline.spatial.gaze import wrap
from castline.stream.announce import camera_bearing
from castline.stream.audio import MAX_TICKS, STEP_TICKS, Sound, Stretch
from castline.stream.choice import Choice, Chooser
from castline.stream.event import Box, Event
from castline.stream.guess import Guesser
from castline.stream.memory import Memory
from castline.stream.roster import Roster
from castline.stream.video import VideoUpdate

# The roster is renewed for each new segment or face, but no sooner and no later than this.
SOONEST_TICKS, LATEST_TICKS = 12, 75
# A pause this long is silence: the longest whose start an event can still reach back to.
SILENCE_TICKS = 8


class Decider:
    def __init__(self, choices: Choices, cast: Cast, settings: Settings, fov: float) -> None:
        self.memory, self._fov = Memory(choices), fov
        scorer = Scorer.for_weights({role: choice.sha256 for role, choice in choices.items()})
        self._roster = Roster(cast, scorer, settings)
        self._guesser = Guesser(self.memory, self._roster, settings)
        self._chooser = Chooser(self.memory, self._roster)
        self._renewed = self.spoken_to = 0
        self._has_news = False

    def step(self, now: int, sight: VideoUpdate, sound: Sound | None, mute: bool) -> Event | None:
        """How things stand at the tick `now`; None where there is nothing to add."""
        self._remember(now, sight, sound)
        stretch = self._guesser.seen_stretch(now) if mute else sound and sound.stretch
        time = now / TICKS_PER_SECOND
        if stretch:
            self.spoken_to = stretch.end
            choice = self._chooser.choose(self._guesser.guess(stretch))
            return self._event(time, choice, stretch) if choice else None
        if (mute or sound) and (sound.end if sound else now) - self.spoken_to >= SILENCE_TICKS:
            speech = sound.activity.speech[-SILENCE_TICKS:].mean() if sound else 0.5
            return Event(time, self.spoken_to / TICKS_PER_SECOND, None, 1 - float(speech))
        return None

    def _remember(self, now: int, sight: VideoUpdate, sound: Sound | None) -> None:
        memory = self.memory
        self._has_news |= any(update.number not in memory.tracks for update in sight.updates)
        memory.forget(now)
        memory.see(sight)
        if sound:
            memory.hear(sound)
            self._has_news |= bool(sound.segments)
        is_due = now - self._renewed >= (SOONEST_TICKS if self._has_news else LATEST_TICKS)
        if is_due and (memory.tracks or len(memory.segments)):
            recalled = memory.recall()
            self._roster.refresh(recalled)
            self._guesser.refresh(recalled)
            self._chooser.settle(now)
            self._renewed, self._has_news = now, False

    def _event(self, time: float, choice: Choice, stretch: Stretch) -> Event:
        # A change that the segmentation missed is older than the stretch that shows it.
        start = stretch.start - STEP_TICKS * (stretch.end - stretch.start >= MAX_TICKS)
        event = Event(time, max(start, 0) / TICKS_PER_SECOND, choice.person, choice.confidence)
        if choice.track is not None:
            x1, y1, x2, y2 = self.memory.tracks[choice.track].observations.box[-1].tolist()
            box: Box = (round(x1, 3), round(y1, 3), round(x2, 3), round(y2, 3))
            event = replace(event, box=box, bearing=camera_bearing(box, self._fov))
        directions = self.memory.directions
        own = directions[(directions.time >= event.start) & (directions.confidence > 0)]
        if len(own):
            # The reading that most others agree with: a mean would be dragged off by echoes.
            agreement = np.exp(-np.abs(wrap(own.degrees[:, None] - own.degrees)) / 10)
            event = replace(
                event, bearing=float(wrap(own.degrees)[(agreement @ own.confidence).argmax()])
            )
        return event
