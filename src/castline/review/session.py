"""An analysis that is open in the page: its corrections, made one at a time and each only once."""

import os
import threading
from collections import OrderedDict, deque
from concurrent.futures import Future, ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import Timeout

from castline.analysis import Analysis
from castline.corrections.changes import Outcome
from castline.corrections.entries import Correction
from castline.errors import InputError
from castline.review import playback
from castline.review.actions import Action, Undo
from castline.review.backlog import Backlog, Sent
from castline.review.library import Library
from castline.review.state import describe
from castline.review.web import BusyError

# Each holds its evidence in memory.
MOST_SESSIONS = 3
BUSY_SECONDS = 3
# More corrections than a page ever has on their way.
MOST_PENDING = 500


@dataclass
class _Receipt:
    """What became of one correction that the page sent."""

    kept: bool = False
    """Whether it was put in the backlog."""
    logged: threading.Event = field(default_factory=threading.Event)
    """Set once it is in the log, or has failed."""
    outcome: "Future[Outcome | None]" = field(default_factory=Future)
    step: Correction | None = None

    @property
    def can_be_retried(self) -> bool:
        return self.outcome.done() and isinstance(self.outcome.exception(), OSError | BusyError)


class Session:
    """One thread makes the corrections. Meanwhile others read the analysis as it was before."""

    def __init__(self, analysis: Analysis) -> None:
        analysis.autosave = False
        self._analysis, self._turn = analysis, threading.RLock()
        self._worker, self._arrival = ThreadPoolExecutor(1, "corrections"), threading.Lock()
        self._work: Future[None] | None = None
        self._backlog = Backlog(analysis.path)
        self._receipts: dict[str, _Receipt] = {}
        self._made_by: dict[str, tuple[str, str]] = {}
        """For each revision that a page made, its tab and the revision before."""
        self._made: deque[str] = deque(maxlen=MOST_PENDING)
        self._before: Analysis | None = None
        """Stands in for the analysis while a correction is being made."""
        self._described: dict[str, Any] = {}
        self._found: tuple[object, Path] | None = None
        for sent in self._backlog.left():
            self._receipts[sent.id] = _Receipt(kept=True)
            self._work = self._worker.submit(self._make, sent)

    @property
    def is_busy(self) -> bool:
        return self._work is not None and not self._work.done()

    def now(self) -> Analysis:
        """The analysis as it stands, for slow work that must not hold up a correction."""
        if before := self._before:
            return copy(before)
        with self._turn:
            self._analysis.refresh()
            return copy(self._analysis)

    def state(self) -> dict[str, Any]:
        """`made` lists the ids of the latest corrections that it reflects."""
        if not (self._before and self._described):
            with self._turn:
                self._analysis.refresh()
                if self._described.get("revision") != self._analysis.revision:
                    self._describe(None)
        return self._described | {"media": self._media()}

    def correct(self, sent: Sent) -> bool:
        """Returns once the correction is on disk: True if in the log, False if in the backlog."""
        with self._arrival:
            receipt = self._receipts.get(sent.id)
            if receipt is None or receipt.can_be_retried:
                receipt = _Receipt(kept=self.is_busy)
                if receipt.kept:
                    self._backlog.keep(sent)
                self._receipts[sent.id] = receipt
                self._work = self._worker.submit(self._make, sent)
        if not receipt.kept:
            receipt.logged.wait()
        if receipt.outcome.done():
            receipt.outcome.result()
        return receipt.logged.is_set()

    def outcome(self, id: str) -> Outcome | None:
        """Waits for the decision after a correction. None if nothing came of it."""
        return receipt.outcome.result() if (receipt := self._receipts.get(id)) else None

    def video(self) -> Path:
        source = self._analysis.result.source
        if self._found is None or self._found[0] != source or not self._found[1].is_file():
            self._found = source, self._analysis.video()
        return self._found[1]

    def settle(self) -> None:
        """Write out the result, for those who read the folder: search, and other programs."""
        if work := self._work:
            work.result()
        with self._turn:
            self._analysis.save()

    def _make(self, sent: Sent) -> None:
        receipt = self._receipts[sent.id]
        try:
            if self._receipts.get(sent.after or "", _Receipt()).can_be_retried:
                raise BusyError("An earlier change has to be saved first.")
            self._wait_for_folder()
            with self._turn, self._analysis.locked():
                outcome = self._decide(sent, receipt)
            receipt.outcome.set_result(outcome)
        except Exception as error:
            receipt.outcome.set_exception(error)
        if not receipt.can_be_retried:
            self._backlog.remove(sent)
        receipt.logged.set()
        if all(other.logged.is_set() for other in [*self._receipts.values()]):
            with self._turn:
                self._analysis.save()

    def _decide(self, sent: Sent, receipt: _Receipt) -> Outcome | None:
        def on_logged() -> None:
            self._backlog.remove(sent)
            receipt.logged.set()

        analysis = self._analysis
        if sent.source != analysis.result.source.fingerprint:
            raise InputError("Another video has taken this one's place. Reload the page.")
        self._before, analysis.on_logged = copy(analysis), on_logged
        try:
            outcome = self._apply(sent.action, strict=not self._is_own_work(sent.tab, sent.saw))
            if outcome:
                receipt.step = analysis.history.done[-1] if analysis.history.done else None
                self._made_by[analysis.revision] = (sent.tab, self._before.revision)
                self._made.append(sent.id)
                self._describe(outcome)
            return outcome
        finally:
            self._before = None

    def _describe(self, outcome: Outcome | None) -> None:
        self._described = describe(self._analysis) | {"outcome": outcome, "made": [*self._made]}

    def _wait_for_folder(self) -> None:
        """A job may hold the folder for an hour, and the page must not stand still meanwhile."""
        if os.access(self._analysis.path, os.W_OK):
            try:
                with self._analysis.folder.lock.acquire(BUSY_SECONDS):
                    pass
            except Timeout:
                raise BusyError("This video is being analysed.") from None

    def _apply(self, action: Action, strict: bool) -> Outcome | None:
        if not isinstance(action, Undo) or action.of is None:
            return action.apply(self._analysis, strict)
        step = self._receipts.get(action.of, _Receipt()).step
        if step is None:
            raise InputError("That change was not saved, so there is nothing to undo.")
        return self._analysis.undo(step)

    def _is_own_work(self, tab: str, saw: str) -> bool:
        """Whether one tab made every change since a revision."""
        revision = self._analysis.revision
        while revision != saw and self._made_by.get(revision, ("",))[0] == tab:
            revision = self._made_by[revision][1]
        return revision == saw

    def _media(self) -> dict[str, Any]:
        source = self._analysis.result.source
        try:
            return {
                "native": playback.plays_as_it_is(self.video()),
                "type": playback.stream_type(source),
                "streamSeconds": playback.STREAM_SECONDS,
            }
        except InputError as error:
            return {"problem": str(error)}


class Sessions:
    """The analyses that were used last."""

    def __init__(self, library: Library) -> None:
        self._library, self._lock = library, threading.Lock()
        self._open: OrderedDict[str, Session] = OrderedDict()
        self._videos: dict[str, tuple[object, Path]] = {}

    def __getitem__(self, video: str) -> Session:
        with self._lock:
            if video not in self._open:
                self._open[video] = Session(self._library.open(self._library.entry(video)))
            self._open.move_to_end(video)
            for old in [*self._open][:-MOST_SESSIONS]:
                if not self._open[old].is_busy:
                    del self._open[old]
            return self._open[video]

    def video(self, video: str) -> Path:
        """An entry's video file. The library's pictures need it, and no session."""
        entry = self._library.entry(video)
        stamp, file = self._videos.get(video, (None, None))
        if file is None or stamp != entry.saved_at or not file.is_file():
            session = self._open.get(video)
            file = session.video() if session else self._library.open(entry).video()
            self._videos[video] = (entry.saved_at, file)
        return file

    def settle(self) -> None:
        for session in [*self._open.values()]:
            session.settle()
