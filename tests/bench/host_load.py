#!/usr/bin/env python3
"""Measures what mining costs the host: the CPU time and the memory of the daemon and its solver processes.

The pool is on loopback, and sends a new job every second.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import tempfile
import time
from pathlib import Path

from failover import DEFAULT_ADIT, wait_until
from mock_pool import Pool  # type: ignore  # failover has put tests/e2e on the path


def family(pid: int) -> list[Path]:
    """The folders in /proc of a process and its children."""
    listed = subprocess.run(["pgrep", "-P", str(pid)], stdout=subprocess.PIPE, text=True).stdout
    return [Path("/proc", each) for each in (str(pid), *listed.split())]


def thread_seconds(processes: list[Path]) -> dict[Path, float]:
    return {thread: int((thread / "schedstat").read_text().split()[0]) / 1e9
            for process in processes for thread in sorted((process / "task").iterdir())}


def pss_mib(process: Path) -> float:
    """The process's memory, with each shared page divided among those that share it."""
    return int(re.findall(r"^Pss: +(\d+)", (process / "smaps_rollup").read_text(), re.MULTILINE)[0]) / 1024


def measure(pid: int, pool: Pool, seconds: int) -> None:
    processes = family(pid)
    before, began, shares = thread_seconds(processes), time.monotonic(), len(pool.shares)
    for _ in range(seconds):
        time.sleep(1)
        pool.send_job()
    after, elapsed = thread_seconds(processes), time.monotonic() - began
    percents = {thread: 100 * (used - before.get(thread, 0)) / elapsed for thread, used in after.items()}
    for process in processes:
        own = [percent for thread, percent in percents.items() if process in thread.parents]
        name = (process / "comm").read_text().strip()
        print(f"{name}: {sum(own):.2f}% of a core, {pss_mib(process):.0f} MiB;",
              "by thread:", *(f"{percent:.2f}" for percent in own))
    print(f"total: {sum(percents.values()):.2f}% of a core, {sum(map(pss_mib, processes)):.0f} MiB,",
          f"with {(len(pool.shares) - shares) / elapsed:.1f} shares a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algo", nargs="?", default="beamhash3")
    parser.add_argument("--adit", default=DEFAULT_ADIT)
    parser.add_argument("--devices", default="0", help="0,0 puts two workers on one card")
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--work", type=float, default=512, help="the solutions or hashes that a share takes")
    options = parser.parse_args()
    pool = Pool(work=options.work)
    pool.listen()
    command = [options.adit, "-a", options.algo, "-d", options.devices, "-u", "wallet", "-o", pool.url]
    with tempfile.NamedTemporaryFile() as log, subprocess.Popen(command, stderr=log) as miner:
        try:
            workers = options.devices.count(",") + 1
            wait_until(lambda: Path(log.name).read_text().count("ready for") >= workers, "ready workers")
            time.sleep(1)  # the first searches load their kernels
            measure(miner.pid, pool, options.seconds)
        finally:
            miner.terminate()
            pool.close()


if __name__ == "__main__":
    main()
