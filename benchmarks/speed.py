"""The cost of `castline analyze` on videos of many sizes, as a ratio to decoding them.

    python benchmarks/speed.py VIDEO [--models DIR] [--only shapes|cores|long|start] [--hours H]

VIDEO is any edited 720p footage. The other videos are made from it, with the `ffmpeg` command.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from accuracy import decoding_seconds, ffmpeg, table, timed

import castline
from castline.cores import machine_cores
from castline.decide.decide import decide
from castline.evidence import Cast

SECONDS = 30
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


def live_cost(video: Path, models: list) -> str:
    _, usage = timed("live", video, *models)
    return f"{(usage.ru_utime + usage.ru_stime) / SECONDS:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--models")
    parser.add_argument("--only", choices=["shapes", "cores", "long", "start"])
    parser.add_argument("--hours", type=float, default=4)
    parser.add_argument("--keep", type=Path, help="leave the videos and analyses here")
    arguments = parser.parse_args()
    models = ["--models", arguments.models] if arguments.models else []
    header = ["Video", "Faces in view", "x real time", "x ffmpeg", "CPU s per s", "Peak MB"]
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.keep or Path(scratch)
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
                began = time.perf_counter()
                subprocess.run([sys.executable, *line], check=True, stdout=subprocess.DEVNULL)
                print(f"{name}: {time.perf_counter() - began:.2f} s")


if __name__ == "__main__":
    main()
