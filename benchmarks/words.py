"""Score the words: their speakers, their times, and the cost of transcribing them.

    python benchmarks/words.py talk TALK WORK [--models DIR]
    python benchmarks/words.py panels HEADS WORK [--models DIR] [--seed N] [--true-turns]
    python benchmarks/words.py retime ANALYSIS SUBTITLES [OTHER_SUBTITLES]
    python benchmarks/words.py speed TALK [--models DIR] [--whisper SIZE] [--only NAME]

TALK holds recordings with their NAME.words.csv (text and person), and HEADS a folder of clips for
each person. Analyses and transcripts are kept in WORK and reused. Figures are percentages.

misquoted   of the rightly heard words, those given to another person or to nobody
rule        the same by whisperX's rule, the turn that overlaps a word most, on Whisper's times
trimmed     the same by that rule on castline's word times, which leave out the pauses
unmarked    of the rightly heard words, those misquoted and not marked as doubtful
doubtful    of the rightly heard words, those marked as doubtful
"""

import argparse
import copy
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import panels
from scipy.optimize import linear_sum_assignment

import castline
from castline.evidence import TICKS_PER_SECOND
from castline.media.sound import SAMPLE_RATE
from castline.result import Person, Turn
from castline.tables.rttm import read_rttm
from castline.words.captions import with_captions
from castline.words.retiming import FILM, retimed
from castline.words.subtitles import read_words
from castline.words.timing import Speech
from castline.words.utterances import utterances

PEER = """
import sys
from faster_whisper import BatchedInferencePipeline, WhisperModel
pipeline = BatchedInferencePipeline(WhisperModel(sys.argv[1], "cpu", compute_type="int8"))
print(*(segment.text for segment in pipeline.transcribe(sys.argv[2])[0]))
"""


def plain(texts) -> list[str]:
    return [re.sub(r"\W", "", text.lower()) for text in texts]


def by_overlap(word, turns) -> str:
    seconds = Counter()
    for turn in turns:
        if turn.start < word.end and word.start < turn.end:
            seconds[turn.person.name] += min(turn.end, word.end) - max(turn.start, word.start)
    return max(seconds, key=seconds.get, default="")


