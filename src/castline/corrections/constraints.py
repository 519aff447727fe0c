"""What a run of corrections comes to, with everyone under their latest name."""

from collections.abc import Iterable
from dataclasses import replace

from castline.corrections.entries import Anchor, Claim, Correction, FaceClaim
from castline.evidence import NOBODY
from castline.result import NUMBERED, last_number


class Constraints:
    def __init__(self, corrections: Iterable[Correction]) -> None:
        self.anchors: list[Anchor] = []
        self.held: set[str] = set()
        """The people whose anchors bind. The others' anchors only keep their numbers in place."""
        self.claims: list[Claim] = []
        self.faces: list[FaceClaim] = []
        self.renamed: dict[str, str] = {}
        """What each name from the cast or the subtitles has become."""
        self.forgotten: set[str] = set()
        """Those with no embeddings, who have only what the corrections give them."""
        self.merged: set[str] = set()
        """Those whom the user made of two people, and has taken no speech from since."""
        self.last_number = 0
        self.typed: set[str] = set()
        """The names that the user brought in."""
        for correction in corrections:
            self._add(correction)

    @property
    def known(self) -> set[str]:
        return self.held | {anchor.name for anchor in self.anchors}

    def _add(self, correction: Correction) -> None:
        fresh = {anchor.name for anchor in correction.anchors}
        self.anchors = [a for a in self.anchors if a.name not in fresh] + list(correction.anchors)
        claimed = {claim.name for claim in correction.claims}
        claimed |= {face.name for face in correction.faces}
        given = claimed | {new for _, new in correction.renames}
        self.typed |= given - self.known
        self.held |= {*correction.holds, *claimed} - {NOBODY}
        if correction.forgotten:
            self.forgotten |= claimed
        for old, new in correction.renames:
            self._rename(old, new)
        self.merged |= {new for _, new in correction.renames if new in correction.holds}
        self.merged -= {claim.was for claim in correction.claims if claim.was != claim.name}
        self.claims += correction.claims
        self.faces += correction.faces
        self.last_number = max(self.last_number, last_number(fresh | given))

    def _rename(self, old: str, new: str) -> None:
        def now(name: str) -> str:
            return new if name == old else name

        self.anchors = [replace(a, name=new) if a.name == old else a for a in self.anchors]
        # Someone who is merged into another person is no longer apart from the rest.
        self.forgotten = {now(n) for n in self.forgotten if n != old or new not in self.held}
        self.held, self.merged = set(map(now, self.held)), set(map(now, self.merged))
        self.claims = [claim.renamed(now) for claim in self.claims]
        self.faces = [replace(face, name=now(face.name)) for face in self.faces]
        self.renamed = {first: now(name) for first, name in self.renamed.items()}
        # A name that the user typed and took back may yet be someone else's in a later cast.
        if old not in self.typed and not NUMBERED.fullmatch(old):
            self.renamed.setdefault(old, new)
