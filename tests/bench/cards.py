#!/usr/bin/env python3
"""Tells, on an H100, how each layout would fare on the cards that miners own.

traffic          DRAM bytes and instructions by ncu, and the sol/s that they would allow on four RTX cards
turing, ampere   milliseconds a nonce on 32 multiprocessors that have only that generation's room
hopper           milliseconds a nonce on the whole card

`make small-cards` builds the programs that this runs. docs/performance.md has the method and its doubts.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from traffic import Kernel, ProfileError, profile, short_name, steady_search
from yardsticks import CASES

PARTS = ("traffic", "turing", "ampere", "hopper")
SOLUTIONS_A_NONCE = 2
# The shares of a card's peak rates that a kernel is taken to reach.
BANDWIDTH_SHARE, LOGIC_SHARE, ISSUE_SHARE = 0.61, 0.9, 0.8
# The warp instructions that a multiprocessor can start in a cycle: of logic, and of any kind.
LOGIC_RATE, ISSUE_RATE = 2, 4


@dataclass(frozen=True)
class Card:
    name: str
    bytes_a_second: float
    multiprocessors: int
    hertz: float
    published: dict[str, int]  # the best sol/s that we found for any miner

    def seconds(self, kernel: Kernel) -> float:
        cycles = self.multiprocessors * self.hertz
        return max(kernel.dram_bytes / (BANDWIDTH_SHARE * self.bytes_a_second),
                   kernel.logic_instructions / (LOGIC_SHARE * LOGIC_RATE * cycles),
                   kernel.instructions / (ISSUE_SHARE * ISSUE_RATE * cycles))


CARDS = [
    Card("3070", 448e9, 46, 1.8e9, {"beamhash3": 36, "equihash144_5": 110}),
    Card("3080", 760e9, 68, 1.8e9, {"beamhash3": 53, "equihash144_5": 152, "equihash192_7": 61}),
    Card("4070 Ti Super", 672e9, 66, 2.7e9, {"beamhash3": 74, "equihash144_5": 155}),
    Card("4090", 1008e9, 128, 2.7e9, {"beamhash3": 86, "equihash144_5": 210}),
]


def bench_command(program: Path, algo: str, layout: str) -> list[str]:
    return [str(program), "bench", "--json", "-a", algo, "-d", "0", "--layout", layout]


def print_traffic(options: argparse.Namespace, algo: str, layout: str) -> None:
    launches, memory_mib = profile(bench_command(options.build / "adit-hopper", algo, layout), 3)
    kernels = launches[steady_search([launch.name for launch in launches])]
    cells, ratios = [], []
    for card in CARDS:
        rate = SOLUTIONS_A_NONCE / sum(map(card.seconds, kernels))
        cells.append(f"{card.name} {rate:.0f}/{card.published.get(algo, '?')}")
        ratios += [rate / card.published[algo]] if algo in card.published else []
    worst = f"; worst ratio {min(ratios):.3f}" if ratios else ""
    print(f"  traffic  {sum(kernel.dram_bytes for kernel in kernels) / 1e9:.2f} GB, {memory_mib} MiB;",
          "estimated/published sol/s:", ", ".join(cells) + worst)
    for name, group in itertools.groupby(kernels if options.kernels else [], lambda kernel: kernel.name):
        run = list(group)
        # A long run of one name is a sort's many small launches; a short one is a kernel for each round.
        for same in [run] if len(run) > 8 else [[kernel] for kernel in run]:
            print(f"    {name:28} {sum(k.dram_bytes for k in same) / 1e9:6.3f} GB",
                  f"{sum(k.logic_instructions for k in same) / 1e6:7.1f} M logic",
                  f"{sum(k.instructions for k in same) / 1e6:7.1f} M in all")


def print_time(options: argparse.Namespace, room: str, algo: str, layout: str) -> None:
    nonces = options.nonces * (4 if room == "hopper" else 1)
    command = [*bench_command(options.build / f"adit-{room}", algo, layout), "--nonces", str(nonces)]
    # In a small room, the kernels' times also prove that the steering reached the solver's process.
    times_kernels = options.kernels or room != "hopper"
    with tempfile.NamedTemporaryFile("r") as times:
        steering = {"CUDA_SMALL_CARD": room, **({"CUDA_KERNEL_TIMES": times.name} if times_kernels else {})}
        run = subprocess.run(command, env={**os.environ, **steering}, capture_output=True, text=True)
        launches = [line.split(maxsplit=2) for line in times]
    if run.returncode:
        raise ProfileError(f"{run.stdout}{run.stderr}".strip())
    if times_kernels and not launches:
        raise ProfileError("no kernel was timed, so the solver ran without tests/bench/small_card.cu")
    found = json.loads(run.stdout)
    print(f"  {room:8} {1000 * found['seconds'] / found['nonces']:.2f} ms a nonce;",
          f"{found['solutions']} solutions in {found['nonces']} nonces")
    if options.kernels:
        names = [short_name(name.strip()) for _, _, name in launches]
        for name, (milliseconds, blocks, _) in list(zip(names, launches))[steady_search(names)]:
            resident = f", {blocks} resident" if int(blocks) else ""
            print(f"    {name:28} {float(milliseconds):6.2f} ms{resident}")


def main() -> int:
    every_layout = [f"{case.algo}:{case.layout}" for case in CASES if case.finds_solutions]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("layouts", nargs="*", default=every_layout, metavar="ALGO:LAYOUT", help="by default, all")
    add("--only", default=",".join(PARTS), help="some of the four parts, with commas between")
    add("--kernels", action="store_true", help="also print each kernel's figures")
    add("--nonces", type=int, default=20, help="in a small room; the whole card takes four times as many")
    add("--build", type=Path, default=os.environ.get("ADIT_BUILD", Path(__file__).parent / "../../build"))
    options = parser.parse_intermixed_args()
    parts = options.only.split(",")
    if not set(parts) <= set(PARTS) or any(each.count(":") != 1 for each in options.layouts):
        parser.error(f"name layouts as in beamhash3:lean, and parts among {', '.join(PARTS)}")
    options.build = options.build.resolve()

    failed = False
    for algo, layout in (each.split(":") for each in options.layouts):
        print(algo, layout)
        for part in parts:
            try:
                if part == "traffic":
                    print_traffic(options, algo, layout)
                else:
                    print_time(options, part, algo, layout)
            except (ProfileError, FileNotFoundError) as error:
                print(f"  {part:8} failed: {error}")
                failed = True
            sys.stdout.flush()
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
