"""Which user of this machine is at the other end of a loopback connection."""

import socket
import sys
from contextlib import suppress
from pathlib import Path

Address = tuple[str, int]

LOOPBACK = "127.0.0.1"
# Linux lists every socket here, as proc_net(5) describes. No other system tells so plainly.
SOCKETS = Path("/proc/net/tcp")
# A socket that is closing is listed as root's, whoever had it.
ESTABLISHED = "01"


def user_at(client: Address, server: Address) -> int | None:
    """The user id, or None where the system does not say."""
    with suppress(OSError), SOCKETS.open() as rows:
        wanted = f" {_listed(*client)} {_listed(*server)} {ESTABLISHED} "
        return next((int(row.split()[7]) for row in rows if wanted in row), None)
    return None


def _listed(host: str, port: int) -> str:
    return f"{int.from_bytes(socket.inet_aton(host), sys.byteorder):08X}:{port:04X}"
