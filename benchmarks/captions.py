"""Score an analysis's captions: their names, and how often they cover a face.

    python benchmarks/captions.py ANALYSIS TRUTH [--cast DIR]

TRUTH is a path without its ending: TRUTH.srt has the words, TRUTH.rttm the speakers, and
TRUTH.faces.csv the faces. The words are given to the analysis's turns in memory, so any analysis
of the video will do, and it is not changed. Prints percentages.

named       captions of the cast that carry the right name in all their parts
misnamed    captions of the cast that carry another member's name in any part
split       captions split between people; each of these files' captions has one speaker
covering    caption time in which the caption's box meets one of the truth's faces
bottom_covering   the same for plain placement at the bottom
beside      caption time spent beside the speaker, of that in which the truth has them in view
moves       times that a caption moves or is redrawn other than at a cut (a count)
"""

import argparse
import json
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

import castline
from castline.export.captions.layout import Shown, lay_out
from castline.export.rttm import rttm_word
from castline.result import Result
from castline.tables.rttm import read_rttm
from castline.words.captions import with_captions
from castline.words.subtitles import read_words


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("analysis")
    parser.add_argument("truth", type=Path)
    parser.add_argument("--cast", type=Path, help="by default, cast-photos beside TRUTH")
    arguments = parser.parse_args()
    truth = arguments.truth
    members = (arguments.cast or truth.with_name("cast-photos")).iterdir()

    result = with_captions(castline.load(arguments.analysis).result, read_words(f"{truth}.srt"))
    shown, faces = lay_out(result), pd.read_csv(f"{truth}.faces.csv")
    figures = naming(result, truth, {rttm_word(member.name) for member in members})
    figures["covering"], figures["beside"] = placing(shown, faces)
    figures["bottom_covering"] = placing(lay_out(result, "bottom"), faces)[0]
    figures["moves"] = sum(
        a.caption is b.caption and b.start not in result.cuts for a, b in pairwise(shown)
    )
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
