"""How well corrections teach, and how fast the review page is.

python benchmarks/review.py naming [--split dev] [--model-set light] [--keep DIR]
python benchmarks/review.py cast [--model-set light] [--keep DIR]
python benchmarks/review.py speed [--hours 4]
"""

import argparse
import shutil
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import av
import numpy as np
import psutil

import castline
from castline.analysis import Analysis
from castline.evidence import Cast
from castline.media.container import probe
from castline.result import Passage, Words
from castline.settings import Settings

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
sys.path += [str(ROOT / "tests"), str(SHARED)]

ANSWERS, FIGURES = 10, ("naming", "misnamed", "strangers")
# Seconds of a second voice that a listener would notice.
AUDIBLE = 0.3


class Listener:
    """Stands in for the user: says who has most of a span in the truth."""

    def __init__(self, truth: Path) -> None:
        rows = [line.split() for line in truth.read_text().splitlines()]
        self.turns = [(float(r[3]), float(r[3]) + float(r[4]), r[7]) for r in rows]
        names = {name for _, _, name in self.turns}
        self.regulars = {name for name in names if not name.startswith(("guest", "unscored"))}

    def who(self, spans) -> str | None:
        heard = Counter()
        for start, end in spans:
            for first, last, name in self.turns:
                heard[name] += max(min(last, end) - max(first, start), 0)
        name, seconds = heard.most_common(1)[0]
        return name if seconds else None

    def wrong_part(self, span, person: str | None):
        """Where a span holds two voices, a user cuts it: the longest part that is not `person`."""
        parts = [(max(a, span[0]), min(b, span[1]), name) for a, b, name in self.turns]
        parts = [part for part in parts if part[1] - part[0] >= AUDIBLE and part[2] != "unscored"]
        wrong = [(a, b) for a, b, who in parts if who != person and {who, person} & self.regulars]
        if not wrong or len({who for _, _, who in parts}) == 1:
            return span
        return max(wrong, key=lambda part: part[1] - part[0])


def name_regulars(analysis: Analysis, listener: Listener) -> int:
    """Go down the cards, and type each regular's name on the first that is mostly theirs."""
    left = set(listener.regulars)
    for person, _ in sorted(analysis.result.talk().items(), key=lambda item: -item[1][0]):
        spans = [(turn.start, turn.end) for turn in analysis.turns if turn.person == person]
        if (name := listener.who(spans)) in left:
            analysis.rename(person.name, name)
            left.remove(name)
    return len(listener.regulars - left)


def answer(analysis: Analysis, listener: Listener) -> str | None:
    """Answer the head of the queue with one correction. Saying "right" counts as one too."""
    for doubt in analysis.queue():
        span = (doubt.start, doubt.end)
        if listener.who([span]) == "unscored":  # The truth has no answer.
            continue
        whole_person = doubt.whole_person and listener.who([span]) in listener.regulars
        span = span if whole_person else listener.wrong_part(span, doubt.person)
        turn = castline.Turn(*span, castline.Person(doubt.person)) if doubt.person else span
        truth = listener.who([span])
        if whole_person:
            is_here = truth in [person.name for person in analysis.people]
            done = (analysis.merge if is_here else analysis.rename)(doubt.person, truth)
        elif truth in listener.regulars or truth is None:
            done = analysis.reassign(turn, truth)
        elif doubt.person in listener.regulars or doubt.person is None:
            done = analysis.split([turn])
        else:
            done = analysis.reassign(turn, doubt.person)
        return f"{done.summary} ({len(done.changes)} more). Asked: {doubt.reason}"
    return None


def analysed(split: str, options: argparse.Namespace, scratch: Path, cast=None):
    """An analysis that is free to be changed, and its truth."""
    video = SHARED / "data" / "drama" / f"drama-{split}.mp4"
    kept = (options.keep or scratch) / f"{split}-{options.model_set}"
    models = None if options.model_set == "light" else SHARED / "models"
    castline.analyze(video, cast, output=kept, models=models, model_set=options.model_set)
    return castline.load(shutil.copytree(kept, scratch / split)), video.with_suffix(".rttm")


def scored(analysis: Analysis, truth: Path) -> str:
    from score import score_turns

    scores = score_turns(truth, analysis.export(analysis.path / "turns.rttm"))
    return ", ".join(f"{name} {100 * scores[name]:5.1f}" for name in FIGURES)


def naming(options: argparse.Namespace, scratch: Path) -> None:
    analysis, truth = analysed(options.split, options, scratch)
    listener = Listener(truth)
    named = name_regulars(analysis, listener)
    print(f" 0  {scored(analysis, truth)}  Named {named} of {len(listener.regulars)} regulars")
    for count in range(1, options.answers + 1):
        if what := answer(analysis, listener):
            print(f"{count:2}  {scored(analysis, truth)}  {what}")


