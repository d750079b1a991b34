#!/usr/bin/env python3
"""Mines against the judge, an independent pool that checks every share, and prints a line for each run.

quirks   plays each quirk that can pass, then TLS and a pool that hangs up
shares   one long run of each algorithm and protocol over TLS, with a new job every second, and adit's
         nonce rate, CPU use and own rate beside the benchmark's and the pool's

Each algorithm is ALGO[:LAYOUT][@HEIGHT], as in equihash144_5:lean or kawpow@4700000. A run of `shares` passes
through a change of epoch, period or table where its algorithm has one. With --devices 0 --parallel 4, four
miners share that GPU. Only this folder, the judge's and the program are needed.

Among the algorithms of `quirks`, "replay" is BeamHash III from adit-standin, which knows eight solutions. It
leaves out the quirks that need a second job's shares or another nonce prefix.
"""

from __future__ import annotations

import argparse
import concurrent.futures
import dataclasses
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import watch

ROOT = Path(__file__).resolve().parents[2]
ETHASH_PROTOCOLS = ("nicehash", "ethproxy")
ETHASH, KAWPOW, AUTOLYKOS = ("ethash", "etchash"), ("kawpow", "firopow", "meowpow"), ("autolykos2",)
BARE_NONCE_WORK_MIN = 16  # a share that is only a nonce passes by luck once in this many times
# For a run of `shares`. Every second job is a new block, and in Autolykos2 that costs a new table.
CHANGES = dict.fromkeys(ETHASH + KAWPOW, "epoch-change") | dict.fromkeys(AUTOLYKOS, "size-change")
JOB_SECONDS = dict.fromkeys(KAWPOW, 0.5) | dict.fromkeys(AUTOLYKOS, 2.0)
# The judge's defaults, which the benchmark has to match.
HEIGHTS = {"kawpow": "7600", "meowpow": "7600", "firopow": "1400", "autolykos2": "614400"}
# Several jobs, and every change in mid-session, fall in a quirk's run. A job that lasted less than a few
# shares would leave a slow device nothing but stale ones.
QUIRK_SHARES, QUIRK_SHARES_A_JOB, QUIRK_SHARE_RATE = 14, 3, 7
CHECK_HASHES = 3  # adit and the judge hash a share again, which counts where a CPU mines KawPow
PERSONALISATIONS = {"equihash144_5": "BgoldPoW", "equihash192_7": "ZcashPoW"}
POOL_NAMES_PERSONALISATION = {"notify-pers", "notify-pers-only", "notify-false", "pers-change"}
HEIGHT_PICKS_ALGORITHM = {"testnet-forks", "fork-crossing"}
HEIGHT_MEANS_BEAMHASH3 = {"no-height", "no-fork-heights"}
REPLAY = [f"--param=input={bytes(range(32)).hex()}", "--param=nonceprefix=000000000000"]
REPLAY += ["--work=1", "--shares=8", "--job-seconds=3"]
DEFAULT_ALGOS = ["replay", "equihash96_5", "sha256d", "etchash", *KAWPOW, "autolykos2"]
# FiroPoW and MeowPow share KawPow's dialect, so by default they play only what their own rules decide.
QUIRKS_OF_KAWPOW_VARIANTS = {"period-change", "epoch-change"}
BEYOND_REPLAY = {"no-prefix", "odd-prefix", "fork-crossing", "difficulty-change", "repeat-job", "pool-codes"}


@dataclasses.dataclass(frozen=True, order=True)
class Solver:
    algo: str
    layout: str = ""
    height: str = ""

    @staticmethod
    def parse(text: str) -> Solver:
        rest, _, height = text.partition("@")
        algo, _, layout = rest.partition(":")
        return Solver(algo, layout, height)

    def __str__(self) -> str:
        return self.algo + f":{self.layout}" * bool(self.layout) + f"@{self.height}" * bool(self.height)

    def layout_options(self) -> list[str]:
        return ["--layout", self.layout] if self.layout else []


@dataclasses.dataclass
class Run:
    solver: Solver
    protocol: str = ""
    quirk: str = ""
    tls: bool = False
    drops: bool = False
    replayed: bool = False

    @property
    def algo(self) -> str:
        return self.solver.algo

    def __str__(self) -> str:
        parts = [str(self.solver), "replay" * self.replayed, self.protocol, self.quirk]
        parts += ["tls" * self.tls, "drops" * self.drops]
        return " ".join(filter(None, parts))

    def connections(self) -> int:
        """A miner that is thrown out could pass by coming back, so the count has to be right too."""
        return 1 + self.drops + (self.quirk == "reconnect") + (self.protocol == "nicehash")

    def algo_options(self) -> list[str]:
        if self.quirk in HEIGHT_PICKS_ALGORITHM or (
            self.quirk in HEIGHT_MEANS_BEAMHASH3 and self.algo == "beamhash3"
        ):
            return ["-a", "beam"]
        if self.algo in PERSONALISATIONS and self.quirk not in POOL_NAMES_PERSONALISATION:
            return ["-a", self.algo, "--pers", PERSONALISATIONS[self.algo]]
        return ["-a", self.algo]


