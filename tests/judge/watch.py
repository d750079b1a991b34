"""Reads a miner's own figures from its status endpoint while a judge runs it."""

from __future__ import annotations

import contextlib
import dataclasses
import http.client
import json
import os
import socket
import subprocess
import time
from pathlib import Path


@dataclasses.dataclass
class Sample:
    uptime: float
    nonces: int
    attempts: int  # hashes or solutions, whichever the pool pays for
    cpu_seconds: float
    read_at: float


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


def cpu_seconds_of_children(parent: int) -> float:
    ticks = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            fields = path.read_text().rpartition(")")[2].split()  # as in proc(5), from the third on
            if int(fields[1]) == parent:
                ticks += int(fields[11]) + int(fields[12])
    return ticks / os.sysconf("SC_CLK_TCK")


def read_sample(address: str, judge: int) -> Sample:
    with contextlib.closing(http.client.HTTPConnection(address, timeout=5)) as connection:
        connection.request("GET", "/status")
        status = json.load(connection.getresponse())
    nonces, solutions = (sum(device[key] for device in status["devices"]) for key in ("nonces", "solutions"))
    attempts = nonces if status["unit"] == "H/s" else solutions
    cpu_seconds = cpu_seconds_of_children(judge)
    return Sample(status["uptime_seconds"], nonces, attempts, cpu_seconds, time.monotonic())


def watch(judge: subprocess.Popen[str], address: str) -> list[Sample]:
    """Returns when the judge has ended, with a sample for each of the miner's snapshots that shows work."""
    samples: list[Sample] = []
    while judge.poll() is None:
        time.sleep(0.5)
        with contextlib.suppress(OSError, ValueError, http.client.HTTPException):
            sample = read_sample(address, judge.pid)
            if sample.nonces and sample.cpu_seconds and not (samples and samples[-1].uptime == sample.uptime):
                samples.append(sample)
    return samples


def describe(samples: list[Sample], bench_nonce_rate: float, pool_side_rate: float) -> str:
    if len(samples) < 2 or not samples[-1].attempts:
        return "too short a run for adit's own figures"
    first, last = samples[0], samples[-1]
    seconds = last.uptime - first.uptime
    nonce_rate = (last.nonces - first.nonces) / seconds
    load = (last.cpu_seconds - first.cpu_seconds) / (last.read_at - first.read_at)
    own_rate = last.attempts / last.uptime  # with the start-up, as the pool's figure is
    return (f"over {seconds:.1f} s: {nonce_rate:.6g} nonces/s, {nonce_rate / bench_nonce_rate:.2%} of bench, "
            f"{load:.1%} of a core; own rate {own_rate:.4g}, pool side {pool_side_rate / own_rate:.1%} of it")
