"""The HiveOS scripts, sourced and run as Hive's wrappers do it."""
import contextlib
import json
import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

import harness
from rig import RigCase

# What Hive's miner-run does with a custom miner: it makes the config once, and then starts the miner again
# whenever it ends. Nothing here handles a signal.
MINER_RUN = """
. "$0/h-manifest.conf"; . "$0/h-config.sh"
cd "$0"
while true; do
    "$0/h-run.sh"
    echo "exited, and will be started again"
    sleep 0.1
done
"""


@unittest.skipUnless(shutil.which("jq"), "needs jq")
class HiveCase(RigCase):
    def setUp(self):
        super().setUp()
        # Not under self.home: /dev/shm may forbid running programs.
        self.package = shutil.copytree(harness.ROOT / "config/hiveos", self.folder() / "adit")
        (self.package / "adit").symlink_to(harness.STANDIN)
        manifest = self.package / "h-manifest.conf"
        manifest.write_text(manifest.read_text().replace("/var/log/miner", str(self.home)))
        self.addCleanup(self.kill_leftovers)

    def processes(self):
        """Whatever a test has started works in the package's folder, even in a session of its own."""
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (process / "cwd").readlink() == self.package:
                    found[int(process.name)] = (process / "cmdline").read_text().replace("\0", " ")
        return found

    def kill_leftovers(self):
        for pid in self.processes():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def source(self, script, then, **sheet):
        """From inside a function and from another folder. Returns what `then` printed."""
        program = f'hive() {{ . "$0/h-manifest.conf"; . "$0/{script}"; }}; hive; {then}'
        return subprocess.check_output(["bash", "-c", program, self.package], cwd=self.home, text=True,
                                       env=harness.environment(self.env | sheet), stderr=subprocess.DEVNULL)

    def configure(self, **sheet):
        return self.source("h-config.sh", "echo $?",
                           **{f"CUSTOM_{name}": sheet[name] for name in sheet}) == "0\n"

    def stats(self):
        khs, stats = self.source("h-stats.sh", 'echo "$khs"; echo "$stats"').splitlines()
        return float(khs), json.loads(stats)


class FlightSheet(HiveCase):
    def test_a_flight_sheet_mines_and_reports_with_its_text_kept_as_text(self):
        self.set_gpus(*["good"] * 11)
        self.set_sensor(10, "66 150000 55")
        pool = self.pool()
        user, password = "COIN:w.rig #1 $(touch ran) `touch ran` 'a'\"b\" *", " c=BTG ;$HOME \\n\" #x"
        self.assertTrue(self.configure(
            ALGO="equihash 48/5", TEMPLATE=f" {user}\r\n", PASS=password,
            URL=f"127.0.0.1:{harness.free_port()}\r\n{pool.url}\n",
            USER_CONFIG=f"--devices 1 10\r\n--api {harness.free_port()} --state-dir '$(touch ran); *'"))
        self.assertEqual((self.package / "hive.conf.pass").stat().st_mode & 0o077, 0)
        self.assertEqual(self.stats(), (0, None))

        adit = self.start(program=self.package / "h-run.sh", env=self.env, cwd=self.package)
        pool.wait_for_shares(2)
        self.assertEqual(pool.logins, [[user, password]])

        def mining():
            khs, stats = self.stats()
            return stats and all(stats["hs"]) and stats["ar"][0] and any(stats["temp"]) and (khs, stats)
        khs, stats = harness.wait_until(mining, adit.tail)
        self.assertAlmostEqual(khs, sum(stats["hs"]) / 1000)
        self.assertEqual([stats[key] for key in ("hs_units", "temp", "fan", "bus_numbers", "algo")],
                         ["hs", [0, 66], [0, 55], [1, 10], "equihash 48/5"])
        self.assertIsInstance(stats["uptime"], int)
        self.assertIn(stats["ver"], self.run_adit("--version").stdout)

        self.assertEqual(adit.stop(signal.SIGINT), -signal.SIGINT)
        self.assertIn("accepted", (self.home / "adit/adit.log").read_text())
        self.assertEqual([*self.home.rglob("ran"), *self.package.rglob("ran")], [])

    def test_hives_names_of_algorithms_are_understood(self):
        for name, ours in (("beamhashv3", "beamhash3"), ("equihash 150/5/3", "beamhash2"),
                           ("equihash 150/5", "beamhash1"), ("Equihash 144/5", "equihash144_5"),
                           ("equihash", "equihash200_9"), ("sha256", "sha256d"),
                           *((same, same) for same in ("etchash", "kawpow", "firopow", "meowpow",
                                                       "autolykos2"))):
            self.assertTrue(self.configure(ALGO=name, TEMPLATE="w", URL="a:1"))
            self.assertIn(f"algo = {ours}\n",
                          self.run_adit("check-config", "-c", self.package / "hive.conf").stdout)

    def test_comments_in_the_extra_arguments_are_skipped_and_the_endpoint_stays_on(self):
        self.assertTrue(self.configure(ALGO="scrypt", TEMPLATE="w", URL="a:1", USER_CONFIG=(
            "# the farm's flags\n--worker 'rig #1' # --worker old\n#--tstop 60\n--tstop 70 --apiport 0")))
        flags = (self.package / "hive.conf.flags").read_text().split("\0")[:-1]
        settings = self.run_adit("check-config", "-c", self.package / "hive.conf", *flags, status=0).stdout
        for line in ('worker = "rig #1"', "temp-stop = 70", "api = 127.0.0.1:9477"):
            self.assertIn(line + "\n", settings)

    def test_the_statistics_carry_each_cards_invalid_results(self):
        self.set_gpus("good", "good")
        self.assertTrue(self.configure(ALGO="equihash 48/5", TEMPLATE="w", URL=self.pool().url,
                                       USER_CONFIG=f"--api {harness.free_port()}"))
        adit = self.start(program=self.package / "h-run.sh", env=self.env, cwd=self.package)
        self.addCleanup(adit.stop)
        adit.wait_for("gpu1: share accepted")
        self.set_gpu(1, "lie")
        counts = harness.wait_until(lambda: (stats := self.stats()[1]) and stats["ar"][2] and stats["ar"],
                                    adit.tail)
        self.assertEqual(counts[3], f"0;{counts[2]}")

    def test_a_sheet_that_cannot_be_kept_leaves_no_config(self):
        for wrong in ({"TEMPLATE": "w\nurl = b:2"}, {"TEMPLATE": 'w" #x'}, {"USER_CONFIG": "-w 'open"}):
            sheet = {"ALGO": "scrypt", "TEMPLATE": "w", "URL": "a:1"}
            self.assertTrue(self.configure(**sheet))
            self.assertFalse(self.configure(**sheet | wrong))
            self.assertFalse((self.package / "hive.conf").exists())