@dataclasses.dataclass
class Bench:
    rate: float = 1
    nonce_rate: float = 1


def judge_command(options: argparse.Namespace, algo: str) -> list[str]:
    return [sys.executable, "-B", str(options.judge / "pool.py"), "--algo", algo]


def quirk_runs(options: argparse.Namespace, solver: Solver, protocol: str) -> list[Run]:
    listing = subprocess.check_output([*judge_command(options, solver.algo), "--list-quirks"], text=True)
    runs = []
    for quirk, text in (line.split(maxsplit=1) for line in listing.splitlines()):
        # adit opens with eth-proxy, so only a pool of the other protocol ever sees a wrong guess.
        only_for = "nicehash" if quirk.startswith("probe-") else text.partition(":")[0]
        if quirk != "login-refused" and (only_for == protocol or only_for not in ETHASH_PROTOCOLS):
            runs.append(Run(solver, protocol, quirk, drops=quirk == "same-job"))
    return [*runs, Run(solver, protocol, tls=True, drops=True)]


def plan(options: argparse.Namespace) -> list[Run]:
    runs = []
    for solver in map(Solver.parse, options.algos):
        for protocol in ETHASH_PROTOCOLS if solver.algo in ETHASH else ("",):
            if solver.algo == "replay":
                every = quirk_runs(options, Solver("beamhash3"), protocol)
                runs += [Run(run.solver, quirk=run.quirk, tls=run.tls, replayed=True)
                         for run in every if run.quirk not in BEYOND_REPLAY]
            elif options.mode == "quirks" and options.algos is DEFAULT_ALGOS and solver.algo in KAWPOW[1:]:
                runs += [Run(solver, quirk=quirk) for quirk in sorted(QUIRKS_OF_KAWPOW_VARIANTS)]
            elif options.mode == "quirks":
                runs += quirk_runs(options, solver, protocol)
            else:
                runs.append(Run(solver, protocol, CHANGES.get(solver.algo, ""), tls=not options.no_tls))
    return [run for run in runs if re.search(options.only, str(run))]


def environment(state: str) -> dict[str, str]:
    """With a state folder of its own, no miner remembers the dialect or the faults of an earlier one."""
    return os.environ | {"STATE_DIRECTORY": state, "XDG_STATE_HOME": state}


def measure(options: argparse.Namespace, solver: Solver) -> Bench | None:
    command = [options.adit, "bench", "-a", solver.algo, "-d", options.devices, *solver.layout_options()]
    command += ["--seconds", options.bench_seconds, "--json"]
    if solver.algo in HEIGHTS:
        command += ["--height", solver.height or HEIGHTS[solver.algo]]
    elif solver.algo in ETHASH:
        command += ["--epoch", str(options.epoch)]
    with tempfile.TemporaryDirectory() as state:
        bench = subprocess.run(command, capture_output=True, text=True, env=environment(state))
    if bench.returncode:
        print(f"FAIL {' '.join(command)}\n{bench.stderr}", flush=True)
        return None
    figures = json.loads(bench.stdout)
    nonce_rate = figures["nonces"] / figures["seconds"]
    return Bench(figures["rate"] or nonce_rate, nonce_rate)  # a few nonces may have no solution


def command_of(options: argparse.Namespace, run: Run, rate: float, api: str) -> list[str]:
    work = max(rate / options.share_rate, BARE_NONCE_WORK_MIN if run.algo in ETHASH + AUTOLYKOS else 1)
    command = [*judge_command(options, run.algo), f"--work={work:.6g}", f"--shares={options.shares}"]
    usual = JOB_SECONDS.get(run.algo, 1)
    if options.mode == "quirks":
        usual = QUIRK_SHARES_A_JOB * (work + CHECK_HASHES * (run.algo in KAWPOW)) / rate
    command += [f"--job-seconds={options.job_seconds or usual:.3g}", f"--timeout={options.timeout}"]
    command += [f"--param={param}" for param in options.param]
    if run.protocol:
        command += [f"--param=protocol={run.protocol}", f"--param=epoch={options.epoch}"]
    if run.solver.height:
        command.append(f"--param=height={run.solver.height}")
    command += [f"--quirk={quirk}" for quirk in options.quirk]
    if run.quirk:
        command.append(f"--quirk={run.quirk}")
    if run.drops:
        command.append(f"--drop-every={options.shares // 2 + 1}")
    command += REPLAY * run.replayed
    program = options.adit + "-standin" * run.replayed
    miner = [program, *run.algo_options(), "-o", "{url}", "-u", "wallet.rig1", "-d", options.devices]
    miner += run.solver.layout_options()
    # The judge answers nothing while it builds a cache.
    miner += ["--submit-timeout", str(options.timeout), "--api", api, *options.adit_option]
    if run.tls:
        return [*command, "--tls", "--", *miner, "--tls-ca", "{cert}"]
    return [*command, "--", *miner]


