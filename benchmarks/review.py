"""How well corrections teach, and how fast the review page is.

python benchmarks/review.py naming [--split dev] [--model-set light] [--keep DIR]
python benchmarks/review.py cast [--model-set light] [--keep DIR]
python benchmarks/review.py speed [--hours 4]
python benchmarks/review.py library [--videos 1000]
"""

import argparse
import os
import shutil
import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from urllib.request import urlopen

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


# Milliseconds from the next press of a key to the frame that shows its correction, to its being on
# disk, and to the frame that shows the decision after it.
STOPWATCH = """
const painted = () => new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
const until = (holds) => new Promise((go) => new MutationObserver(() => holds() && go())
  .observe(document.body, { attributes: true, subtree: true }));
window.timed = new Promise((resolve) => addEventListener("keydown", (event) => {
  const moments = [
    painted(),
    until(() => ["saved", "applying"].includes(document.querySelector("#saved").dataset.state)),
    until(() => !document.body.hasAttribute("data-deciding")).then(painted),
  ];
  window.shown = moments[0];
  resolve(Promise.all(moments.map((one) => one.then(() => performance.now() - event.timeStamp))));
}, { once: true, capture: true }));
"""
# Milliseconds from the start of a page's loading to the frame that shows an element.
SHOWN = """
const [selector, done] = arguments;
const look = () => requestAnimationFrame(() => setTimeout(
  () => (document.querySelector(selector) ? done(performance.now()) : look())));
look();
"""


def opening(page, url: str, selector: str) -> float:
    page.driver.get("about:blank")
    time.sleep(1)
    page.driver.get(url)
    return page.driver.execute_async_script(SHOWN, selector)


def page_cpu(page) -> float:
    """Milliseconds that the page's thread has worked. Other programs hardly change this."""
    metrics = page.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return 1000 * next(one["value"] for one in metrics if one["name"] == "TaskDuration")


def report(taken: dict[str, list[float]], unit: str) -> None:
    print(f"Load on the machine: {psutil.getloadavg()[0]:.1f}. Medians:")
    for name, values in taken.items():
        ratio = np.median(values) / np.median(taken[unit])
        print(f"{name:36}{np.median(values):6.0f} ms, {ratio:5.2f} x {unit}")


def speed(options: argparse.Namespace, scratch: Path) -> None:
    from review_page import launch, served

    from castline.decide.decide import decide

    analysis = long_analysis(options.hours, scratch)
    print(f"{analysis!r}, {len(analysis.faces)} faces, {len(analysis.words)} words")
    evidence, began = analysis.evidence, time.perf_counter()
    decide(evidence, Cast(), Settings())
    taken = defaultdict(list, {"the decision": [1000 * (time.perf_counter() - began)]})

    def timed(name: str, key: str, pause: float = 3) -> None:
        time.sleep(pause)
        page.script(STOPWATCH)
        before = page_cpu(page)
        page.press(key)
        page.script("return window.shown")
        taken[f"{name}: shown, CPU"].append(page_cpu(page) - before)
        times = page.driver.execute_async_script("window.timed.then(arguments[0])")
        for moment, milliseconds in zip(("shown", "saved", "decided"), times, strict=True):
            taken[f"{name}: {moment}"].append(milliseconds)

    page = launch("chromium", scratch)
    with served(analysis.path) as server, page.driver:
        taken["open the page"] = [opening(page, server.url, ".word") for _ in range(3)]
        page.driver.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        for n in range(3):
            page.press("n")
            page.type(f"Name {n}")
            page.script("video.pause()")
            timed("rename", "enter")
            page.press("down", "down")
            timed("reassign a turn", str(n + 1))
            page.press("down", str(n + 1), "down")
            timed("one more, 0.5 s later", str(n + 1), pause=0.5)
            page.press("down", ".", "e")
            page.type("s")
            timed("retype a word", "enter")
    report(taken, "the decision")


def library(options: argparse.Namespace, scratch: Path) -> None:
    """Opening a folder of many analysed videos, beside opening a folder of ten."""
    from review_page import launch, served

    long_analysis(0.1, scratch)
    page, taken = launch("chromium", scratch), {}
    with page.driver:
        for count in (10, options.videos):
            folder = scratch / f"library-{count}"
            for n in range(count):
                video = folder / f"part-{n // 100}" / f"{n}.mp4"
                shutil.copytree(
                    scratch / "long.castline", f"{video}.castline", copy_function=os.link
                )
                os.link(scratch / "long.mp4", video)
            with served(folder) as server:
                urlopen(f"{server.url}api/about").close()  # Waits until the server has started.
                times = [opening(page, server.url, ".video") for _ in range(3)]
                taken[f"{count} videos"], taken[f"{count} videos, the first time"] = (
                    times,
                    times[:1],
                )
                taken[f"{count} videos, with people"] = [opening(page, server.url, ".avatar")]
    report(taken, "10 videos")


if __name__ == "__main__":
    measures = {"naming": naming, "cast": carrying, "speed": speed, "library": library}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=list(measures))
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--model-set", choices=["preferred", "light"], default="preferred")
    parser.add_argument("--keep", type=Path, help="A folder that keeps evidence between runs.")
    parser.add_argument("--answers", type=int, default=ANSWERS)
    parser.add_argument("--hours", type=float, default=4)
    parser.add_argument("--videos", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measures[options.measure](options, Path(scratch))
