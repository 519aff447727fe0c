"""A saved result that takes corrections, and keeps up with those made elsewhere."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Self

from castline.corrections.entries import Correction, Entry, History, Span, Spot
from castline.corrections.log import Log
from castline.errors import InputError, explain
from castline.evidence import Cast, Evidence
from castline.result import Result, Word, Words
from castline.store.folder import Folder, Inputs
from castline.store.layout import MANIFEST, WORDS

# The decision's imports are slow, and most commands only read a result.
if TYPE_CHECKING:
    from castline.corrections.changes import Outcome
    from castline.corrections.phrases import Wordable
    from castline.corrections.propose import Proposer, Speech

log = logging.getLogger("castline")


class Correctable:
    """The log is the truth: each correction is on disk there before its method returns.

    The saved result says how many of the log's entries it reflects, and is made again if that is
    not all of them.
    """

    def __init__(self, folder: Folder, result: Result, inputs: Inputs) -> None:
        self.folder = folder
        self.result = result
        """The present `Result`. Each correction replaces it."""
        self.inputs = inputs
        self.history = History()
        """The corrections that are `done`, and those that are `undone` and can be redone."""
        self.autosave = True
        """False leaves the result to `save`, so that a correction only waits for the log."""
        self.on_logged: Callable[[], None] = lambda: None
        """Called once a correction is on disk, before the decision that follows it."""
        self._unsaved = False
        self._former_seats: dict[str, int] = {}
        self._stamps: tuple[object, object] = (None, None)

    @classmethod
    def open(cls, folder: Folder) -> Self:
        stamp = _stamp(folder.path / MANIFEST)
        opened = cls(folder, *folder.load_result())
        opened._stamps = (stamp, None)
        opened.refresh()
        return opened

    def rename(self, old: str, new: str | None) -> Outcome:
        """Give a person a name, or take it away.

        Args:
            old: What they are called now, such as "Speaker 2".
            new: Their name, or None for a number.
        """
        return self._correct(lambda propose: propose.rename(old, new))

    def merge(self, name: str, into: str | None) -> Outcome:
        """Make two people one, who is called `into` unless only `name` is a real name.

        Args:
            name: One of the two.
            into: The other. With None, the first person's turns and faces become nobody's.
        """
        return self._correct(lambda propose: propose.merge(name, into))

    def split(self, turns: Sequence[Speech], name: str | None = None) -> Outcome:
        """Make a new person of some turns. Other turns that are like them follow.

        Args:
            turns: Each is a `Turn`, a second inside one, or a `(start, end)` pair.
            name: The new person's name. By default they get a number.
        """
        return self._correct(lambda propose: propose.split(turns, name))

    def reassign(self, turn: Speech | list[Speech], name: str | None) -> Outcome:
        """Give a turn to another person.

        Args:
            turn: A `Turn`, a second inside one, a `(start, end)` pair, or a list of these.
            name: Someone here, a new name, or None for nobody.
        """
        turns = turn if isinstance(turn, list) else [turn]
        return self._correct(lambda propose: propose.reassign(turns, name))

    def reassign_face(self, time: float, point: Span, name: str | None) -> Outcome:
        """Give a face's whole track to another person.

        Args:
            time: A second at which the face is seen.
            point: `(x, y)` on the face, in fractions of the picture.
            name: Someone here, a new name, or None for nobody.
        """
        return self._correct(lambda propose: propose.reassign_face(Spot(time, *point), name))

    def move(self, turn: Speech, start: float, end: float) -> Outcome:
        """Set a turn's start and end. Its neighbours give up any time that it grows into.

        Args:
            turn: A `Turn`, or a second inside one.
            start: The new start, in seconds.
            end: The new end.
        """
        return self._correct(lambda propose: propose.move(turn, start, end))

    def reassign_words(self, words: Word | Sequence[Word], name: str | None) -> Outcome:
        """Give exactly these words to a person. The turns under them follow.

        Args:
            words: One or more of the analysis's `words`.
            name: Someone here, a new name, or None for nobody.
        """
        return self._correct(lambda propose: propose.reassign_words(words, name))

    def reword(self, caption: Wordable, text: str) -> Outcome:
        """Replace some words. Their speakers stay.

        Args:
            caption: A caption, a second at which one is shown, a word, or a run of words.
            text: The new words. An empty text removes the old ones.
        """
        return self._correct(lambda propose: propose.reword(caption, text))

    def find(self, text: str, match_case: bool = False) -> list[tuple[Word, ...]]:
        """Each place where these whole words are said, whatever punctuation is around them.

        Args:
            text: A word or a phrase.
            match_case: Whether capitals must agree.
        """
        from castline.corrections.phrases import find_phrases

        return find_phrases(self.result, text, match_case)

    def replace(self, old: str, new: str, match_case: bool = False) -> Outcome:
        """Reword every place that `find` gives, as one correction.

        Args:
            old: A word or a phrase.
            new: What takes its place, inside the same punctuation.
            match_case: Whether capitals must agree.
        """
        return self._correct(lambda propose: propose.replace(old, new, match_case))

    def undo(self, step: Correction | None = None) -> Outcome:
        """Take back the last correction, or an earlier `step` of `history.done`."""
        with self.locked():
            if not self.history.done:
                raise InputError("There is no correction to undo.")
            step = step or self.history.done[-1]
            return self._enter("undo", step, self.history.after_undoing(step))

    def redo(self) -> Outcome:
        """Make again the correction that was last undone."""
        with self.locked():
            if not self.history.undone:
                raise InputError("There is no correction to redo.")
            return self._enter("redo", self.history.undone[-1])

    @property
    def words(self) -> tuple[Word, ...]:
        """Every word, with its times, its speaker and its confidence."""
        return self.result.words

    @property
    def log(self) -> Log:
        return Log(self.folder.path, self.inputs.recording)

    @property
    def revision(self) -> str:
        """Changes with every correction and every new analysis."""
        return f"{self.inputs.cast}:{self.inputs.corrections}"

    @cached_property
    def evidence(self) -> Evidence:
        """What was perceived. It holds embeddings, so only the analysis's owner can read it."""
        directions = self.folder.load_cast(self.inputs.cast)[1]
        evidence = self.folder.load_evidence(self.inputs.evidence)
        return replace(evidence, source=self.result.source, directions=directions)

    @cached_property
    def cast(self) -> Cast:
        return self.folder.load_cast(self.inputs.cast)[0]

    @cached_property
    def given_words(self) -> Words:
        """The subtitles or the transcript, before anyone is known to say them."""
        words = self.folder.load_words(self.inputs.recording)
        if self.result.captions and not words.passages:
            raise InputError(
                f"{self.folder.path / WORDS} is missing. Run `castline analyze` again, with "
                "--subtitles or --transcribe if you want captions."
            )
        return words

    def refresh(self) -> None:
        """Take in what other programs have done to the folder, which may be read-only or busy."""
        if self._catch_up():
            with suppress(OSError), self.folder.lock.acquire(blocking=False):
                self._catch_up()
                self._save()

    def save(self) -> None:
        """Save the result, if `autosave` is off. A failure is only a notice: the log has it all."""
        try:
            if self._unsaved:
                with self.locked():
                    self._save()
        except (InputError, OSError) as error:
            log.warning(
                "Your corrections are kept, but search will not see them until the analysis can "
                "be saved. %s",
                explain(error),
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Nobody else writes inside this block, and the result is up to date."""
        with self.folder.held():
            if self._catch_up():
                self.save()
            yield

    def _catch_up(self) -> bool:
        """Whether the result was behind the log, and had to be decided again."""
        if behind := not self._reread():
            self._take(self._decided(self.history), self.history)
        return behind

    def _reread(self) -> bool:
        """Whether the result then reflects the whole log."""
        manifest = _stamp(self.folder.path / MANIFEST)
        if manifest != self._stamps[0]:
            self.result, inputs = self.folder.load_result()
            if inputs.cast != self.inputs.cast:
                for cached in ("evidence", "cast", "given_words"):
                    vars(self).pop(cached, None)
            self.inputs, self._unsaved = inputs, False
        stamps = (manifest, _stamp(self.log.path))
        if stamps != self._stamps:
            self.history, self._stamps = self.log.read(self.inputs.corrections), stamps
        if self.result.captions and not self.result.words:
            self._add_words()
        return self.inputs.corrections == self.history.entries

    def _correct(self, propose: Callable[[Proposer], Correction]) -> Outcome:
        from castline.corrections.constraints import Constraints
        from castline.corrections.propose import Proposer

        with self.locked():
            correction = propose(Proposer(self.result, Constraints(self.history.done)))
            return self._enter(correction, correction)

    def _enter(self, entry: Entry, step: Correction, more: Sequence[Entry] = ()) -> Outcome:
        from castline.corrections.apply import without_deciding
        from castline.corrections.changes import outcome

        before, history = self.result, reduce(History.after, more, self.history.after(entry))
        only_rewords = bool(step.wordings) and not more
        after = None if more or only_rewords else without_deciding(before, entry, step)
        if after is None:
            _ = (
                self.evidence,
                self.cast,
                self.given_words,
            )  # A bad file is refused before any write.
        self.log.append(entry, *more)
        self.on_logged()
        try:
            if only_rewords:
                after = self._with_words(before, history)
            after = after or self._decided(history)
        except Exception:  # An entry that cannot be decided would keep the analysis from opening.
            self.log.rewrite(self.log.entries()[: self.history.entries])
            raise
        self._take(after, history)
        self._stamps = (self._stamps[0], _stamp(self.log.path))
        if self.autosave:
            self.save()
        return outcome(entry, step, before, after)

    def _decided(self, history: History) -> Result:
        from castline.corrections.apply import decide_corrected

        if self.inputs.settings.method != "default":
            log.warning("A correction decides this analysis afresh, with the default method.")
            settings = replace(self.inputs.settings, method="default")
            self.inputs = replace(self.inputs, settings=settings)
        words, settings = self.given_words, self.inputs.settings
        result = decide_corrected(self.evidence, self.cast, words, settings, history.done)
        return self._with_words(result, history)

    def _with_words(self, result: Result, history: History) -> Result:
        from castline.corrections.words import with_words

        return with_words(result, self.evidence, self.cast, self.given_words, history.done)

    def _add_words(self) -> None:
        """Format 1 has captions and no words. They are made here, and no turn is decided again."""
        from castline.words.tokens import with_even_words

        try:
            self.result = self._with_words(self.result, self.history)
        except (InputError, OSError):  # Only the analysis's owner can read its evidence.
            self.result = with_even_words(self.result)

    def _take(self, result: Result, history: History) -> None:
        result = replace(result, seats=self._seats_in(result))
        self.result, self.history, self._unsaved = result, history, True
        self.inputs = replace(self.inputs, corrections=history.entries)

    def _seats_in(self, result: Result) -> tuple[tuple[str, int], ...]:
        """People keep their seats in a new result, and get them back if they return."""
        old, new = ([person.name for person in one.people] for one in (self.result, result))
        seats = dict(zip(old, self.result.seating(), strict=True))
        gone, come = [n for n in old if n not in new], [n for n in new if n not in old]
        if len(gone) == len(come) == 1:  # They were renamed.
            seats[come[0]] = seats[gone[0]]
        self._former_seats |= {name: seats.pop(name) for name in gone}
        for name in come:
            if self._former_seats.get(name) not in (None, *seats.values()):
                seats.setdefault(name, self._former_seats[name])
        return tuple(zip(new, replace(result, seats=tuple(seats.items())).seating(), strict=True))

    def _save(self) -> None:
        if self._unsaved:
            self.folder.save_result(self.result, self.inputs)
            self._stamps = (_stamp(self.folder.path / MANIFEST), self._stamps[1])
            self._unsaved = False


def _stamp(path: Path) -> object:
    """Differs whenever the file does."""
    if not path.exists():
        return ()
    state = path.stat()
    return state.st_ino, state.st_size, state.st_mtime_ns
