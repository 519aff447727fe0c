"""When the demo ends in the page, which runs until Ctrl+C, and when it must not."""

import os
import shlex
import subprocess
import sys

import pytest

from castline.cli.review import has_browser

pty = pytest.importorskip("pty")
ASK = shlex.join(
    [sys.executable, "-c", "import castline.cli.demo as d; print('typed:', d.was_typed())"]
)


def at_a_prompt(command, **variables):
    """What an interactive shell in a terminal prints for a command."""
    ours, theirs = pty.openpty()
    variables = os.environ | {"CI": "", "HISTFILE": ""} | variables
    shell = "import os; os.login_tty(0); os.execlp('bash', 'bash', '--norc', '-i')"
    os.write(ours, f"{command}; exit\n".encode())
    subprocess.run([sys.executable, "-c", shell], stdin=theirs, env=variables, check=True)
    os.set_blocking(ours, False)
    with os.fdopen(ours, "rb") as screen, os.fdopen(theirs, "rb"):
        return screen.read().decode()


def test_only_a_typed_command_counts_as_typed(tmp_path):
    (script := tmp_path / "script.sh").write_text(f"{ASK}\necho done\n")
    assert "typed: True" in at_a_prompt(ASK)
    assert "typed: False" in at_a_prompt(f"bash {script}")
    assert "typed: False" in at_a_prompt(f"{ASK} | cat")
    assert "typed: False" in at_a_prompt(ASK, CI="true")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a desktop")
def test_with_no_desktop_there_is_no_browser(monkeypatch):
    for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"):
        monkeypatch.delenv(name, raising=False)
    assert not has_browser()
