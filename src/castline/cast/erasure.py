"""Keeping forgotten people out of evidence, words and casts, however these are made again."""

import hashlib
import logging
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from castline.columns import Array, spread
from castline.corrections.entries import Correction, Forgotten, Span, Spot
from castline.corrections.log import Log
from castline.evidence import TICKS_PER_SECOND, Cast, Evidence, Observations, ScreenText, Segments
from castline.result import FoundName, Passage, Words
from castline.scoring.profiles import Profiles
from castline.scoring.scorer import Scorer

log = logging.getLogger("castline")

BLOT = "\u2588"
# A segment holds a person's voice if this share of it lies in their speech.
VOICE_SHARE = 0.25
# Other models find other tracks. One that matches the erased tracks this well goes with them.
SAME_FACE = 4.0

# Scripts from Thai to Chinese set no spaces, so a name may start and end at any letter.
_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af"
_WORD_START = re.compile(rf"(?<![^\W{_UNSPACED}])\w|[{_UNSPACED}]")
_SPACED_PAIR = re.compile(rf"[^\W{_UNSPACED}]{{2}}")
_BLOTS = f"{BLOT}[{BLOT} ]*"
_BLOTTED_LABEL = re.compile(
    rf"^[ \t>-]*(?P<label>[\[(]{_BLOTS}[\])]:? *|{_BLOTS}(\([^)\n]*\))? ?[:\uff1a] *)", re.MULTILINE
)


def name_digests(names: Iterable[str], salt: str) -> tuple[tuple[int, str], ...]:
    return tuple(sorted({(len(name), _digest(name, salt)) for name in names}))


def _digest(name: str, salt: str) -> str:
    return hashlib.sha256((salt + name.lower()).encode(errors="replace")).hexdigest()[:16]


class Erasure:
    """What the logs of an analysis say of the people who were forgotten in it."""

    def __init__(self, own: Log) -> None:
        self._own, self._seen, self._all = list[Forgotten](), list[Forgotten](), list[Forgotten]()
        for one in (own, *own.others()):
            records = [e.forgotten for e in one.entries() if isinstance(e, Correction)]
            self._all += filter(None, records)
            # Another sound track of the same file has other voices, but the same faces.
            self._seen += filter(None, records * (one.recording[:12] == own.recording[:12]))
            self._own += filter(None, records * (one is own))

    def knows(self, name: str) -> bool:
        return any(_digest(name, one.salt) in one.full_names for one in self._all)

    def of_evidence(self, evidence: Evidence) -> Evidence:
        segments, tracks = evidence.segments, evidence.tracks
        heard = segments_during(segments, [span for one in self._own for span in one.speech])
        seen, faces = np.zeros(len(tracks), bool), Profiles.of("face", tracks)
        for forgotten in self._seen:
            own = np.isin(
                np.arange(len(tracks)), _tracks_at(evidence.observations, forgotten.faces)
            )
            person = faces.pooled(own[:, None].astype(np.float32))
            scores = Scorer.for_weights(evidence.weights).all_pairs(faces, person).face[:, 0]
            seen |= own | (scores > SAME_FACE)
        segments = replace(
            segments,
            embedding=segments.embedding * ~heard[:, None],
            weight=segments.weight * ~heard,
        )
        tracks = replace(
            tracks,
            embedding=tracks.embedding * ~seen[:, None],
            weight=tracks.weight * ~seen,
            look=tracks.look * ~seen[:, None],
        )
        overlays = replace(
            evidence.overlays, text=tuple(map(self._of_line, evidence.overlays.text))
        )
        return replace(evidence, segments=segments, tracks=tracks, overlays=overlays)

    def of_names(self, names: Iterable[FoundName]) -> tuple[FoundName, ...]:
        """Without the forgotten names, which are also blotted out of the others' evidence."""
        return tuple(
            replace(
                found,
                role=self.of_text(found.role),
                evidence=tuple(replace(e, text=self.of_text(e.text)) for e in found.evidence),
            )
            for found in names
            if not self.knows(found.name) and (found.applied or not self._shows(found.name))
        )

    def of_cast(self, cast: Cast) -> Cast:
        for name in (names := sorted(filter(self.knows, cast.names))):
            log.warning(
                "%s was forgotten in this analysis, so their samples are not used. To name them "
                "again, rename their number, or analyse into a new folder with -o.",
                name,
            )
        return without_members(cast, names)

    def of_words(self, words: Words) -> Words:
        if not self._all:
            return words
        return replace(words, passages=tuple(map(self._of_passage, words.passages)))

    def of_text(self, text: str) -> str:
        return blotted(text, self._all)

    def _shows(self, text: str) -> bool:
        """Labels come in any letter case, and Japanese ones with or without a space."""
        return any(self.of_text(form) != form for form in (text.title(), text.replace(" ", "")))

    def _of_line(self, line: ScreenText) -> ScreenText:
        """The whole line goes, as what is left of a name could be taken for another."""
        return replace(line, text="") if self._all and self._shows(line.text) else line

    def _of_passage(self, passage: Passage) -> Passage:
        def unlabelled(line: re.Match[str]) -> str:
            return line[0].removesuffix(line["label"]).ljust(len(line[0]))

        text = _BLOTTED_LABEL.sub(unlabelled, self.of_text(passage.text))
        is_theirs = self.knows(passage.tag) or not re.search(r"\w", self.of_text(passage.tag))
        return replace(passage, text=text, tag="" if is_theirs else passage.tag)


def blotted(text: str, people: Sequence[Forgotten]) -> str:
    """The text with their names blotted out. Its length stays, as the words' times depend on it."""
    for start in [found.start() for found in _WORD_START.finditer(text)] if people else ():
        for forgotten in people:
            for length, digest in forgotten.name_parts:
                word, end = text[start : start + length], start + length
                # A lone word in lower case is no name: "House" is, and "the house" is not.
                could_be = " " in word or not word[0].islower()
                is_whole = not _SPACED_PAIR.fullmatch(text[end - 1 : end + 1])
                if could_be and is_whole and _digest(word, forgotten.salt) == digest:
                    text = text[:start] + re.sub(r"\S", BLOT, word) + text[end:]
    return text


def without_members(cast: Cast, names: Collection[str]) -> Cast:
    return Cast(*(table[~np.isin(table.name, list(names))] for table in vars(cast).values()))


def segments_during(segments: Segments, spans: Sequence[Span]) -> Array:
    """True for each segment that holds a fair part of these spans."""
    speaks = np.zeros(segments.end.max(initial=0) + 1, bool)
    for start, end in spans:
        speaks[round(start * TICKS_PER_SECOND) : round(end * TICKS_PER_SECOND)] = True
    before = np.r_[0, np.cumsum(speaks)]
    ticks = before[segments.end] - before[segments.start]
    return np.asarray(ticks >= VOICE_SHARE * (segments.end - segments.start))


def _tracks_at(observations: Observations, spots: Sequence[Spot]) -> Array:
    time, *point = np.array([(spot.time, spot.x, spot.y) for spot in spots]).reshape(-1, 3).T
    order, ticks = np.argsort(observations.tick), np.rint(time * TICKS_PER_SECOND)
    rows, spot = spread(*observations.tick[order].searchsorted([ticks, ticks + 1]))
    boxes, points = observations.box[order[rows]], np.transpose(point)[spot]
    inside = ((boxes[:, :2] <= points) & (points <= boxes[:, 2:])).all(axis=1)
    return np.asarray(observations.track[order[rows[inside]]])
