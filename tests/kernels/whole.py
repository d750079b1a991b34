"""`make test-kernels`: runs `selftest` on the emulated card for every layout at its real size, and on the CPU
for the solvers that `make test` has no time for. With --seconds, it leaves out what has not ended by then."""
import argparse
import os
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

CPU_SOLVERS = ("beamhash3", "momentum")
BYTES_PER_RUN = 8 << 30  # the emulated card's memory


class Run(NamedTuple):
    algo: str
    layout: str

    def arguments(self, shared_kib: int) -> list[str]:
        if self.layout == "host":
            return ["-a", self.algo, "-d", "cpu:1"]
        # With a limit given, selftest does not repeat the test within the smaller ones.
        return ["-a", self.algo, "-d", "0", "--layout", self.layout, "--max-shared-memory", str(shared_kib)]


def all_runs() -> list[Run]:
    """In the table's order, which starts with BeamHash III and ends with the datasets, the slowest runs."""
    rows = re.findall(r'ROW\("(.*)", "(.*)",', Path("gpu/kernels/solvers.h").read_text())
    on_card = [Run(algo, layout) for algos, layout in rows for algo in algos.split()]
    return [on_card[0], *(Run(algo, "host") for algo in CPU_SOLVERS), *on_card[1:]]


def selftest(program: str, run: Run, shared_kib: int, deadline: float | None) -> str:
    start = time.monotonic()
    if deadline is not None and start >= deadline:
        return "skipped"
    command = [program, "selftest", "--gpu-timeout", "3600", *run.arguments(shared_kib)]
    try:
        result = subprocess.run(command, env=os.environ | {"ADIT_EMULATED_SHARED_KIB": str(shared_kib)},
                                timeout=deadline and deadline - start, text=True, capture_output=True)
    except subprocess.TimeoutExpired:
        return "skipped"
    if result.returncode or "\n1 passed, 0 failed, 0 skipped" not in result.stdout:
        print(f"FAILED: {' '.join(command)}\n{result.stdout}{result.stderr}", flush=True)
        return "failed"
    print(f"{result.stdout.splitlines()[0]}, in {time.monotonic() - start:.0f} s", flush=True)
    return "passed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int)
    parser.add_argument("--shared-kib", type=int, default=64, help="a block's limit on the emulated card")
    parser.add_argument("program")
    parser.add_argument("algos", nargs="*", help="only these")
    options = parser.parse_args()
    runs = all_runs()
    if unknown := set(options.algos) - {run.algo for run in runs}:
        parser.error(f"no kernel solves {', '.join(sorted(unknown))}")
    runs = [run for run in runs if run.algo in options.algos or not options.algos]

    deadline = None if options.seconds is None else time.monotonic() + options.seconds
    fit_in_memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // BYTES_PER_RUN
    with ThreadPoolExecutor(max(1, min(len(os.sched_getaffinity(0)), fit_in_memory))) as pool:
        started = [pool.submit(selftest, options.program, run, options.shared_kib, deadline) for run in runs]
    verdicts = [each.result() for each in started]
    if left_out := [" ".join(run) for run, verdict in zip(runs, verdicts) if verdict == "skipped"]:
        print(f"Left out for lack of time: {', '.join(left_out)}.")
    print("{passed} passed, {failed} failed, {skipped} skipped".format_map(Counter(verdicts)))
    return int("failed" in verdicts)


if __name__ == "__main__":
    sys.exit(main())
