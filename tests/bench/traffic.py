"""What each kernel of one search moves and computes, as NVIDIA's profiler ncu counts it."""

from __future__ import annotations

import csv
import json
import re
import subprocess
from dataclasses import dataclass

METRICS = ("dram__bytes.sum", "sm__inst_executed_pipe_alu.sum", "sm__inst_executed.sum")


@dataclass
class Kernel:
    name: str
    dram_bytes: float
    logic_instructions: float  # of whole warps, as are the next
    instructions: float


class ProfileError(Exception):
    pass


def short_name(signature: str) -> str:
    """A kernel's name without its result type, namespace, template arguments and parameters."""
    plain = re.sub(r"^void |\(anonymous namespace\)|<unnamed>", "", signature)
    return re.split(r"[<(]", plain)[0].split("::")[-1]


def steady_search(names: list[str]) -> slice:
    """Where the last search but one lies among a run's launches. The very last has no next nonce to hash."""
    ends = [place + 1 for place, name in enumerate(names) if name == "deliver"]
    if len(ends) < 3:
        raise ProfileError(f"found {len(ends)} searches, and 3 are needed")
    return slice(ends[-3], ends[-2])


def profile(bench_command: list[str], nonces: int) -> tuple[list[Kernel], int]:
    """Every launch of an `adit bench --json`, with caches as a miner has them, and the solver's MiB."""
    run = subprocess.run(
        ["ncu", "--csv", "--clock-control", "none", "--cache-control", "none", "--print-units", "base",
         "--metrics", ",".join(METRICS), *bench_command, "--nonces", str(nonces), "--gpu-timeout", "10000"],
        capture_output=True, text=True)
    lines = run.stdout.splitlines()
    launches: dict[tuple[str, str, str], dict[str, float]] = {}
    for row in csv.DictReader(line for line in lines if line.startswith('"')):
        counts = launches.setdefault((row["Process ID"], row["ID"], row["Kernel Name"]), {})
        counts[row["Metric Name"]] = float(row["Metric Value"].replace(",", ""))
    if run.returncode or not launches:
        raise ProfileError(f"ncu counted nothing: {run.stdout[:300]}{run.stderr[-300:]}")
    kernels = [Kernel(short_name(name), *(counts[metric] for metric in METRICS))
               for (_, _, name), counts in launches.items()]
    return kernels, next(json.loads(line)["memory_mib"] for line in lines if line.startswith("{"))
