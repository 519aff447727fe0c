"""Microphones as real ALSA devices that play from a pipe, and cameras as stand-ins."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import av
import numpy as np
import pytest

from castline.errors import InputError
from castline.media.sound import read_sound
from castline.stream import devices, feed
from castline.stream.sources import Inlet, LiveSource

# `mono` has one channel and refuses two, as many USB microphones do.
ASOUNDRC = """
pcm.pipe {{ type file; slave.pcm null; file "/dev/null"; infile "{pipe}"; format raw }}
pcm.!default pipe
pcm.mono {{ type multi; slaves.a {{ pcm null; channels 1 }}; bindings.0 {{ slave a; channel 0 }} }}
"""
needs_alsa = pytest.mark.skipif(
    not Path("/usr/share/alsa/alsa.conf").is_file(), reason="needs ALSA's settings"
)


@pytest.fixture
def listen(tmp_path):
    """Starts `castline live` where ALSA's default device is the pipe `tmp_path / "pipe"`."""
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "alsa").mkdir()
    (tmp_path / "alsa/asoundrc").write_text(ASOUNDRC.format(pipe=tmp_path / "pipe"))
    environment = {k: v for k, v in os.environ.items() if not k.startswith("ALSA_")}

    def start(*arguments):
        return subprocess.Popen(
            [sys.executable, "-m", "castline", "live", *arguments, "--model-set", "light"],
            env=environment | {"XDG_CONFIG_HOME": str(tmp_path)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    return start


@needs_alsa
def test_the_default_microphone_is_heard(listen, demo, tmp_path):
    sound = np.concatenate(list(read_sound(demo / "demo.mp4"))).repeat(6)
    blocks = np.int16(sound[: len(sound) // 1920 * 1920] * 32767).reshape(-1, 1920)

    def speak():
        with suppress(BrokenPipeError), (tmp_path / "pipe").open("wb", 0) as pipe:
            began = time.monotonic()
            for n, block in enumerate(blocks):
                time.sleep(max(began + n / 50 - time.monotonic(), 0))
                pipe.write(block.tobytes())
            run.kill()

    with listen("microphone") as run:
        Thread(target=speak, daemon=True).start()
        first = run.stdout.readline()
        run.send_signal(signal.SIGINT)
        assert run.communicate(timeout=60)[1] == ""
    assert json.loads(first)["person"] == "Speaker 1"
    assert run.returncode == 0


@needs_alsa
def test_a_mono_microphone_opens_but_is_not_taken_for_an_array(listen, tmp_path):
    code = "from castline.stream.devices import open_device; open_device('sound', 'mono', None)"
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True, timeout=60)
    with listen("microphone:mono", "--microphones", "respeaker-usb") as run:
        assert "cannot be opened" in run.communicate(timeout=60)[1]


@needs_alsa
def test_a_missing_microphone_is_one_line(listen):
    (line,) = listen("microphone:absent").communicate()[1].splitlines()
    assert "The microphone absent cannot be opened" in line


@pytest.mark.skipif(sys.platform != "linux", reason="names a device by its path")
def test_a_missing_camera_is_one_line(tmp_path):
    with pytest.raises(InputError, match="cannot be opened: No such file"):
        devices.open_device("picture", f"{tmp_path}/video0")


def test_devices_are_named_as_each_system_wants():
    def first(sense, name, platform):
        return next(devices.attempts(sense, name, None, platform))

    assert first("picture", "2", "linux")[0] == "/dev/video2"
    assert first("sound", "", "darwin")[0] == "none:default"
    assert first("picture", "USB Cam", "win32")[0] == "video=USB Cam"
    assert first("sound", "USB Mic", "win32")[1]["audio_buffer_size"] == "40"
    for sense in ("picture", "sound"):
        assert av.ContainerFormat(devices.capture_format(sense), "r").is_input


@pytest.mark.parametrize(
    ("form", "modes", "chosen"),
    [
        ("v4l2", [("raw", "1280x720", 10), ("mjpeg", "1280x720", 30)], 1),
        ("v4l2", [("raw", "1280x720", 10), ("raw", "640x480", 30)], 1),
        ("v4l2", [("raw", "320x240", 15)], 0),
        ("avfoundation", [("raw", "1280x720", 10), ("raw", "1920x1080", 25)], 1),
        ("dshow", [("raw", "800x600", 7)], 0),
    ],
)
def test_a_camera_opens_in_the_best_mode_that_it_has(monkeypatch, form, modes, chosen):
    def opened(file, _, format, options):
        """V4L2 takes the nearest size and rate; the others refuse what they lack."""
        coding = options.get("input_format", "raw")
        own = [mode for mode in modes if mode[0] == coding]
        sized = [mode for mode in own if options.get("video_size") in (mode[1], None)]
        exact = [mode for mode in sized if options.get("framerate") in (str(mode[2]), None)]
        if not (found := sized or own if form == "v4l2" else exact):
            raise OSError(22, "Invalid argument")
        stream = SimpleNamespace(average_rate=found[0][2])
        return SimpleNamespace(mode=found[0], streams=[stream], close=lambda: None)

    monkeypatch.setattr(devices, "capture_format", lambda *_: form)
    monkeypatch.setattr(av, "open", opened)
    assert devices.open_device("picture", "0").mode == modes[chosen]


def test_frames_that_waited_while_a_device_opened_do_not_shift_its_clock(demo, monkeypatch):
    """The first second's frames all come at once, at 1 s. The rest come when they are due."""
    due = iter(np.maximum(np.arange(100) / 25, 1))
    monkeypatch.setattr(feed, "monotonic", lambda: next(due))
    with av.open(demo / "demo.mp4") as camera:
        source = LiveSource("camera", "device", ())
        packets = feed._packets(camera, Inlet(None, ("picture",)), None, source)
        times = [next(packets).time for _ in range(50)]
    assert times[30:] == pytest.approx(np.arange(30, 50) / 25, abs=0.001)
