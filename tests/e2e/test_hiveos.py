"""The HiveOS scripts, sourced and run as Hive's wrappers do it."""
import json
import shutil
import signal
import subprocess
import unittest

import harness
from rig import RigCase


@unittest.skipUnless(shutil.which("jq"), "needs jq")
class Hive(RigCase):
    def setUp(self):
        super().setUp()
        # Not under self.home: /dev/shm may forbid running programs.
        self.package = shutil.copytree(harness.ROOT / "config/hiveos", self.folder() / "adit")
        (self.package / "adit").symlink_to(harness.STANDIN)
        manifest = self.package / "h-manifest.conf"
        manifest.write_text(manifest.read_text().replace("/var/log/miner", str(self.home)))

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
                           ("equihash", "equihash200_9"), ("sha256", "sha256d"), ("etchash", "etchash")):
            self.assertTrue(self.configure(ALGO=name, TEMPLATE="w", URL="a:1"))
            self.assertIn(f"algo = {ours}\n",
                          self.run_adit("check-config", "-c", self.package / "hive.conf").stdout)

    def test_a_sheet_that_cannot_be_kept_leaves_no_config(self):
        for wrong in ({"TEMPLATE": "w\nurl = b:2"}, {"TEMPLATE": 'w" #x'}, {"USER_CONFIG": "-w 'open"}):
            sheet = {"ALGO": "scrypt", "TEMPLATE": "w", "URL": "a:1"}
            self.assertTrue(self.configure(**sheet))
            self.assertFalse(self.configure(**sheet | wrong))
            self.assertFalse((self.package / "hive.conf").exists())