def carrying(options: argparse.Namespace, scratch: Path) -> None:
    """Name the regulars in drama-dev, save them to a cast, and give it to drama-test."""
    first, truth = analysed("dev", options, scratch)
    name_regulars(first, Listener(truth))
    for person in first.people:
        if person.named:
            first.save_to_cast(person.name, scratch / "cast")
    print(scored(*analysed("test", options, scratch, scratch / "cast")))


def long_analysis(hours: float, scratch: Path) -> Analysis:
    """Made-up evidence with a caption a line, and a blank video of that length."""
    import made_up

    lines = made_up.series(hours)
    evidence, video = made_up.evidence(lines), scratch / "long.mp4"
    with av.open(str(video), "w") as file:
        stream = file.add_stream("libx264", 1, {"preset": "ultrafast", "g": "10"})
        stream.width, stream.height = 64, 36
        for second in range(round(evidence.source.duration) + 1):
            frame = av.VideoFrame.from_ndarray(np.full((36, 64, 3), 90, np.uint8), format="rgb24")
            frame.pts = second
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    found = probe(video)
    source = replace(evidence.source, path=found.path, fingerprint=found.fingerprint)
    evidence = replace(evidence, source=source)
    starts = np.r_[0, evidence.cuts / 25].tolist()
    text = "Line {} has about as many words as a caption has."
    passages = [
        Passage(start, start + line.seconds, text.format(n))
        for n, (start, line) in enumerate(zip(starts, lines, strict=True))
    ]
    return made_up.analysis(scratch / "long.castline", evidence, words=Words(tuple(passages)))


PAINTED = "new Promise(r => requestAnimationFrame(() => setTimeout(() => r(performance.now()))))"
# Milliseconds from a key's press to the frame after the page says that it is saved.
STOPWATCH = """() => {
  window.timed = new Promise((resolve) => addEventListener("keydown", (event) => {
    const saved = document.querySelector("#saved");
    new MutationObserver(() => saved.dataset.state === "saved" && requestAnimationFrame(
      () => setTimeout(() => resolve(performance.now() - event.timeStamp))
    )).observe(saved, { attributes: true });
  }, { once: true, capture: true }));
}"""


def cpu_milliseconds() -> float:
    """Of the server and the browser together. On a busy machine it says more than the clock."""
    children = [c for c in psutil.Process().children(recursive=True) if c.name() != "node"]
    return 1000 * sum(sum(child.cpu_times()[:4]) for child in children)


def speed(options: argparse.Namespace, scratch: Path) -> None:
    from review_page import LAPTOP, chromium, served

    from castline.decide.decide import decide

    analysis = long_analysis(options.hours, scratch)
    print(f"{analysis!r}, {len(analysis.faces)} faces, {len(analysis.captions)} captions")
    evidence = analysis.evidence
    began = np.array([time.perf_counter(), time.process_time()])
    decide(evidence, Cast(), Settings())
    taken = {"the decision alone": [1000 * ([time.perf_counter(), time.process_time()] - began)]}

    def timed(name: str, act) -> None:
        page.wait_for_timeout(2000)  # A user's pause, in which the result is written.
        before = cpu_milliseconds()
        taken.setdefault(name, []).append((act(), cpu_milliseconds() - before))

    def open_page() -> float:
        page.goto(server.url, wait_until="commit")
        page.wait_for_selector("#transcript .item")
        return page.evaluate(PAINTED)

    def press(key: str) -> float:
        page.evaluate(STOPWATCH)
        page.keyboard.press(key)
        return page.evaluate("timed")

    with served(analysis.path) as server, chromium() as browser:
        page = browser.new_page(viewport=LAPTOP)
        for _ in range(3):
            page.goto("about:blank")
            timed("open the page", open_page)
        for n in range(5):
            page.locator(".card input").nth(n).fill(f"Name {n}")
            timed("rename, saved and shown", partial(press, "Enter"))
        for n in range(5):
            page.locator("#transcript .item").nth(4 * n).click()
            timed("reassign, saved and shown", partial(press, str(n + 1)))
    print(f"Load on the machine: {psutil.getloadavg()[0]:.1f}. Medians:")
    for name, values in taken.items():
        wall, cpu = np.median(values, axis=0)
        ratio = wall / taken["the decision alone"][0][0]
        print(f"{name:28}{wall:6.0f} ms, {cpu:6.0f} ms of CPU, {ratio:5.2f} x the decision")


if __name__ == "__main__":
    measures = {"naming": naming, "cast": carrying, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=list(measures))
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--model-set", choices=["preferred", "light"], default="preferred")
    parser.add_argument("--keep", type=Path, help="A folder that keeps evidence between runs.")
    parser.add_argument("--answers", type=int, default=ANSWERS)
    parser.add_argument("--hours", type=float, default=4)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measures[options.measure](options, Path(scratch))
