#!/usr/bin/env python3
"""Times how long a new job waits for a GPU, on loopback and by the card's own clock.

adit's debug log has the figures. failover.py times the same wait from the pool's side, for SHA-256d alone.
"""

from __future__ import annotations

import argparse
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time

from failover import DEFAULT_ADIT, spread, wait_until
from mock_pool import Pool  # type: ignore  # failover has put tests/e2e on the path

BEGAN = re.compile(r"began job \S+ (-?[\d.]+) ms after it came, in a launch of ([\d.]+) ms")


def mine_jobs(miner: list[str], count: int) -> str:
    """Returns the log."""
    rng = random.Random(1)
    pool = Pool(work=1)
    pool.listen()
    with tempfile.TemporaryFile("w+") as log:
        with subprocess.Popen([*miner, "-v", "-u", "wallet", "-o", pool.url], stderr=log) as process:
            try:
                wait_until(lambda: len(pool.shares) > 20, "shares")
                for _ in range(count):
                    pool.send_job()
                    time.sleep(rng.uniform(0.05, 0.15))  # so that jobs meet launches at every point
            finally:
                process.terminate()
                pool.close()
        log.seek(0)
        return log.read()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algo", nargs="?", default="beamhash3", help="of the Beam or Equihash families")
    parser.add_argument("--adit", default=DEFAULT_ADIT)
    parser.add_argument("--device", default="0", help="one GPU")
    parser.add_argument("--jobs", type=int, default=100, help="at least 2")
    options = parser.parse_args()
    personal = ["--pers", "ZcashPoW"] if options.algo in ("equihash144_5", "equihash192_7") else []
    log = mine_jobs([options.adit, "-a", options.algo, "-d", options.device, *personal], options.jobs)
    times = [(float(delay) / 1e3, float(launch) / 1e3) for delay, launch in BEGAN.findall(log)[1:]]
    if len(times) < 2:
        sys.exit("the log tells of no jobs: only a GPU times its searches")
    delays, launch = [delay for delay, _ in times], statistics.median(launch for _, launch in times)
    print(f"{options.algo}, {len(times)} jobs; one launch takes {launch * 1e3:.1f} ms")
    print(f"from a new job to the start of its search: {spread(delays)}")
    print(f"within one launch: {sum(delay <= launch for delay in delays)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
