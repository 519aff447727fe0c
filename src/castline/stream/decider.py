"""One step of the live decision: remember what was perceived, and say who speaks now."""

from dataclasses import replace

import numpy as np

from castline.columns import Array
from castline.errors import InputError
from castline.evidence import TICKS_PER_SECOND, Cast, Overlays
from castline.models.catalog import LIGHT_FACE, RESEMBLYZER
from castline.models.choose import Choices
from castline.result import Person, Result, person_called
from castline.scoring.scorer import Scorer
from castline.settings import Settings
from castline.spatial.gaze import wrap
from castline.stream.announce import camera_bearing
from castline.stream.audio import Sound, Stretch
from castline.stream.choice import Choice, Chooser
from castline.stream.event import Box, Event, FaceInView
from castline.stream.face_cues import FaceCues
from castline.stream.labels import labelled_tracks
from castline.stream.memory import Memory, RecentEvidence
from castline.stream.numbering import FACE, Known
from castline.stream.posterior import Cues, forward, likelihoods, shipped_weights, whose_faces
from castline.stream.roster import Roster
from castline.stream.sound_cues import SoundCues
from castline.stream.video import VideoUpdate

# The roster is renewed for each new segment or face, but no sooner and no later than this.
SOONEST_TICKS, LATEST_TICKS = 12, 75
# A pause this long is silence: the longest whose start an event can still reach back to.
SILENCE_TICKS = 8
# A box is the mean over this many ticks, which takes out the face finder's jitter.
BOX_TICKS = 5


class Decider:
    def __init__(self, choices: Choices, cast: Cast, settings: Settings, fov: float) -> None:
        self.memory, self._fov, self._cast = Memory(choices), fov, cast
        scorer = Scorer.for_weights({role: choice.sha256 for role, choice in choices.items()})
        self.roster = Roster(self.memory, cast, scorer, settings)
        self._face_cues = FaceCues(self.memory, self.roster, settings.without)
        self._sound_cues = SoundCues(self.memory, self.roster, settings.without)
        is_light = any(choice.model in (LIGHT_FACE, RESEMBLYZER) for choice in choices.values())
        self._chooser = Chooser(self.roster, is_light)
        self._chances: dict[Known | None, float] = {}
        self._renewed = self.spoken_to = 0
        self._has_news = self._is_speech = False

    def step(self, now: int, sight: VideoUpdate, sound: Sound | None, mute: bool) -> Event | None:
        """How things stand at the tick `now`; None where there is nothing to add."""
        self._remember(now, sight, sound)
        stretch = self._face_cues.seen_stretch(now) if mute else sound and sound.stretch
        time = now / TICKS_PER_SECOND
        if stretch:
            self.spoken_to = self.spoken_to if stretch.is_half_step else stretch.end
            choice = self._choose(stretch)
            self._is_speech |= choice is not None
            return self._event(time, choice) if choice else None
        if (mute or sound) and (sound.end if sound else now) - self.spoken_to >= SILENCE_TICKS:
            speech = sound.activity.speech[-SILENCE_TICKS:].mean() if sound else 0.5
            self._is_speech = False
            return Event(time, self.spoken_to / TICKS_PER_SECOND, None, 1 - float(speech))
        return None

    def faces(self) -> list[FaceInView]:
        people, faces = self.roster.people(), []
        speaker = self._chooser.last if self._is_speech else None
        whose = whose_faces(self._face_cues.identity(people), shipped_weights())
        for track, chances in zip(self.memory.in_view, whose, strict=True):
            known = [*people, Known()][chances.argmax()]
            is_sure = chances.max() >= self._chooser.bars(known)[0]
            person, box = known.person if is_sure else None, self._box(track)
            speaking = speaker is not None and speaker.track == track
            person = speaker.person if speaker and speaking else person
            faces.append(FaceInView(track, person, box, camera_bearing(box, self._fov), speaking))
        return sorted(faces, key=lambda face: face.box)

    def name(self, who: Person | FaceInView | str, name: str) -> None:
        if not (name := " ".join(name.split())) or not person_called(name).named:
            raise InputError(f"{name!r} is not a name. Give the person's own.")
        if isinstance(who, FaceInView):
            track, holder = who.track, self.roster.holders.get((FACE, who.track))
            if holder is None:
                raise InputError("That face was last seen too long ago. Take one from `faces`.")
            # A face with another's name is parted from them; a stranger's brings its voice along.
            known = None if holder.named else holder
        else:
            label = who if isinstance(who, str) else who.name
            track, known = None, self.roster.find(label)
            if known is None:
                raise InputError(f"Nobody in this run is called {label}. Give an event's person.")
        self._name(known, track, name)

    def _name(self, known: Known | None, track: int | None, name: str) -> None:
        member, last = self.roster.name(known, track, name), self._chooser.last
        if known:
            self._chances[member] = self._chances.pop(known, 0) + self._chances.get(member, 0)
        if last and (last.known is known or (track is not None and last.track == track)):
            self._chooser.last = replace(last, known=member, person=Person(name))

    def cues(self, stretch: Stretch, people: list[Known]) -> Cues:
        """This step's evidence, from which `recipes/live.py` also learns."""
        identity, speaks = self._face_cues.identity(people), self._face_cues.speaks(stretch)
        return Cues(identity=identity, speaks=speaks, **self._sound_cues.read(stretch, people))

    def _remember(self, now: int, sight: VideoUpdate, sound: Sound | None) -> None:
        memory = self.memory
        self._has_news |= any(update.number not in memory.tracks for update in sight.updates)
        memory.forget(now)
        memory.see(sight)
        if sound:
            memory.hear(sound)
            self._has_news |= bool(sound.segments)
        is_due = now - self._renewed >= (SOONEST_TICKS if self._has_news else LATEST_TICKS)
        is_half_step = sound and sound.stretch and sound.stretch.is_half_step
        if is_due and not is_half_step and (memory.tracks or len(memory.segments)):
            recent = memory.recall()
            result = self.roster.refresh(recent)
            if sight.overlays.text:
                self._name_from_screen(sight.overlays, result, recent)
            self._face_cues.refresh(recent)
            self._renewed, self._has_news = now, False

    def _name_from_screen(self, overlays: Overlays, result: Result, recent: RecentEvidence) -> None:
        for track, name in labelled_tracks(overlays, result, recent.first, self._cast.names):
            number = recent.numbers[track]
            holder = self.roster.holders[FACE, number]
            # Among several faces an early guess at the voice may be wrong, so it is left free.
            is_alone = self.memory.in_view == [number] and not holder.named
            self._name(holder if is_alone else None, number, name)

    def _choose(self, stretch: Stretch) -> Choice | None:
        people = self.roster.people()
        step = likelihoods(self.cues(stretch, people), shipped_weights())
        before = np.array([self._chances.get(known, 0.0) for known in [*people, None]])
        chances: Array = forward(before, step.speaker, step.takes_turn, step.goes_on)
        self._chances = dict(zip([*people, None], chances.tolist(), strict=True))
        faces = dict(zip(self.memory.in_view, step.speaking_face, strict=True))
        return self._chooser.choose(stretch, people, chances, faces)

    def _box(self, track: int) -> Box:
        boxes = self.memory.tracks[track].observations.box[-BOX_TICKS:]
        x1, y1, x2, y2 = (round(side, 3) for side in boxes.mean(axis=0).tolist())
        return x1, y1, x2, y2

    def _event(self, time: float, choice: Choice) -> Event:
        event = Event(time, choice.start / TICKS_PER_SECOND, choice.person, choice.confidence)
        if choice.track is not None:
            box = self._box(choice.track)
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
