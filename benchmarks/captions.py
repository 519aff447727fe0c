"""Score an analysis's captions: their names and places, and the rules of each preset.

    python benchmarks/captions.py ANALYSIS TRUTH [--cast DIR] [--own-words]

TRUTH is a path without its ending: TRUTH.srt has the words, TRUTH.rttm the speakers, and
TRUTH.faces.csv the faces. The words are given to the analysis's turns in memory, so any analysis
of the video will do, and it is not changed. With --own-words, the presets take the analysis's own
words instead, such as a transcript's.

The first line is of the default captions, in percent:

named       captions of the cast that carry the right name in all their parts
misnamed    captions of the cast that carry another member's name in any part
split       captions split between people; each of these files' captions has one speaker
covering    caption time in which the caption's box meets one of the truth's faces
bottom_covering   the same for plain placement at the bottom
beside      caption time spent beside the speaker, of that in which the truth has them in view

Then each preset is exported, read back by ttconv and measured here, apart from castline's check:

broken      captions that break a rule of length, lines, duration or gap (percent)
lost        words of the source that the file lacks (a count)
cps, wpm    characters a second and words a minute, over all the time that captions are up
too_fast, near_cut, out_of_sync   what castline's check lists (percent of captions)
"""

import argparse
import io
import json
import logging
import re
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from ttconv import model
from ttconv.imsc import reader as imsc_reader
from ttconv.isd import ISD
from ttconv.scc import reader as scc_reader
from ttconv.stl import reader as stl_reader

import castline
from castline.export.captions.check import check
from castline.export.captions.layout import Shown, lay_out
from castline.export.captions.rules import PRESETS
from castline.export.formats import caption_track, export, format_of
from castline.export.rttm import rttm_word
from castline.result import Result
from castline.tables.rttm import read_rttm
from castline.words.captions import with_captions
from castline.words.subtitles import read_words

READERS = {
    ".ttml": lambda path: imsc_reader.to_model(ElementTree.parse(path)),
    ".scc": lambda path: scc_reader.to_model(path.read_text("ascii")),
    ".stl": lambda path: stl_reader.to_model(io.BytesIO(path.read_bytes())),
}


def naming(result: Result, truth: Path, cast: set[str]) -> dict[str, float]:
    (spans,) = read_rttm(f"{truth}.rttm").values()
    counts: Counter[str] = Counter()
    for passage in read_words(f"{truth}.srt").passages:
        shared = np.minimum(spans.end, passage.end) - np.maximum(spans.start, passage.start)
        speaker = max(set(spans.name), key=lambda name: shared[spans.name == name].clip(0).sum())
        if shared.max() <= 0 or speaker not in cast:
            continue
        parts = [c for c in result.captions if passage.start <= c.start and c.end <= passage.end]
        names = {rttm_word(c.person.name) if c.person else "" for c in parts}
        counts.update(
            captions=1,
            named=names == {speaker},
            misnamed=bool(names & cast - {speaker}),
            split=len(names) > 1,
        )
    total = counts.pop("captions")
    return {"captions": total} | {key: round(100 * n / total, 1) for key, n in counts.items()}


def placing(shown: list[Shown], faces: pd.DataFrame) -> tuple[float, float]:
    """The shares that cover a face, and that stand beside a speaker who is in view."""
    step = np.diff(faces.time.unique()).min()
    covering = in_view = beside = 0
    for item in shown:
        seen, box = faces[(item.start <= faces.time) & (faces.time < item.end)], item.box
        met = (seen.x1 < box.x2) & (box.x1 < seen.x2) & (seen.y1 < box.y2) & (box.y1 < seen.y2)
        covering += seen.time[met].nunique()
        own = seen[seen.speaking == 1]
        across = np.maximum(own.x1 - box.x2, box.x1 - own.x2)
        down = np.maximum(own.y1 - box.y2, box.y1 - own.y2)
        in_view += len(own)
        beside += (np.maximum(across, down) < 0.15).sum()
    seconds = sum(item.end - item.start for item in shown)
    return round(100 * covering * step / seconds, 2), round(100 * beside / max(in_view, 1), 1)


def read_back(path: Path) -> list[tuple[float, float, list[str]]]:
    """The start, end and lines of each screen that has text."""
    screens = ISD.generate_isd_sequence(READERS[path.suffix](path), is_multithreaded=False)
    found = []
    for (start, screen), (end, _) in pairwise(screens):
        parts = (part for region in screen.iter_regions() for part in region.dfs_iterator())
        text = "".join(
            part.get_text() if isinstance(part, model.Text) else "\n" * isinstance(part, model.Br)
            for part in parts
        )
        if text.strip():
            found.append((float(start), float(end), [line.strip() for line in text.splitlines()]))
    return found


def keeping(result: Result, preset: str, ending: str) -> dict[str, float]:
    rules, track = PRESETS[preset], caption_track(result, format_of(ending), PRESETS[preset])
    with tempfile.TemporaryDirectory() as scratch:
        export(result, path := Path(scratch, f"captions{ending}"), rules)
        captions = read_back(path)
    frame, broken = 1 / track.rate, 0
    for (start, end, lines), (following, *_) in pairwise([*captions, (np.inf,)]):
        gap = following - end
        is_chained = abs(gap - rules.gap_frames * frame) < frame / 2
        broken += not (
            len(lines) <= rules.lines
            and max(map(len, lines)) <= rules.line_length
            and rules.min_duration <= end - start <= rules.max_duration
            and (is_chained or gap > rules.min_pause - 0.002)
        )
    shown = [line for *_, lines in captions for line in lines]
    said, kept = (
        Counter(re.findall(r"\w+", " ".join(texts)))
        for texts in ([caption.text for caption in result.captions], shown)
    )
    seconds = sum(end - start for start, end, _ in captions)
    listed = Counter(found.rule for found in check(track).breaks)
    counts = {
        "broken": broken,
        "too_fast": listed["characters_per_second"] + listed["words_per_minute"],
        "near_cut": listed["shot_margin"],
        "out_of_sync": listed["sync"],
    }
    return {
        "captions": len(captions),
        "lost": (said - kept).total(),
        "cps": round(sum(map(len, shown)) / seconds, 1),
        "wpm": round(60 * len(" ".join(shown).split()) / seconds),
    } | {name: round(100 * count / len(captions), 1) for name, count in counts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("analysis")
    parser.add_argument("truth", type=Path)
    parser.add_argument("--cast", type=Path, help="by default, cast-photos beside TRUTH")
    parser.add_argument("--own-words", action="store_true")
    arguments = parser.parse_args()
    truth = arguments.truth
    members = (arguments.cast or truth.with_name("cast-photos")).iterdir()

    analysed = castline.load(arguments.analysis).result
    result = with_captions(analysed, read_words(f"{truth}.srt"))
    shown, faces = lay_out(result), pd.read_csv(f"{truth}.faces.csv")
    figures = naming(result, truth, {rttm_word(member.name) for member in members})
    figures["covering"], figures["beside"] = placing(shown, faces)
    figures["bottom_covering"] = placing(lay_out(result, "bottom"), faces)[0]
    print(json.dumps(figures))
    logging.disable(logging.WARNING)
    for preset in PRESETS:
        for ending in READERS:
            found = keeping(analysed if arguments.own_words else result, preset, ending)
            print(f"{preset:8}{ending:6}", json.dumps(found))


if __name__ == "__main__":
    main()