class MinerRun(HiveCase):
    """Hive runs its loop in a window of screen. `miner stop` types Ctrl-C there, and later closes it."""

    def setUp(self):
        super().setUp()
        self.set_gpus("good", "good")
        self.set_cool_sensors(2)
        self.port = harness.free_port()

    def start_sheet(self, wallet):
        """Returns the pool, once it has a share."""
        pool = self.pool()
        # Hive runs its miners as root, and then a fixed fan adds the process that gives it back.
        sheet = {"CUSTOM_ALGO": "equihash 48/5", "CUSTOM_TEMPLATE": wallet, "CUSTOM_URL": pool.url,
                 "CUSTOM_USER_CONFIG": f"--api {self.port} --fan {'off' if os.geteuid() else 70}"}
        self.window, terminal = os.openpty()
        self.loop = subprocess.Popen(
            ["setsid", "--ctty", "bash", "-c", MINER_RUN, self.package],
            stdin=terminal, stdout=terminal, stderr=terminal, env=harness.environment(self.env | sheet))
        os.close(terminal)
        self.screen = b""
        os.set_blocking(self.window, False)
        self.wait_until(lambda: pool.logins and b"share accepted" in self.screen)
        return pool

    def wait_until(self, condition):
        """Reads the window meanwhile, as screen does."""
        def read_and_check():
            with contextlib.suppress(OSError):
                while self.window is not None and (text := os.read(self.window, 1 << 16)):
                    self.screen += text
            return condition()
        harness.wait_until(read_and_check, lambda: f"{self.processes()}\n{self.screen[-2000:]!r}")

    def close_window(self):
        os.close(self.window)
        self.window = None

    def expect_nothing_left(self):
        self.wait_until(lambda: self.loop.poll() is not None and not self.processes())
        self.assertEqual({file.read_text().strip() for file in self.sensors.glob("*.fan0")} - {"0"}, set())

    def test_a_stop_and_a_new_flight_sheet_leave_no_process_behind(self):
        old = self.start_sheet("old")
        os.write(self.window, b"\x03")
        self.expect_nothing_left()
        self.assertNotIn(b"started again", self.screen)
        self.close_window()

        new = self.start_sheet("new")
        self.wait_until(lambda: self.stats()[1])
        self.assertNotIn(b"busy", self.screen)
        self.close_window()
        self.expect_nothing_left()
        self.assertEqual([[login[0] for login in pool.logins] for pool in (old, new)], [["old"], ["new"]])

    def test_a_miner_that_crashes_is_started_again_and_then_stopped(self):
        pool = self.start_sheet("w")
        os.kill(next(pid for pid, line in self.processes().items() if "adit mine" in line), signal.SIGKILL)
        self.wait_until(lambda: len(pool.logins) == 2)
        os.write(self.window, b"\x03")
        self.expect_nothing_left()
        self.close_window()