def wrong(truth: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Which words are misquoted, under the best pairing of people."""
    counts = pd.crosstab(truth, given).drop(columns="", errors="ignore")
    rows, columns = linear_sum_assignment(counts.to_numpy(), maximize=True)
    paired = dict(zip(counts.index[rows], counts.columns[columns], strict=True))
    return np.array([paired.get(name) for name in truth]) != given


def tally(analysis, truth: pd.DataFrame, turns=None) -> dict[str, int]:
    """Where the truth has a `time` for each word, the same word at another time is no match."""
    words = analysis.words
    if turns:
        words = with_captions(replace(analysis.result, turns=turns), analysis.given_words).words
    turns = turns or analysis.turns
    with patch("castline.words.timing.MAX_STRETCH", np.inf):
        said = utterances(analysis.given_words, (), Speech.unknown())
    untrimmed = [word for utterance in said for word in utterance.words]
    matcher = SequenceMatcher(None, plain(truth["text"]), plain(w.text for w in words), False)
    pairs = [
        (truth["person"][a + n], b + n)
        for a, b, size in matcher.get_matching_blocks()
        for n in range(size)
        if truth["person"][a + n] != "unscored"
        and ("time" not in truth or abs(float(truth["time"][a + n]) - words[b + n].end) < 0.5)
    ]
    people, rows = np.array([name for name, _ in pairs]), [row for _, row in pairs]
    missed = wrong(
        people, np.array([words[n].person.name if words[n].person else "" for n in rows])
    )
    doubtful = np.array([words[n].doubtful or not words[n].person for n in rows])
    return {
        "words": len(rows),
        "misquoted": missed.sum(),
        "rule": wrong(people, np.array([by_overlap(untrimmed[n], turns) for n in rows])).sum(),
        "trimmed": wrong(people, np.array([by_overlap(words[n], turns) for n in rows])).sum(),
        "unmarked": (missed & ~doubtful).sum(),
        "doubtful": doubtful.sum(),
    }


def shares(counts: pd.DataFrame) -> pd.DataFrame:
    return 100 * counts.drop(columns="words").div(counts["words"], axis=0)


def read_truth(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def recordings(folder: Path) -> dict[Path, pd.DataFrame]:
    paths = sorted(folder.glob("*.words.csv"))
    return {path.with_suffix("").with_suffix(".flac"): read_truth(path) for path in paths}


def talk(folder: Path, work: Path, **options) -> None:
    rows = {}
    for path, truth in recordings(folder).items():
        analysis = castline.analyze(path, transcribe="base", output=work / path.stem, **options)
        rows[path.stem] = tally(analysis, truth)
    counts = pd.DataFrame(rows).T
    table = shares(counts)
    table.loc["mean of kinds"] = shares(counts.groupby(lambda n: n.split("-")[0]).sum()).mean()
    print(table.round(1))


def compose(people: list[Path], path: Path, rng, **options) -> pd.DataFrame:
    """A panel, and its true words: those that Whisper hears in each person's own clean sound."""
    talkers, said = [panels.talker(person) for person in people], []
    turns = panels.plan(talkers, copy.deepcopy(rng))
    panels.compose(talkers, path, rng)
    for seat, talker in enumerate(talkers):
        own = (
            np.reshape([turn[1:] for turn in turns if turn[0] == seat], (-1, 3)) / TICKS_PER_SECOND
        )
        seconds = own[:, 1:].sum(axis=1).max(initial=0) + 1
        sound = talker.sound.ravel()[: round(seconds * SAMPLE_RATE)]
        words = castline.analyze(sound, sample_rate=SAMPLE_RATE, **options).words
        said += [
            (start, start + word.end - first, word.text, talker.name)
            for start, first, length in own
            for word in words
            if first <= word.middle < first + length
        ]
    return pd.DataFrame(sorted(said), columns=["turn", "time", "text", "person"])


def composed(heads: Path, work: Path, count: int, seed: int, true_turns: bool, **options) -> None:
    rng, rows = np.random.default_rng(seed), {}
    options |= {"transcribe": "base", "language": "en"}
    work.mkdir(exist_ok=True)
    for n in range(count):
        people = list(rng.choice(sorted(heads.glob("mf"[n % 2] + "*")), 4, replace=False))
        path = work / f"panel-{seed}-{n}.mp4"
        if not (truth := path.with_suffix(".words.csv")).exists():
            compose(people, path, np.random.default_rng([seed, n]), **options).to_csv(truth)
        (spans,) = read_rttm(path.with_suffix(".rttm")).values()
        turns = (
            tuple(map(Turn, spans.start, spans.end, map(Person, spans.name)))
            if true_turns
            else None
        )
        rows[path.stem] = tally(castline.analyze(path, **options), read_truth(truth), turns)
    counts = pd.DataFrame(rows).T
    counts.loc["all"] = counts.sum()
    print(shares(counts).round(1).assign(words=counts["words"]))


def retime(analysis: Path, subtitles: Path, other: Path | None) -> None:
    """`other` belongs to another video, and should never be moved."""
    speech, right = Speech.of(castline.load(analysis).evidence), read_words(subtitles)

    def shifted(words, rate, shift):
        moved = [
            replace(p, start=p.start * rate + shift, end=p.end * rate + shift)
            for p in words.passages
        ]
        return replace(words, passages=tuple(p for p in moved if p.start >= 0))

    cases = [
        (rate, shift) for rate in (1, 25 / FILM, FILM / 25) for shift in np.linspace(-30, 30, 41)
    ]
    back = []
    for rate, shift in cases:
        found = retimed(shifted(right, rate, shift), speech).passages
        pairs = zip(found[::-1], right.passages[::-1], strict=False)
        back.append(np.mean([abs(a.start - b.start) <= 0.3 for a, b in pairs]))
    figures = {"cases": len(cases), "back": 100 * np.mean(back), "worst": 100 * min(back)}
    if other:
        moved = [bool(retimed(shifted(read_words(other), *case), speech).notes) for case in cases]
        figures["others_moved"] = 100 * np.mean(moved)
    print(json.dumps(figures))


def word_errors(truth: list[str], heard: list[str]) -> int:
    places, given = np.arange(len(heard) + 1), np.array(heard)
    row = places
    for word in truth:
        row = np.r_[row[0] + 1, np.minimum(row[1:] + 1, row[:-1] + (given != word))]
        row = np.minimum.accumulate(row - places) + places
    return int(row[-1])


def timed(*command) -> tuple[str, Counter]:
    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    used, began = cpu(), time.perf_counter()
    done = subprocess.run(
        [sys.executable, *map(str, command)], check=True, capture_output=True, text=True
    )
    return done.stdout, Counter(cpu=cpu() - used, wall=time.perf_counter() - began)


def speed(folder: Path, whisper: str, only: str, models: Path | None) -> None:
    """Both are whole commands, from the start of Python."""
    from castline.progress import silent
    from castline.words.whisper_files import whisper_folder

    totals = {"castline": Counter(), "faster-whisper": Counter()}
    for path, truth in recordings(folder).items():
        if only not in path.name:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            options = [
                "--transcribe",
                "--whisper",
                whisper,
                *(["--models", models] if models else []),
            ]
            _, cost = timed("-m", "castline", "analyze", path, "-o", scratch, *options)
            own = " ".join(word.text for word in castline.load(scratch).words), cost
        peer = timed("-c", PEER, whisper_folder(whisper, silent), path)
        for total, (text, cost) in zip(totals.values(), (own, peer), strict=True):
            said, heard = (list(filter(None, plain(w))) for w in (truth["text"], text.split()))
            total.update(cost, errors=word_errors(said, heard), words=len(said))
    table = pd.DataFrame(totals)
    print(table.assign(ratio=table["castline"] / table["faster-whisper"]).round(2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)

    def command(name, run, *paths):
        added = commands.add_parser(name)
        added.set_defaults(run=run)
        for path in paths:
            added.add_argument(path, type=Path)
        return added

    command("talk", talk, "folder", "work", "--models")
    added = command("panels", composed, "heads", "work", "--models")
    added.add_argument("--count", type=int, default=4)
    added.add_argument("--true-turns", action="store_true", help="in place of those found")
    added.add_argument("--seed", type=int, default=0)
    command("retime", retime, "analysis", "subtitles").add_argument("other", type=Path, nargs="?")
    added = command("speed", speed, "folder", "--models")
    added.add_argument("--whisper", default="base")
    added.add_argument("--only", default="")
    arguments = vars(parser.parse_args())
    arguments.pop("run")(**arguments)


if __name__ == "__main__":
    main()
