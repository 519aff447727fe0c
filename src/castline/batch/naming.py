"""Carrying the names that the user gave, or a recording did, along an archive's links."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from castline.analysis import Analysis
from castline.batch.links import (
    Analyses,
    Appearance,
    Link,
    SavedLinks,
    appearances,
    find_links,
    read_profiles,
)
from castline.batch.standing import following
from castline.errors import InputError, explain
from castline.names.spelling import can_be_same
from castline.progress import Progress, silent
from castline.store.folder import Folder

log = logging.getLogger("castline")


@dataclass(frozen=True)
class Carried:
    """A person whom a link renamed."""

    analysis: Path
    old: str
    new: str
    moment: float
    """A second at which to hear them."""


@dataclass(frozen=True)
class _Rename:
    person: Appearance
    name: str | None
    origin: str


def carry_names(analysis: str | Path, progress: Progress = silent) -> list[Carried]:
    """Give the names of one analysis to the same people in the rest of its archive.

    Args:
        analysis: The analysis's folder. Nothing happens unless a batch has linked it.
        progress: Called with a step's name, the work done and the whole.

    Returns:
        Everyone who was renamed.
    """
    folder = Path(analysis).resolve()
    if (saved := SavedLinks.around(folder)) is None:
        return []
    if (touched := saved.touching(folder)) is None:
        return link_archive(saved.root, saved.analyses, progress)[1]
    analyses, links = touched
    return _carry(_renames(links, [one for link in links for one in link], analyses), analyses)


def link_archive(
    root: Path, folders: Sequence[Path], progress: Progress = silent
) -> tuple[list[Link], list[Carried]]:
    """Link the people afresh, and carry their names."""
    analyses = read_profiles(folders, progress)
    links = find_links(analyses)
    SavedLinks.of(root, analyses, links).save()
    everyone = [one for item in analyses.items() for one in appearances(*item)]
    carried = _carry(_renames(links, everyone, analyses), analyses, progress)
    renamed = read_profiles(list({one.analysis: None for one in carried}))
    now = {(a.analysis, a.moment): a for item in renamed.items() for a in appearances(*item)}
    return [tuple(now.get((a.analysis, a.moment), a) for a in link) for link in links], carried


def _renames(
    links: Iterable[Link], people: list[Appearance], analyses: Analyses
) -> Iterator[_Rename]:
    """Carry each given or found name along its link, and withdraw those whose source has gone."""
    settled: set[Appearance] = set()
    for link in links:
        own = [one for one in link if one.named and not one.standing.origin]
        sources = [one for one in own if one.standing.by_hand]
        sources += sorted((one for one in own if one.found), key=lambda one: -len(one.name))
        if not (source := next(iter(sources), None)):
            settled |= {one for one in link if one.name in {other.name for other in own}}
            continue
        settled |= {*link}
        if rival := next((o for o in own if _disagree(o, source)), None):
            log.warning(
                "%s in %s and %s in %s seem to be one person, so neither name is carried. "
                "If they are, give them one name.",
                *(source.name, source.analysis, rival.name, rival.analysis),
            )
            continue
        for one in link:
            if one not in own and not one.standing.by_hand and one.name != source.name:
                yield _Rename(one, source.name, analyses[source.analysis].video)
    # A carried name stays if its source video lies outside the folder of this batch.
    videos = {profiles.video for profiles in analyses.values()}
    for one in people:
        if one.standing.origin in videos and not one.standing.apart and one not in settled:
            yield _Rename(one, None, one.standing.origin)


def _disagree(one: Appearance, source: Appearance) -> bool:
    """One recording may say "Ada" where another shows "Ada Lovelace"."""
    if not one.standing.by_hand and can_be_same(one.name, source.name):
        return False
    return one.name.casefold() != source.name.casefold()


def _carry(
    renames: Iterable[_Rename], analyses: Analyses, progress: Progress = silent
) -> list[Carried]:
    by_folder, carried = defaultdict(list), []
    for rename in renames:
        by_folder[rename.person.analysis].append(rename)
    for done, (folder, own) in enumerate(by_folder.items(), 1):
        try:
            carried += _Follower.open(Folder(folder)).follow(own, analyses[folder].revision)
        except (InputError, OSError) as error:
            log.warning("No name was carried to %s: %s", folder, explain(error))
        progress("Carrying names", done, len(by_folder))
    return carried


class _Follower(Analysis):
    def follow(self, renames: list[_Rename], revision: str) -> list[Carried]:
        self.autosave, carried = False, []
        with self.locked():
            if self.revision != revision:
                raise InputError("It was corrected meanwhile. Run `castline batch` again.")
            # First free each name that another person is about to get.
            wanted = {rename.name for rename in renames}
            now = {
                rename: self._rename(name, None, rename.origin) if name in wanted else name
                for rename in renames
                if (name := rename.person.name)
            }
            for rename, name in now.items():
                old = rename.person.name
                try:
                    if rename.name or name == old:
                        name = self._rename(name, rename.name, rename.origin)
                except InputError as error:
                    log.warning("%s in %s keeps that name. %s", name, self.path, error)
                if name != old:
                    carried.append(Carried(self.path, old, name, rename.person.moment))
            self.save()
        return carried

    def _rename(self, old: str, new: str | None, origin: str) -> str:
        self._correct(lambda propose: following(propose.rename(old, new), origin))
        return self.history.done[-1].renames[0][1]
