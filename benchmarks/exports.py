"""Time every export of a long analysis, and rendering.

    python benchmarks/exports.py ANALYSIS [--hours 4] [--render]

ANALYSIS, which should have captions, is repeated to the length, and so is its video's picture.
Each export is timed as a whole command, start-up included. With --render, ANALYSIS itself is
rendered instead, and the speed is given as a multiple of real time.
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import av
import numpy as np

import castline
from castline.evidence import TICKS_PER_SECOND
from castline.export.formats import FORMATS
from castline.media.container import probe
from castline.result import Faces, Result
from castline.store.folder import Folder


def repeat_picture(video: Path, target: Path, seconds: int, times: int) -> None:
    with av.open(str(video)) as original, av.open(str(target), "w") as copy:
        stream = copy.add_stream_from_template(original.streams.video[0])
        for n in range(times):
            original.seek(0)
            for packet in original.demux(video=0):
                if packet.dts is not None:
                    shift = round(n * seconds / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = stream
                    copy.mux(packet)


def repeated(result: Result, seconds: int, times: int) -> Result:
    starts, faces = range(0, seconds * times, seconds), result.faces
    tracks = int(faces.track.max(initial=0)) + 1

    def spans(items):
        return tuple(replace(i, start=i.start + s, end=i.end + s) for s in starts for i in items)

    return replace(
        result,
        turns=spans(result.turns),
        captions=spans(result.captions),
        words=tuple(
            replace(word, caption=word.caption + n // len(result.words) * len(result.captions))
            for n, word in enumerate(spans(result.words))
        ),
        cuts=np.concatenate([np.r_[0, result.cuts] + start for start in starts])[1:],
        frame_times=np.concatenate([result.frame_times + start for start in starts]),
        faces=Faces.join(
            [
                replace(
                    faces, tick=faces.tick + s * TICKS_PER_SECOND, track=faces.track + n * tracks
                )
                for n, s in enumerate(starts)
            ]
        ),
    )


def timed(*arguments: object) -> tuple[float, float]:
    """A command's seconds on the clock and on the processor."""
    before, began = os.times(), time.perf_counter()
    command = [sys.executable, "-m", "castline", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began, sum(os.times()[2:4]) - sum(before[2:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("analysis")
    parser.add_argument("--hours", type=float, default=4)
    parser.add_argument("--render", action="store_true")
    arguments = parser.parse_args()
    analysis = castline.load(arguments.analysis)
    source = analysis.result.source

    with tempfile.TemporaryDirectory() as scratch:
        if arguments.render:
            wall, processor = timed("render", analysis.path, Path(scratch, "out.mp4"))
            print(
                f"{source.width}x{source.height}: {source.duration / wall:.1f} times real time, "
                f"{processor / source.duration:.2f} CPU-seconds a second"
            )
            return
        seconds = math.ceil(source.duration)
        times = math.ceil(arguments.hours * 3600 / seconds)
        video, folder = Path(scratch, "long.mp4"), Folder(Path(scratch, "long.castline"))
        repeat_picture(analysis.video(), video, seconds, times)
        result = replace(repeated(analysis.result, seconds, times), source=probe(video))
        folder.claim()
        folder.save_result(result, replace(analysis.inputs, corrections=0))
        print(
            f"{result.source.duration / 3600:.1f} hours: {len(result.turns)} turns, "
            f"{len(result.captions)} captions, {len(result.faces)} faces"
        )
        runs = [[kind.ending] for kind in FORMATS]
        runs += [[".ttml", "--preset", "netflix"], [".scc", "--preset", "dcmp"]]
        floor = timed("export", folder.path, Path(scratch, "floor.rttm"))[1]
        for ending, *options in runs:
            seconds = timed("export", folder.path, Path(scratch, f"out{ending}"), *options)[1]
            name = " ".join([ending, *options])
            print(f"{name:24} {seconds:5.2f} CPU-seconds, {seconds / floor:4.1f} times .rttm")


if __name__ == "__main__":
    main()
