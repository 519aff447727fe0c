"""An analysis that is open in the page: its corrections, made one at a time and each only once."""

import os
import threading
from collections import OrderedDict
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
from castline.review.library import Library
from castline.review.state import describe
from castline.review.web import BusyError

# Each holds its evidence in memory.
MOST_SESSIONS = 3
BUSY_SECONDS = 3


@dataclass
class _Receipt:
    """What became of one correction that the page sent."""

    saved: threading.Event = field(default_factory=threading.Event)
    """Set once it is in the log, or has failed."""
    outcome: "Future[Outcome | None]" = field(default_factory=Future)
    step: Correction | None = None


class Session:
    """Requests run on several threads, and take turns at the analysis."""

    def __init__(self, analysis: Analysis) -> None:
        analysis.autosave = False
        self._analysis, self._turn = analysis, threading.RLock()
        self._worker = ThreadPoolExecutor(1, "corrections")
        self._receipts: dict[str, _Receipt] = {}
        self._made_by: dict[str, tuple[str, str]] = {}
        """For each revision that a page made, its tab and the revision before."""
        self._last: tuple[str, Outcome] | None = None
        self._described: dict[str, Any] = {}
        self._found: tuple[object, Path] | None = None

    def now(self) -> Analysis:
        """The analysis as it stands, for slow work that must not hold up a correction."""
        with self._turn:
            self._analysis.refresh()
            return copy(self._analysis)

    def state(self) -> dict[str, Any]:
        with self._turn:
            self._analysis.refresh()
            revision = self._analysis.revision
            if self._described.get("revision") != revision:
                self._described = describe(self._analysis)
            outcome = self._last[1] if self._last and self._last[0] == revision else None
            return self._described | {"media": self._media(), "outcome": outcome}

    def correct(self, id: str, tab: str, saw: str, source: str, action: Action) -> None:
        """Returns once the correction is on disk. The decision that follows it may still run.

        `saw` is the revision that the tab showed, and `source` the fingerprint of its video.
        A correction that comes again under the same `id`, as after a lost answer, is made once.
        """
        fresh = _Receipt()
        if (receipt := self._receipts.setdefault(id, fresh)) is fresh:
            self._worker.submit(self._make, id, tab, saw, source, action)
        receipt.saved.wait()
        if receipt.outcome.done():
            receipt.outcome.result()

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
        with self._turn:
            self._analysis.save()

    def _make(self, id: str, tab: str, saw: str, source: str, action: Action) -> None:
        analysis, receipt = self._analysis, self._receipts[id]
        try:
            self._wait_for_folder()
            with self._turn, analysis.locked():
                if source != analysis.result.source.fingerprint:
                    raise InputError("Another video has taken this one's place. Reload the page.")
                before, analysis.on_logged = analysis.revision, receipt.saved.set
                outcome = self._apply(action, strict=not self._is_own_work(tab, saw))
                if outcome:
                    receipt.step = analysis.history.done[-1] if analysis.history.done else None
                    self._made_by[analysis.revision] = (tab, before)
                    self._last = (analysis.revision, outcome)
                    self._described = describe(analysis)
            receipt.outcome.set_result(outcome)
        except Exception as error:
            if isinstance(error, OSError | BusyError):  # The page will send it again.
                del self._receipts[id]
            receipt.outcome.set_exception(error)
        receipt.saved.set()
        if all(other.saved.is_set() for other in [*self._receipts.values()]):
            self.settle()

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
            if len(self._open) > MOST_SESSIONS:
                self._open.popitem(last=False)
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
