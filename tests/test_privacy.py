"""Faces and voices stay on the machine."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

import castline
from castline.export.formats import FORMATS
from castline.media.pictures import read_pictures
from castline.media.sound import load_sound
from castline.media.writer import write_video

WHOLE_RUN = """
import sys
from castline.cli import app
from castline.export.formats import FORMATS

cast = ["--cast", sys.argv[1], "--model-set", "light"]
for command in [
    ["analyze", "clip.mp4", *cast, "--subtitles", "clip.srt"],
    *(["export", "clip.mp4.castline", "out" + kind.ending] for kind in FORMATS),
    ["render", "clip.mp4.castline", "out.mp4"],
    ["search", ".", "hello", "--reel", "reel.mp4"],
    ["catalog", "."],
    ["rename", "clip.mp4.castline", "Astronaut", "Ada"],
    ["evaluate", "clip.mp4.castline", "out.rttm"],
    ["live", "clip.mp4", *cast],
]:
    assert not app(command, standalone_mode=False), command
"""


def internet_sockets(code, folder, *arguments):
    """The system calls that make one, in any thread, child process or native library."""
    tracer = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=socket", "--output=trace"]
    if not shutil.which("strace") or subprocess.run([*tracer, "true"], cwd=folder).returncode:
        pytest.skip("needs strace, and leave to trace")
    subprocess.run([*tracer, sys.executable, "-c", code, *arguments], cwd=folder, check=True)
    return re.findall(r"socket\(AF_(?:INET|PACKET).*", (folder / "trace").read_text())


def test_the_trace_sees_a_socket(tmp_path):
    assert len(internet_sockets("import socket; socket.socket().close()", tmp_path)) == 1


def test_a_whole_run_opens_no_connection(demo, tmp_path):
    pictures = read_pictures(demo / "demo.mp4", 6)
    frames = [next(pictures).pixels(640, 360) for _ in range(100)]
    write_video(tmp_path / "clip.mp4", frames, load_sound(demo / "demo.mp4", 6, 10))
    (tmp_path / "clip.srt").write_text("1\n00:00:00,500 --> 00:00:02,500\nHello.\n")
    assert internet_sockets(WHOLE_RUN, tmp_path, demo / "cast") == []
    assert (tmp_path / "reel.mp4").is_file()


def test_no_export_holds_an_embedding(demo, tmp_path):
    """Each is the same to the byte when the files that hold embeddings are gone."""
    folder = shutil.copytree(demo / "demo.mp4.castline", tmp_path / "a.castline")

    def exports():
        analysis = castline.load(folder)
        files = [analysis.export(tmp_path / f"out{kind.ending}") for kind in FORMATS]
        return [re.sub(rb'DATE="[^"]*"', b"", file.read_bytes()) for file in files]

    before = exports()
    for file in (*folder.glob("evidence-*"), *folder.glob("cast-*")):
        file.unlink()
    assert exports() == before
    # What is left is the result alone, in which nothing is as wide as an embedding.
    assert {file.name.split("-")[0] for file in folder.glob("*.npz")} == {"faces"}
    with np.load(next(folder.glob("faces-*"))) as arrays:
        assert max(array.shape[1] for array in arrays.values() if array.ndim > 1) == 4
    assert not re.search(r"(-?\d\.\d+,\s*){16}", (folder / "analysis.json").read_text())
