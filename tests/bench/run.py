#!/usr/bin/env python3
"""Measures every algorithm and layout on one GPU, and prints the table of docs/performance.md.

On the card that the peers were measured on, it also rewrites that page's table and its chart. Bytes a nonce
need NVIDIA's ncu on the PATH and the right to read the card's counters.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

import chart
from traffic import ProfileError, profile, steady_search
from yardsticks import CARD, CASES, Case

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ADIT_BUILD", ROOT / "build"))
PAGE = ROOT / "docs" / "performance.md"
TABLE_START, TABLE_END = "<!-- make bench writes from here -->\n", "<!-- to here -->\n"


@dataclass
class Result:
    device: str
    seconds: float
    nonces: int
    solutions: int
    rate: float
    memory_mib: int
    watts: float | None
    bytes_a_nonce: float | None


def bench_command(adit: str, device: str, case: Case) -> list[str]:
    return [adit, "bench", "--json", "-a", case.algo, "-d", device, "--layout", case.layout, *case.options]


def count_bytes(command: list[str], case: Case) -> float | None:
    """DRAM traffic, with the caches left as a miner has them."""
    if not shutil.which("ncu") or not case.profiled_nonces:
        return None
    try:
        launches, _ = profile(command, case.profiled_nonces)
        if not case.finds_solutions:  # its one launch is followed by the small kernel that delivers the hits
            return launches[-2].dram_bytes / case.profiled_nonces
        return sum(launch.dram_bytes for launch in launches[steady_search([each.name for each in launches])])
    except ProfileError as error:
        print(error, file=sys.stderr)
        return None


def measure(command: list[str], case: Case, seconds: float) -> Result | None:
    run = subprocess.run([*command, "--seconds", str(seconds)], capture_output=True, text=True)
    if run.returncode == 3:
        print(f"skipped: {run.stderr.strip()}", file=sys.stderr)
        return None
    if run.returncode:
        sys.exit(f"{case.algo} failed: {run.stdout}{run.stderr}")
    found = json.loads(run.stdout)
    return Result(found["device"], found["seconds"], found["nonces"], found["solutions"], found["rate"],
                  found["memory_mib"], found.get("watts"), count_bytes(command, case))


def with_prefix(number: float, unit: str) -> str:
    power = max(power for power in range(4) if power == 0 or number >= 1000**power)
    return f"{number / 1000**power:.4g} {['', 'k', 'M', 'G'][power]}{unit}"


def table_row(case: Case, result: Result) -> list[str]:
    pace, comparable = result.nonces / result.seconds, result.device == CARD
    if case.finds_solutions:
        speed = [f"{result.rate:.1f} sol/s", f"{1000 / pace:.3f}",
                 f"{result.solutions / result.nonces:.3f} ± {result.solutions**0.5 / result.nonces:.3f}"]
    else:
        speed = [with_prefix(result.rate, "H/s"), "", ""]
    return [case.algo, case.layout if case.layout != "standard" else "", *speed, str(result.memory_mib),
            f"{result.watts:.0f}" if result.watts else "",
            with_prefix(result.bytes_a_nonce, "B") if result.bytes_a_nonce else "",
            f"{pace / case.peer.pace:.2f}" if comparable and case.peer else "",
            f"{pace / case.limit:.0%}" if comparable and case.limit else ""]


def table(results: list[tuple[Case, Result]]) -> str:
    head = ["Algorithm", "Layout", "Rate", "ms a nonce", "Solutions a nonce", "MiB", "Watts", "Bytes a nonce",
            "Times the peer", "Of the limit"]
    rows = [head, ["---"] * 2 + ["--:"] * (len(head) - 2), *(table_row(*each) for each in results)]
    filled_columns = [column for column in zip(*rows) if any(column[2:])]
    return "".join(f"| {' | '.join(row)} |\n" for row in zip(*filled_columns))


def publish(results: list[tuple[Case, Result]]) -> None:
    before, rest = PAGE.read_text().split(TABLE_START)
    PAGE.write_text(before + TABLE_START + table(results) + TABLE_END + rest.split(TABLE_END)[1])
    bars = [chart.Bar(case.title, case.peer.name, result.nonces / result.seconds / case.peer.pace)
            for case, result in results if case.peer and case.layout != "lean"]
    PAGE.with_suffix(".svg").write_text(chart.draw(f"Speed on an {CARD}, with the best open peer as 1", bars))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algos", nargs="*", help="the others keep the figures that were saved")
    parser.add_argument("--adit", default=str(BUILD / "adit"))
    parser.add_argument("--device", default="0")
    parser.add_argument("--seconds", type=float, default=10, help="for each row")
    parser.add_argument("--saved", type=Path, default=BUILD / "bench.json", help="the figures, as JSON")
    parser.add_argument("--again", action="store_true", help="measure nothing, and show the saved figures")
    options = parser.parse_args()

    saved = json.loads(options.saved.read_text()) if options.algos or options.again else {}
    for case in CASES:
        if not options.again and case.algo in (options.algos or [case.algo]):
            print(f"measuring {case.key}", file=sys.stderr)
            if result := measure(bench_command(options.adit, options.device, case), case, options.seconds):
                saved[case.key] = asdict(result)
                options.saved.write_text(json.dumps(saved, indent=1))
    results = [(case, Result(**saved[case.key])) for case in CASES if case.key in saved]
    if not results:
        sys.exit("nothing was measured: this needs a GPU")
    print(f"{results[0][1].device}\n\n{table(results)}")
    if len(results) == len(CASES) and all(result.device == CARD for _, result in results):
        publish(results)


if __name__ == "__main__":
    main()
