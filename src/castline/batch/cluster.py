"""Running jobs on a Ray cluster. Only paths and reports pass through Ray, never embeddings."""

import logging
import os
import re
import socket
from collections.abc import Generator, Sequence
from importlib.util import find_spec
from itertools import islice
from typing import Any

from castline.batch.job import CORES, TRIES, Job, Report
from castline.errors import InputError, MissingExtraError

CONNECT_SECONDS = 5
# Jobs handed to Ray for each that can run. The rest wait here, where they cost nothing.
BACKLOG = 4
# The networks are small, and decoding stays on the CPU, so videos share a GPU. A guess.
GPU_SHARE = 0.125


def check_cluster(address: str) -> None:
    """Ray itself retries a wrong address for minutes, and starts a cluster for "local"."""
    if not find_spec("ray"):
        raise MissingExtraError("--ray", "ray")
    parts = re.fullmatch(r"([\w.-]+|\[[\da-fA-F:]+\]):(\d{1,5})", address)
    if not parts or int(parts[2]) >= 2**16:
        raise InputError(f"{address} is no Ray address. Give the head node's HOST:PORT.")
    try:
        socket.create_connection((parts[1].strip("[]"), int(parts[2])), CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"No Ray cluster answers at {address}. Start one first.") from error


def run_on_cluster(jobs: Sequence[Job], address: str) -> Generator[Report, None, None]:
    """Each job's report, as it finishes. Ray gives a dead worker's job to another."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address.startswith(("127.0.0.1:", "localhost:", "[::1]:")):
        # Read on import. Without it Ray swaps loopback for the machine's outward address.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    joined = not ray.is_initialized()
    try:
        if joined:
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError) as error:
        raise InputError(
            f"The Ray cluster at {address} cannot be joined. Run this on one of its nodes, with "
            "the same versions of Python and Ray."
        ) from error
    try:
        nodes: list[Any] = ray.nodes()  # type: ignore[no-untyped-call]
        largest = max(node["Resources"].get("CPU", 0) for node in nodes if node["Alive"])
        cores = min(int(largest), CORES) or CORES
        gpus = GPU_SHARE * (jobs[0].recipe.settings.device == "cuda")
        if gpus and not any(node["Resources"].get("GPU") for node in nodes):
            raise InputError(f"The Ray cluster at {address} has no GPU. Leave out --device.")
        task = ray.remote(num_cpus=cores, num_gpus=gpus, max_retries=TRIES - 1)(_analyse)
        waiting = iter(jobs)
        sent: dict[Any, Job] = {}
        while True:
            cpus = ray.cluster_resources().get("CPU", 0)
            room = max(BACKLOG * max(int(cpus) // cores, 1) - len(sent), 0)
            sent |= {task.remote(job, cores): job for job in islice(waiting, room)}
            if not sent:
                return
            (finished,), _ = ray.wait(list(sent))
            job = sent.pop(finished)
            try:
                report = ray.get(finished)
            except ray.exceptions.RayTaskError as error:
                report = job.failed(f"{error.cause!r:.200}. Install this castline on every node.")
            except ray.exceptions.RayError:
                report = job.crashed()
            yield report
    finally:
        if joined:
            ray.shutdown()


def _analyse(job: Job, cores: int) -> Report:
    return job.run(cores)
