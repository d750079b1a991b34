"""Runs each argument as a shell command, and ends with one line: N passed, N failed, N skipped.

A command counts as the tests that its last summary reports, be it Check's, unittest's or this program's. One
that prints no summary counts as one test, and so does a failure that its summary does not explain.
"""
import argparse
import io
import math
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import TextIO

FORM = "{passed} passed, {failed} failed, {skipped} skipped"


def read_counts(lines: list[str]) -> Counter[str] | None:
    counts, ran = None, 0
    for line in lines:
        if found := re.fullmatch(r"(\d+) passed, (\d+) failed, (\d+) skipped", line):
            counts = Counter(passed=int(found[1]), failed=int(found[2]), skipped=int(found[3]))
        elif found := re.fullmatch(r"\d+%: Checks: (\d+), Failures: (\d+), Errors: (\d+)", line):
            failed = int(found[2]) + int(found[3])
            counts = Counter(passed=int(found[1]) - failed, failed=failed)
        elif found := re.match(r"Ran (\d+) tests? in ", line):
            ran = int(found[1])
        elif re.fullmatch(r"(OK|FAILED)( \(.*\))?", line):
            given = Counter({name: int(number) for name, number in re.findall(r"(\w[\w ]*)=(\d+)", line)})
            failed = given["failures"] + given["errors"] + given["unexpected successes"]
            # Subtests fail one by one, though unittest counts their test as one run.
            passed = max(ran - failed - given["skipped"], 0)
            counts = Counter(passed=passed, failed=failed, skipped=given["skipped"])
    return counts


def run(command: str, out: TextIO) -> Counter[str]:
    title = " ".join(command.split())
    title = title if len(title) <= 100 else title[:97] + "..."
    print(f"== {title}", file=out, flush=True)
    start, lines = time.monotonic(), []
    # make's job server travels in inherited descriptors.
    with subprocess.Popen(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          errors="replace", close_fds=False) as process:
        for line in process.stdout or ():
            print(line, end="", file=out, flush=True)
            lines.append(line.strip())
    counts = read_counts(lines) or Counter(passed=int(process.returncode == 0))
    if process.returncode != 0:
        counts["failed"] = max(counts["failed"], 1)
    verdict = "FAILED" if counts["failed"] else "ok"
    print(f"== {verdict} in {time.monotonic() - start:.0f} s: {title}", file=out)
    return counts


def run_then_print(command: str) -> Counter[str]:
    out = io.StringIO()
    counts = run(command, out)
    print(out.getvalue(), end="", flush=True)
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1, help="commands at a time; each then prints as it ends")
    parser.add_argument("--start-by", type=float, default=math.inf, metavar="UNIX_TIME",
                        help="after this, commands are left out and count as skipped")
    parser.add_argument("commands", nargs="+")
    options = parser.parse_args()

    def run_if_in_time(command: str) -> Counter[str]:
        if time.time() > options.start_by:
            print(f"== left out for lack of time: {command}", flush=True)
            return Counter(skipped=1)
        return run_then_print(command) if options.jobs > 1 else run(command, sys.stdout)

    with ThreadPoolExecutor(options.jobs) as pool:
        total = sum(pool.map(run_if_in_time, options.commands), Counter[str]())
    print(FORM.format_map(total))
    return int(total["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
