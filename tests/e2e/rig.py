"""A test case with stand-in GPUs, stand-in sensors and a mock pool."""
import contextlib
import json
import os
import re
import signal
from pathlib import Path

import harness
from mock_pool import Pool

ALGO = "equihash48_5"


def uuid(number):
    return f"GPU-{number:08x}-0000-0000-0000-000000000000"


def replace(path, text):
    """In one step, since adit may be reading."""
    draft = path.with_name("draft")
    draft.write_text(text)
    os.replace(draft, path)


def children(adit):
    """The ids of a miner's living child processes, by the names that `ps` shows."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if child := re.search(rf"\((.*)\) [^ZX] {adit.process.pid} ", (process / "stat").read_text()):
                found[child[1]] = int(process.name)
    return found


def is_running(pid):
    try:
        return not re.search(r"\) [ZX] ", Path(f"/proc/{pid}/stat").read_text())
    except OSError:
        return False


class RigCase(harness.Case):
    def setUp(self):
        # In memory, since a stand-in card reads its file for each search.
        self.home = self.folder("/dev/shm")
        self.gpus, self.sensors, self.state = (self.home / name for name in ("gpus", "sensors", "state"))
        self.gpus.mkdir()
        self.sensors.mkdir()
        self.env = {"ADIT_STANDIN_GPUS": self.gpus, "ADIT_NVML": self.sensors,
                    "LD_LIBRARY_PATH": harness.BUILD / "nvml"}

    def set_gpus(self, *behaviours):
        for number, behaviour in enumerate(behaviours):
            replace(self.gpus / str(number), behaviour)

    def set_gpu(self, number, behaviour):
        replace(self.gpus / str(number), behaviour)

    def strike_file(self, number):
        return self.state / f"strikes-{uuid(number)}.json"

    def write_strikes(self, number, **fields):
        self.state.mkdir(exist_ok=True)
        replace(self.strike_file(number), json.dumps({"version": 1} | fields))

    def reload(self, adit):
        since = len(adit.lines)
        adit.signal(signal.SIGHUP)
        adit.wait_for("reloaded the settings", since=since)
        return since

    def set_sensor(self, number, text):
        replace(self.sensors / uuid(number), text)

    def set_cool_sensors(self, count):
        """The first `count` cards read 60 C, 100 W and a fan at 40%."""
        for number in range(count):
            self.set_sensor(number, "60 100000 40")

    def pool(self, **settings):
        pool = Pool(**settings)
        self.addCleanup(pool.close)
        pool.listen()
        return pool

    def start_standin(self, *arguments, env=None, **options):
        return self.start(*arguments, program=harness.STANDIN, env=self.env | (env or {}), **options)

    def run_standin(self, *arguments, status):
        return self.run_adit(*arguments, program=harness.STANDIN, env=self.env, status=status)

    def mine(self, pool, *arguments, algo=ALGO, **options):
        return self.start_standin("-a", algo, "-o", pool.url, "-u", "wallet", "--report-every", 0.2,
                                  "--state-dir", self.state, *arguments, **options)

    def wait_for_more(self, adit, pattern, count=1):
        return adit.wait_for(pattern, count, since=len(adit.lines))
