"""A real Ray cluster of two nodes, on loopback alone."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory

import psutil
import pytest

import castline
from castline.batch.job import RECEIPT
from castline.batch.run import analyze_archive
from castline.models.choose import choose_models
from castline.store.layout import LOCK

pytestmark = pytest.mark.skipif(
    not find_spec("ray") or sys.platform != "linux", reason="needs Linux and the ray extra"
)


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def family(process):
    with suppress(psutil.NoSuchProcess):
        return [process, *process.children(recursive=True)]
    return []


def asked(processes, question):
    answers = []
    for process in processes:
        with suppress(psutil.Error):
            answers += question(process)
    return answers


def kill(root):
    """Frozen first, so that none starts another meanwhile."""
    frozen = set()
    while fresh := set(family(root)) - frozen:
        asked(fresh, lambda process: [process.suspend()])
        frozen |= fresh
    asked(frozen, lambda process: [process.kill()])
    wait_for(lambda: set(asked(frozen, lambda p: [p.status()])) <= {psutil.STATUS_ZOMBIE})


@pytest.fixture
def start():
    """Starts Python for the test, and at its end kills it with all that it started."""
    started = []
    with TemporaryDirectory(prefix="ray") as scratch:  # Ray's sockets need a short path.
        own = {"RAY_TMPDIR": scratch, "RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": token_hex()}

        def run(*arguments):
            command = [sys.executable, *map(str, arguments)]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            started.append(psutil.Popen(command, env=os.environ | own, text=True, **pipes))
            return started[-1]

        try:
            yield run
        finally:
            for process in reversed(started):
                kill(process)
                process.wait()


def test_a_batch_outlives_a_node_killed_midway(start, record, tmp_path):
    archive, models = tmp_path / "archive", tmp_path / "models"
    files = [record(archive / f"{n}.wav", 3 * n, 8) for n in range(4)]
    (archive / "bad.mp4").write_text("No video.")
    models.mkdir()  # The nodes have a home of their own, with no models in it.
    for choice in choose_models(castline.Settings(model_set="light")).values():
        (models / choice.model.file_name).symlink_to(choice.path)

    cluster = start(Path(__file__).with_name("two_nodes.py"))
    address, raylet = cluster.stdout.readline().split()
    second = psutil.Process(int(raylet))
    options = ["--ray", address, "--models", models, "--model-set", "light"]
    batch = start("-m", "castline", "batch", archive, *options)

    def under_way():
        assert batch.poll() is None
        held = [Path(file.path) for file in asked(family(second), psutil.Process.open_files)]
        return next((path.parent for path in held if path.name == LOCK), None)

    interrupted = wait_for(under_way)
    kill(second)
    assert not (interrupted / RECEIPT).exists()
    used = asked([*family(cluster), batch], psutil.Process.net_connections)
    shown = batch.communicate(timeout=180)[0]

    assert shown.startswith("4 analysed, 0 skipped, 1 failed.")
    assert "bad.mp4 is not a video" in shown
    assert all(castline.load(f"{file}.castline").turns for file in files)
    ends = {end.ip.removeprefix("::ffff:") for s in used for end in (s.laddr, s.raddr) if end}
    assert ends == {"127.0.0.1"}


@pytest.mark.parametrize("address", ["local", "auto", "ray://127.0.0.1:1", "127.0.0.1:99999", ""])
def test_only_a_host_and_port_is_an_address(tmp_path, address):
    with pytest.raises(castline.InputError, match="HOST:PORT"):
        analyze_archive(tmp_path, ray=address)


def test_a_silent_address_is_refused(tmp_path):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(castline.InputError, match="No Ray cluster answers"):
            analyze_archive(tmp_path, ray=f"127.0.0.1:{ours.getsockname()[1]}")
