"""The cost of `castline analyze` on videos of many sizes, as a ratio to decoding them.

    python benchmarks/speed.py VIDEO [--models DIR] [--cast DIR] [--senko PYTHON] [--only PART]

VIDEO is any edited 720p footage. The other videos are made from it, with the `ffmpeg` command.
PYTHON is an interpreter that has senko installed, for a race on the sound alone.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from accuracy import SETS, decoding_seconds, ffmpeg, table, timed

import castline
from castline.cores import machine_cores
from castline.decide.decide import decide
from castline.evidence import Cast

PARTS = ["job", "sound", "shapes", "cores", "long", "start"]
SECONDS, REPEATS = 30, 3
SENKO = "import senko, sys; senko.Diarizer(device='cpu', warmup=False).diarize(sys.argv[1])"
SHAPES = {
    "360p": "scale=640:360",
    "720p": "scale=1280:720",
    "1080p": "scale=1920:1080",
    "1080p, 10-bit": "scale=1920:1080,format=yuv420p10le",
    "4K": "scale=3840:2160",
    # Each tile plays the footage from another moment, closely framed.
    "1080p, twenty tiles": "crop=iw*0.6:ih*0.75:iw*0.2:0,scale=384:270,split=20{splits};{tiles}",
}


def encode(video: Path, target: Path, shape: str, seconds: float = SECONDS) -> Path:
    splits = "".join(f"[s{n}]" for n in range(20))
    tiles = "".join(f"[s{n}]trim=start={n / 2},setpts=PTS-STARTPTS[t{n}];" for n in range(20))
    tiles += "".join(f"[t{n}]" for n in range(20)) + "xstack=grid=5x4"
    graph = SHAPES[shape].format(splits=splits, tiles=tiles)
    options = ["-t", seconds, "-preset", "superfast", "-crf", 26, "-c:a", "copy"]
    ffmpeg("-i", video, "-filter_complex", graph, *options, target)
    return target


def measure(name: str, video: Path, models: list, *options, decode: bool = True) -> list:
    output = video.with_suffix(".castline")
    shutil.rmtree(output, ignore_errors=True)
    wall, usage = timed("analyze", video, *models, *options, "-o", output)
    result = castline.load(output).result
    seconds = result.source.duration
    ratio = wall / decoding_seconds(video) if decode else ""
    cpu, faces = (usage.ru_utime + usage.ru_stime) / seconds, len(result.faces) / 25 / seconds
    return [name, faces, seconds / wall, ratio, f"{cpu:.3f}", usage.ru_maxrss >> 10]


def best_of(*commands) -> list[float]:
    """Each command's least seconds. They take turns, so that a slow spell hits all alike."""
    return np.min([[command() for command in commands] for _ in range(REPEATS)], axis=0).tolist()


def analysis_seconds(file: Path, work: Path, *options) -> float:
    shutil.rmtree(work / "timed", ignore_errors=True)
    return timed("analyze", file, *options, "-o", work / "timed")[0]


def python_seconds(*line) -> float:
    began = time.perf_counter()
    subprocess.run(line, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def race(title: str, rival: str, rival_seconds, file: Path, work: Path, *options) -> None:
    """The whole command with each model set, against another program."""
    runs = [partial(analysis_seconds, file, work, *options, "--model-set", name) for name in SETS]
    theirs, *ours = best_of(rival_seconds, *runs)
    rows = [
        [name, seconds, f"{seconds / theirs:.2f}", f"{theirs / seconds:.2f}"]
        for name, seconds in zip(SETS, ours, strict=True)
    ]
    header = ["Models", "Seconds", f"Time over {rival}'s", f"Speed over {rival}'s"]
    table(f"{title}; {rival} takes {theirs:.1f} s", header, rows)


def live_cost(video: Path, models: list) -> str:
    _, usage = timed("live", video, *models)
    return f"{(usage.ru_utime + usage.ru_stime) / SECONDS:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--models")
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--cast", type=Path)
    parser.add_argument("--senko", metavar="PYTHON")
    parser.add_argument("--hours", type=float, default=4)
    parser.add_argument("--keep", type=Path, help="leave the videos and analyses here")
    arguments = parser.parse_args()
    models = ["--models", arguments.models] if arguments.models else []
    header = ["Video", "Faces in view", "x real time", "x ffmpeg", "CPU s per s", "Peak MB"]
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.keep or Path(scratch)
        if arguments.only in (None, "job"):
            video, cast = arguments.video, ["--cast", arguments.cast] * bool(arguments.cast)
            race(
                video.name, "ffmpeg", partial(decoding_seconds, video), video, work, *models, *cast
            )
        if arguments.only in (None, "sound") and arguments.senko:
            ffmpeg("-i", arguments.video, "-ar", 16000, "-ac", 1, wave := work / "sound.wav")
            senko = partial(python_seconds, arguments.senko, "-c", SENKO, wave)
            race("The sound alone", "senko", senko, wave, work, *models)
        if arguments.only in (None, "shapes"):
            videos = {s: encode(arguments.video, work / f"{s}.mp4", s) for s in SHAPES}
            rows = [[*measure(s, v, models), live_cost(v, models)] for s, v in videos.items()]
            table(f"{SECONDS} s, start-up included", [*header, "Live, CPU s per s"], rows)
        if arguments.only in (None, "cores"):
            whole, sound = Path(shutil.copyfile(arguments.video, work / "all.mp4")), work / "a.m4a"
            ffmpeg("-i", whole, "-vn", "-c", "copy", sound)
            rows = [
                measure(f"{name}, --cores {n}", file, models, "--cores", n, decode=file == whole)
                for name, file in (("The video", whole), ("Its sound", sound))
                for n in sorted({1, 2, machine_cores()})
            ]
            table("Cores", header, rows)
        if arguments.only in (None, "long"):
            short, long = (
                encode(arguments.video, work / "short.mp4", "360p", 240),
                work / "long.mp4",
            )
            ffmpeg(
                "-stream_loop", -1, "-i", short, "-t", arguments.hours * 3600, "-c", "copy", long
            )
            names = {"360p, 4 minutes": short, f"The same, looped for {arguments.hours:g} h": long}
            table("Length", header, (measure(n, v, models, decode=False) for n, v in names.items()))
            analysis = castline.load(long.with_suffix(".castline"))
            evidence = analysis.folder.load_evidence(analysis.inputs.evidence)
            began = time.process_time()
            decide(evidence, Cast(), castline.Settings())
            print(
                f"\nDeciding: {(time.process_time() - began) / arguments.hours:.2f} CPU s an hour"
            )
        if arguments.only in (None, "start"):
            lines = {
                "import castline": ["-c", "import castline"],
                "castline --help": ["-m", "castline", "--help"],
            }
            for name, line in lines.items():
                print(f"{name}: {python_seconds(sys.executable, *line):.2f} s")


if __name__ == "__main__":
    main()
