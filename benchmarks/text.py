"""How the time to read each text input grows with its size.

    python benchmarks/text.py [--hours 4]

The files are generated, with the rates and row widths of the programs that they stand for.
"""

import argparse
import json
import resource
import tempfile
import time
from pathlib import Path

from castline.group import read_group
from castline.tables.directions import read_directions
from castline.tables.rttm import read_rttm
from castline.words.subtitles import read_words

SENTENCE = ["So", "this", "is", "what", "we", "said", "about", "it."]


def subrip(seconds):
    for start in range(0, seconds, 3):
        stamp = f"{start // 3600:02}:{start // 60 % 60:02}:{start % 60:02}"
        yield f"{start}\n{stamp},000 --> {stamp},900\n{' '.join(SENTENCE)}\n\n"


def whisper(seconds):
    def segment(start):
        words = [
            {"word": f" {word}", "start": start + n / 3, "end": start + n / 3 + 0.3, "score": 0.9}
            for n, word in enumerate(SENTENCE)
        ]
        return {"start": start, "end": start + 3, "text": " ".join(SENTENCE), "words": words}

    yield json.dumps({"segments": list(map(segment, range(0, seconds, 3)))}, indent=2)


def rttm(seconds):
    return (f"SPEAKER a 1 {n} 0.9 <NA> <NA> s{n % 9} <NA> <NA>\n" for n in range(seconds))


def heads(seconds):
    yield "time,person,x,y,roll,pitch,yaw\n"
    for frame in range(25 * seconds):
        for n in range(4):
            yield f"{frame / 25},P{n},{n % 2},{n // 2},1.5,-3.25,{frame * 7 % 3600 / 10}\n"


def openface(seconds):
    """Its 714 default columns, for two faces in turn."""
    yield "frame, face_id, timestamp, success, pose_Rx, pose_Ry, pose_Rz"
    yield "".join(f", x_{n}" for n in range(707)) + "\n"
    for frame in range(30 * seconds):
        yield f"{frame}, {frame % 2}, {frame / 30:.3f}, 1, 0.1, 0.2, 0.3{', 294.7' * 707}\n"


def odas(seconds):
    source = '{ "id": 1, "tag": "dynamic", "x": 0.5, "y": 0.4, "z": 0.7, "activity": 0.9 }'
    sources = ",\n".join([f"        {source}"] * 4)
    for hop in range(125 * seconds):
        yield f'{{\n    "timeStamp": {hop},\n    "src": [\n{sources}\n    ]\n}}\n'


READERS = {
    subrip: read_words,
    whisper: read_words,
    rttm: read_rttm,
    odas: read_directions,
    openface: read_group,
    heads: read_group,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=4)
    hours = parser.parse_args().hours
    with tempfile.TemporaryDirectory() as folder:
        for make, read in READERS.items():
            path, costs = Path(folder, "file"), []
            for seconds in (round(360 * hours), round(3600 * hours)):
                with path.open("w") as file:
                    file.writelines(make(seconds))
                began = time.process_time()
                read(path)
                costs.append(time.process_time() - began)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
            print(
                f"{make.__name__:9}{path.stat().st_size / 1e6:7.1f} MB{costs[1]:7.2f} CPU-s"
                f"{costs[1] / costs[0]:6.1f} times a tenth of it; peak so far {peak} MB"
            )


if __name__ == "__main__":
    main()
