"""What holds for every command."""

import os
import shutil
import subprocess
import sys
from collections import defaultdict
from importlib.metadata import version

import pytest
import typer

from castline.cli import app

# What each extra brings, by the names that are imported.
EXTRAS = {
    "train": ["torch", "sklearn", "matplotlib", "cv2"],
    "transcribe": ["faster_whisper", "ctranslate2", "safetensors"],
    "edit": ["opentimelineio", "otio_cmx3600_adapter"],
    "ray": ["ray"],
}
HIDING = """
from importlib.machinery import PathFinder

find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in {} else find(name, *rest)
"""
# One name for things that differ: the comment says how.
OWN_MEANINGS = {
    ("review", "--cast"),  # One folder, which is written.
    ("demo", "--open"),  # By default, only at a prompt.
    ("evaluate", "--start"),  # A time in the labels.
    ("train", "--person"),  # Several.
    ("group train", "--method"),  # The other paper's methods.
    ("group study", "--unwrap"),  # Off, as in the paper.
    ("group locate", "--microphones"),  # Required.
    *((f"group {name}", "--directions") for name in ("identify", "train", "study")),  # Several.
}


def commands(group=None, path=""):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield path + name, command


def test_one_option_has_one_spelling_help_and_default():
    forms = defaultdict(set)
    for name, command in commands():
        for option in command.params:
            assert option.help, (name, option.name)
            flag = max(option.opts, key=len)
            if flag == "--output":
                assert "-o" in option.opts
            elif flag.startswith("--") and (name, flag) not in OWN_MEANINGS:
                forms[flag].add((*option.opts, option.metavar, option.help, option.default))
    assert {flag: found for flag, found in forms.items() if len(found) > 1} == {}


@pytest.fixture
def castline(tmp_path):
    """Runs the command as if some packages were not installed, in its workers too."""

    def run(*arguments, without=(), **environment):
        (tmp_path / "sitecustomize.py").write_text(HIDING.format(without))
        environment |= {"PYTHONPATH": str(tmp_path)}
        return subprocess.run(
            [sys.executable, "-m", "castline", *arguments],
            capture_output=True,
            cwd=tmp_path,
            encoding="utf-8",
            env=os.environ | environment,
        )

    return run


def test_help_needs_nothing_heavy(castline):
    assert "analyze" in castline("-h", without=["numpy", "av"]).stdout
    assert castline("--version").stdout == f"castline {version('castline')}\n"


@pytest.mark.parametrize(
    ("extra", "command"),
    [
        ("train", "train demo.mp4 -o out.onnx"),
        ("train", "group train heads.csv -o out.npz"),
        ("train", "group study heads.csv -o out"),
        ("transcribe", "analyze demo.mp4 --transcribe --model-set light -o out"),
        ("transcribe", "batch . --transcribe --model-set light -o out"),
        ("edit", "export demo.mp4.castline out.otio"),
        ("ray", "batch . --ray 127.0.0.1:6379 -o out"),
    ],
)
def test_a_missing_extra_is_one_line_before_any_work(castline, demo, tmp_path, extra, command):
    shutil.copy(demo / "demo.mp4", tmp_path)
    shutil.copytree(demo / "demo.mp4.castline", tmp_path / "demo.mp4.castline")
    missing = [module for modules in EXTRAS.values() for module in modules]
    done = castline(*command.split(), without=missing)
    assert (done.returncode, done.stdout) == (1, "")
    (line,) = done.stderr.splitlines()
    assert f'-m pip install "castline[{extra}]"' in line
    assert not list(tmp_path.glob("out/**/*.npz"))


def test_names_reach_a_pipe_whatever_its_encoding(castline, tmp_path):
    (tmp_path / "cast/李").mkdir(parents=True)
    (tmp_path / "cast/李/a.jpg").write_bytes(b"photo")
    done = castline("cast", "list", "cast", PYTHONIOENCODING="cp1252")
    assert "李" in done.stdout
