"""Measure the names that are found with no cast.

    python benchmarks/names.py SHARED words
    python benchmarks/names.py SHARED screen --footage FOLDER [--model-set SET]
    python benchmarks/names.py SHARED drama [--model-set SET]

`words` scores the shipped network, which was fitted on the earnings calls: for their figure, use
`recipes/spoken_names.py --left-out`. FOLDER is written by `name_footage.py`. The time of reading is
its CPU time over that of the rest of the same analysis.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import asdict
from pathlib import Path
from unittest.mock import patch

import pandas as pd

import castline
from castline.names.spelling import can_be_same, is_same
from castline.perceive.overlays import OverlayReader


def words(shared: Path, scratch: Path) -> None:
    tables = shared / "data/names"
    for table in tables.glob("*.csv"):
        found = [asdict(name) for name in castline.find_names(table)]
        (scratch / f"{table.stem}.json").write_text(json.dumps(found), "utf-8")
    subprocess.run([sys.executable, shared / "score_names.py", tables, scratch], check=True)


def timed_analysis(video: Path, scratch: Path, **options):
    """The analysis, and the CPU seconds of reading and of everything else."""
    reading, push = [], OverlayReader.push

    def timed(*given):
        began = time.thread_time()
        push(*given)
        reading.append(time.thread_time() - began)

    began = time.process_time()
    with patch.object(OverlayReader, "push", timed):
        analysis = castline.analyze(video, output=scratch / video.name, cores=1, **options)
    return analysis, sum(reading), time.process_time() - began - sum(reading)


def overlaps(analysis, truth):
    """Each turn's person beside each true name, with the seconds that they share."""
    for turn in analysis.turns:
        for start, end, name in truth:
            if (seconds := min(end, turn.end) - max(start, turn.start)) > 0:
                yield turn.person, name, seconds


def screen(footage: Path, scratch: Path, **options) -> None:
    """Of the speech that is heard: `right` counts those whom the screen names, `false` everyone.

    `misspelt` is the right person's name misread or in part, and counts as neither. `misnamed`
    is the speech of people who bear another's name. The rest of `false` is speech that went to the
    wrong person, mostly at the edges of turns.
    """
    rows = []
    for file in sorted(footage.glob("*.json")):
        truth, row = json.loads(file.read_text("utf-8")), Counter()
        analysis, *times = timed_analysis(footage / truth["video"], scratch, **options)
        heard = defaultdict(Counter)
        for person, name, seconds in overlaps(analysis, truth["turns"]):
            heard[person][name or ""] += seconds
            is_right = bool(name) and is_same(person.name, name)
            row.update(speech=seconds, nameable=seconds * bool(name), right=seconds * is_right)
            is_near = bool(name) and can_be_same(person.name, name)
            row.update(misspelt=seconds * (is_near and not is_right))
            row.update(false=seconds * (person.named and not (is_right or is_near)))
        row["misnamed"] = sum(
            own.total()
            for p, own in heard.items()
            if p.named and not can_be_same(p.name, max(own, key=own.get))
        )
        rows.append({"video": file.stem, "reading": times[0], "rest": times[1], **row})
    sums = pd.DataFrame(rows).set_index("video")
    sums.loc["all"] = sums.sum()
    shares = {
        "right": sums.right / sums.nameable,
        "misspelt": sums.misspelt / sums.speech,
        "false": sums.false / sums.speech,
        "misnamed": sums.misnamed / sums.speech,
        "time added": sums.reading / sums.rest,
    }
    print((100 * pd.DataFrame(shares)).round(1))


def drama(shared: Path, scratch: Path, **options) -> None:
    video = shared / "data/drama/drama-dev.mp4"
    subtitles = video.with_suffix(".srt")
    analysis, reading, rest = timed_analysis(video, scratch, subtitles=subtitles, **options)
    lines = map(str.split, video.with_suffix(".rttm").read_text("utf-8").splitlines())
    truth = [(float(row[3]), float(row[3]) + float(row[4]), row[7]) for row in lines]
    for found in analysis.names:
        heard = Counter()
        for person, name, seconds in overlaps(analysis, truth):
            heard[name] += seconds * (person.name == found.person)
        really = heard.most_common(1)[0][0]
        verdict = "right" if can_be_same(found.name, really) else f"wrong: it is {really}"
        print("applied" if found.applied else "offered", found.name, found.confidence, verdict)
    print(f"{sum(p.named for p in analysis.people)} named; reading added {reading / rest:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("part", choices=("words", "screen", "drama"))
    parser.add_argument("--footage", type=Path)
    parser.add_argument("--model-set", default="preferred")
    parser.add_argument("--keep", type=Path, help="A folder to keep the analyses in.")
    given = parser.parse_args()
    options = {"models": given.shared / "models", "model_set": given.model_set}
    with tempfile.TemporaryDirectory() as temporary:
        scratch = given.keep or Path(temporary)
        scratch.mkdir(exist_ok=True)
        if given.part == "words":
            words(given.shared, scratch)
        elif given.part == "screen":
            screen(given.footage, scratch, **options)
        else:
            drama(given.shared, scratch, **options)


if __name__ == "__main__":
    main()