def play(options: argparse.Namespace, run: Run, bench: Bench | None) -> bool:
    if not bench:
        return False
    began, watched = time.monotonic(), options.mode == "shares"
    api = watch.free_address() if watched else "off"
    with tempfile.TemporaryFile("w+", errors="replace") as log_file, tempfile.TemporaryDirectory() as state:
        judge = subprocess.Popen(command_of(options, run, bench.rate, api), stdout=subprocess.PIPE,
                                 stderr=log_file, text=True, env=environment(state))
        samples = watch.watch(judge, api) if watched else []
        verdict = judge.communicate()[0].strip()
        log_file.seek(0)
        log = log_file.read()
    summary = json.loads(verdict or "{}")
    passed = judge.returncode == 0 and summary["connections"] == run.connections()
    report = f"{'ok  ' if passed else 'FAIL'} {run} ({time.monotonic() - began:.1f} s)"
    if watched or not passed:
        report += f"\n  {verdict}"
    if not passed:
        report += f"\n  bench rate {bench.rate:.6g}, {run.connections()} connections due"
        report += "".join(f"\n  | {line}" for line in log.splitlines()[-25:])
    elif watched:
        report += f"\n  {watch.describe(samples, bench.nonce_rate, summary['pool_side_rate'] or 0)}"
    if options.logs:
        (options.logs / f"{str(run).replace(' ', '-')}.log").write_text(f"{log}{verdict}\n")
    print(report, flush=True)
    return passed


def read_options() -> argparse.Namespace:
    build = os.environ.get("ADIT_BUILD", ROOT / "build")
    shared = Path(os.environ.get("ADIT_SHARED", ROOT.parent / "shared"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("mode", choices=("quirks", "shares"))
    add("algos", nargs="*", default=DEFAULT_ALGOS)
    add("--adit", default=f"{build}/adit")
    add("--judge", type=Path, default=shared / "judge", help="the folder of pool.py")
    add("--devices", default="cpu:1")
    add("--parallel", type=int, default=2, help="judges at a time, each with a miner")
    add("--shares", type=int, help=f"a run; by default {QUIRK_SHARES} for a quirk and otherwise 200")
    add("--share-rate", type=float, help="shares a second to aim for, going by adit bench")
    add("--bench-seconds", default="1")
    add("--job-seconds", type=float)
    add("--timeout", type=int, default=180, help="seconds a run")
    add("--epoch", type=int, default=1, help="Ethash's")
    add("--only", default="", metavar="REGEX", help="picks runs by the names that they print")
    add("--quirk", action="append", default=[], help="one more for every run, as period-jump")
    add("--no-tls", action="store_true", help="for `shares` on a machine without the openssl command")
    add("--param", action="append", default=[], metavar="KEY=VALUE", help="for the judge")
    add("--adit-option", action="append", default=[], help="as in --adit-option=--report-every=5")
    add("--logs", type=Path, help="a folder for each run's whole log")
    options = parser.parse_intermixed_args()
    quirks = options.mode == "quirks"
    options.shares = options.shares or (QUIRK_SHARES if quirks else 200)
    options.share_rate = options.share_rate or (QUIRK_SHARE_RATE if quirks else 25)
    if not (options.judge / "pool.py").exists():
        parser.error(f"there is no judge in {options.judge}: set ADIT_SHARED or --judge")
    return options


def main() -> int:
    options = read_options()
    if options.logs:
        options.logs.mkdir(parents=True, exist_ok=True)
    runs = plan(options)
    solvers = sorted({run.solver for run in runs if not run.replayed})
    with concurrent.futures.ThreadPoolExecutor(options.parallel) as pool:
        # Side by side, as the runs will be, since they share the devices.
        benches = dict(zip(solvers, pool.map(lambda solver: measure(options, solver), solvers)))
        run_benches = [Bench() if run.replayed else benches[run.solver] for run in runs]
        passed = sum(pool.map(lambda run, bench: play(options, run, bench), runs, run_benches))
    print(f"{passed} passed, {len(runs) - passed} failed, 0 skipped")
    return 0 if runs and passed == len(runs) else 1


if __name__ == "__main__":
    sys.exit(main())
