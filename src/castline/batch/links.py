"""An archive's links: who is one person across its analyses. Their file holds no names."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from castline.batch.matching import link
from castline.batch.profiles import Speaker, Speakers, speakers_of
from castline.errors import DamagedError, InputError, explain
from castline.progress import Progress, silent
from castline.scoring.scorer import Scorer
from castline.store.layout import LINKS
from castline.store.records import load_document, save_document

log = logging.getLogger("castline")


@dataclass(frozen=True, kw_only=True)
class Appearance(Speaker):
    """A person in one video."""

    analysis: Path


Link = tuple[Appearance, ...]
"""One person's appearances, the longest first."""
Analyses = Mapping[Path, Speakers]


def read_profiles(folders: Sequence[Path], progress: Progress = silent) -> dict[Path, Speakers]:
    found = {}
    for done, folder in enumerate(folders, 1):
        try:
            found[folder] = speakers_of(folder)
        except (InputError, OSError) as error:
            log.warning("Not linked: %s", explain(error))
        progress("Linking people", done, len(folders))
    return found


def appearances(folder: Path, speakers: Speakers) -> list[Appearance]:
    return [Appearance(**vars(one), analysis=folder) for one in speakers.people]


def find_links(analyses: Analyses) -> list[Link]:
    """Everyone who is in two videos or more, those in the most videos first."""
    alike = defaultdict(list)
    for folder, profiles in analyses.items():
        alike[tuple(profiles.weights.items())].append(folder)
    links = []
    for weights, folders in alike.items():
        people = [one for folder in folders for one in appearances(folder, analyses[folder])]
        groups = defaultdict(list)
        numbers = link([analyses[f].profiles for f in folders], Scorer.for_weights(dict(weights)))
        for one, group in zip(people, numbers.tolist(), strict=True):
            groups[group].append(one)
        links += [_in_order(group) for group in groups.values() if len(group) > 1]
    return sorted(links, key=lambda link: (-len(link), -link[0].seconds))


def _in_order(group: Iterable[Appearance]) -> Link:
    return tuple(sorted(group, key=lambda one: -one.seconds))


@dataclass(frozen=True)
class _LinksFile:
    analyses: list[str]
    links: list[list[tuple[int, float]]]


@dataclass(frozen=True)
class SavedLinks:
    """The links as the last batch left them, so that one rename need not read every analysis."""

    root: Path
    analyses: list[Path]
    links: list[list[tuple[int, float]]]
    """For each appearance, the index of its analysis and its `moment`."""

    @classmethod
    def of(cls, root: Path, analyses: Iterable[Path], links: Iterable[Link]) -> "SavedLinks":
        number = {folder: n for n, folder in enumerate(analyses)}
        rows = [[(number[one.analysis], one.moment) for one in link] for link in links]
        return cls(root, list(number), rows)

    @classmethod
    def around(cls, analysis: Path) -> "SavedLinks | None":
        """The links of the outermost archive that the analysis was batched in."""
        for root in reversed(analysis.parents):
            if (root / LINKS).is_file() and analysis in (saved := cls._read(root)).analyses:
                return saved
        return None

    def save(self) -> None:
        paths = [os.path.relpath(folder, self.root) for folder in self.analyses]
        try:
            save_document(self.root / LINKS, _LinksFile(paths, self.links))
        except OSError as error:
            log.warning("The links are not saved: %s", explain(error))

    @staticmethod
    def refuse_newer(root: Path) -> None:
        with suppress(DamagedError):
            load_document(root / LINKS, _LinksFile)

    def touching(self, analysis: Path) -> tuple[Analyses, list[Link]] | None:
        """The links of one analysis's people as they are now; None if they no longer fit."""
        own = self.analyses.index(analysis)
        rows = [link for link in self.links if any(number == own for number, _ in link)]
        numbers = sorted({own, *(number for link in rows for number, _ in link)})
        found = read_profiles([self.analyses[number] for number in numbers])
        people = defaultdict(list)
        for folder, profiles in found.items():
            for one in appearances(folder, profiles):
                people[folder, one.moment].append(one)
        links = [[people[self.analyses[number], at] for number, at in link] for link in rows]
        if any(len(matches) != 1 for link in links for matches in link):
            return None
        return found, [
            _in_order(one for (one,) in link if not one.standing.apart) for link in links
        ]

    @classmethod
    def _read(cls, root: Path) -> "SavedLinks":
        try:
            stored = load_document(root / LINKS, _LinksFile)
            return cls(root, [root / path for path in stored.analyses], stored.links)
        except DamagedError as error:
            raise InputError(
                f"{root / LINKS} cannot be read, so no other video follows. Run `castline batch`."
            ) from error
