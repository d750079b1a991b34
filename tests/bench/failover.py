#!/usr/bin/env python3
"""Times, from the pool's side and on loopback, how soon adit leaves a dead pool and takes up a new job.

It mines SHA-256d at a difficulty that gives each launch several shares, which arrive as the launch ends. So a
job's search begins when the last share of the job before it arrives, and its own first share comes one launch
after that.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/e2e"))

from mock_pool import Pool  # type: ignore  # noqa: E402

DEFAULT_ADIT = f"{os.environ.get('ADIT_BUILD', ROOT / 'build')}/adit"
FAILOVER_SECONDS_MAX = 2
PATIENCE = 60


def wait_until(condition: Callable[[], Any], what: str) -> Any:
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            sys.exit(f"no {what} came within {PATIENCE} s")
        time.sleep(0.01)
    return value


@contextlib.contextmanager
def mining(miner: list[str], work: float) -> Iterator[tuple[Pool, Pool]]:
    """A main pool that has had a share, and its backup."""
    pools = Pool(work=work), Pool(work=work)
    for pool in pools:
        pool.listen()
    command = [*miner, "-u", "wallet", "-o", pools[0].url, "-o", pools[1].url]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: pools[0].shares, "first share")
            yield pools
        finally:
            process.terminate()
            for pool in pools:
                pool.close()
    if faults := pools[0].faults + pools[1].faults:
        sys.exit(faults[0])


def time_failover(miner: list[str], work: float) -> float:
    with mining(miner, work) as (main, backup):
        closed_at = time.monotonic()
        main.close()
        came_at: float = wait_until(lambda: backup.shares, "share for the backup")[0].came_at
        return came_at - closed_at


def time_new_jobs(miner: list[str], work: float, count: int) -> tuple[list[float], list[float]]:
    """Returns the delay before each job's search, and the length of its first launch."""
    rng = random.Random(1)
    delays, launches = [], []
    with mining(miner, work) as (pool, _):
        for _round in range(count):
            time.sleep(rng.uniform(0.05, 0.15))  # so that jobs meet launches at every point
            job = pool.links[0].send_job(clean=False)  # or the last shares of the old job would not be sent
            first = wait_until(lambda: pool.first_share(job), "share of the new job")
            began_at = max(job.sent_at, pool.shares[pool.shares.index(first) - 1].came_at)
            delays.append(began_at - job.sent_at)
            launches.append(first.came_at - began_at)
    return delays, launches


def spread(seconds: list[float]) -> str:
    ninth_decile = statistics.quantiles(seconds, n=10, method="inclusive")[-1]
    return (f"median {statistics.median(seconds) * 1e3:.1f} ms, 90% within {ninth_decile * 1e3:.1f} ms, "
            f"longest {max(seconds) * 1e3:.1f} ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--adit", default=DEFAULT_ADIT)
    parser.add_argument("--device", default="cpu:1", help="one device")
    parser.add_argument("--failovers", type=int, default=10, help="at least 2")
    parser.add_argument("--jobs", type=int, default=100, help="at least 2")
    parser.add_argument("--share-rate", type=float, default=300, help="a second; aim at 5 to 16 a launch")
    options = parser.parse_args()
    choices = ["-a", "sha256d", "-d", options.device]
    bench = json.loads(subprocess.check_output([options.adit, "bench", *choices, "--seconds", "1", "--json"]))
    miner, work = [options.adit, *choices], bench["rate"] / options.share_rate

    failovers = [time_failover(miner, work) for _ in range(options.failovers)]
    delays, launches = time_new_jobs(miner, work, options.jobs)
    print(f"{bench['device']}, {options.failovers} failovers and {options.jobs} jobs")
    print(f"from the main pool's end to the backup's first share: {spread(failovers)}")
    print(f"from a new job to the start of its search: {spread(delays)}")
    print(f"one launch: {spread(launches)}")
    return 0 if max(failovers) <= FAILOVER_SECONDS_MAX else 1


if __name__ == "__main__":
    sys.exit(main())
