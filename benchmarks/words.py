"""Score the words: their speakers, their times, and the cost of transcribing them.

    python benchmarks/words.py talk TALK WORK [--models DIR]
    python benchmarks/words.py panels HEADS WORK [--models DIR] [--count N] [--seed N]
    python benchmarks/words.py retime ANALYSIS SUBTITLES [OTHER_SUBTITLES]
    python benchmarks/words.py speed TALK [--models DIR] [--whisper SIZE] [--only NAME]

TALK holds recordings with their NAME.words.csv (text and person), and HEADS a folder of clips for
each person. Analyses and transcripts are kept in WORK and reused. Figures are percentages.

misquoted   of the rightly heard words, those given to another person or to nobody
by_overlap  the same by whisperX's rule, the turn that overlaps a word most, on the same turns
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

import numpy as np
import pandas as pd
import panels
from scipy.optimize import linear_sum_assignment

import castline
from castline.evidence import TICKS_PER_SECOND
from castline.media.sound import SAMPLE_RATE
from castline.words.retiming import FILM, retimed
from castline.words.subtitles import read_words
from castline.words.timing import Speech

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


def tally(result, texts, people) -> dict[str, int]:
    matcher = SequenceMatcher(None, plain(texts), plain(w.text for w in result.words), False)
    pairs = [
        (people[a + n], result.words[b + n])
        for a, b, size in matcher.get_matching_blocks()
        for n in range(size)
        if people[a + n] != "unscored"
    ]
    truth, words = np.array([name for name, _ in pairs]), [word for _, word in pairs]
    missed = wrong(truth, np.array([word.person.name if word.person else "" for word in words]))
    doubtful = np.array([word.doubtful or not word.person for word in words])
    return {
        "words": len(words),
        "misquoted": missed.sum(),
        "by_overlap": wrong(truth, np.array([by_overlap(w, result.turns) for w in words])).sum(),
        "unmarked": (missed & ~doubtful).sum(),
        "doubtful": doubtful.sum(),
    }


def shares(counts: pd.DataFrame) -> pd.DataFrame:
    return 100 * counts.drop(columns="words").div(counts["words"], axis=0)


def recordings(folder: Path) -> dict[Path, pd.DataFrame]:
    return {
        path.with_name(path.name.replace(".words.csv", ".flac")): pd.read_csv(
            path, dtype=str, keep_default_na=False
        )
        for path in sorted(folder.glob("*.words.csv"))
    }


def talk(folder: Path, work: Path, **options) -> None:
    rows = {}
    for path, truth in recordings(folder).items():
        analysis = castline.analyze(path, transcribe="base", output=work / path.stem, **options)
        rows[path.stem] = tally(analysis.result, truth["text"], truth["person"])
    counts = pd.DataFrame(rows).T
    table = shares(counts)
    table.loc["mean of kinds"] = shares(counts.groupby(lambda n: n.split("-")[0]).sum()).mean()
    print(table.round(1))


def composed(heads: Path, work: Path, count: int, seed: int, **options) -> None:
    """The true words are those that Whisper hears in each person's own clean sound."""
    rng, rows = np.random.default_rng(seed), {}
    options |= {"transcribe": "base", "language": "en"}
    for n in range(count):
        pool = sorted(heads.glob("mf"[n % 2] + "*"))
        names, own = rng.choice(len(pool), 4, replace=False), np.random.default_rng([seed, n])
        path = work / f"panel-{seed}-{n}.mp4"
        if not (truths := path.with_suffix(".words.csv")).exists():
            talkers, said = [panels.talker(pool[name]) for name in names], []
            turns = panels.plan(talkers, copy.deepcopy(own))
            panels.compose(talkers, path, own)
            for seat, talker in enumerate(talkers):
                mine = [turn[1:] for turn in turns if turn[0] == seat]
                sound = talker.sound[: mine[-1][1] + mine[-1][2] + 25 if mine else 25].ravel()
                with tempfile.TemporaryDirectory() as scratch:
                    alone = castline.analyze(
                        sound, sample_rate=SAMPLE_RATE, output=scratch, **options
                    )
                said += [
                    (start, word.text, talker.name)
                    for start, first, ticks in mine
                    for word in alone.words
                    if first <= word.middle * TICKS_PER_SECOND < first + ticks
                ]
            table = pd.DataFrame(said, columns=["turn", "text", "person"])
            table.sort_values("turn", kind="stable").to_csv(truths, index=False)
        truth = pd.read_csv(truths, dtype=str, keep_default_na=False)
        rows[path.stem] = tally(
            castline.analyze(path, **options).result, truth["text"], truth["person"]
        )
    counts = pd.DataFrame(rows).T
    counts.loc["all"] = counts.sum()
    print(shares(counts).round(1))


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
    added.add_argument("--seed", type=int, default=0)
    command("retime", retime, "analysis", "subtitles").add_argument("other", type=Path, nargs="?")
    added = command("speed", speed, "folder", "--models")
    added.add_argument("--whisper", default="base")
    added.add_argument("--only", default="")
    arguments = vars(parser.parse_args())
    arguments.pop("run")(**arguments)


if __name__ == "__main__":
    main()
