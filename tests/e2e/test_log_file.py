"""--log-file, and the rules for logrotate that go with it."""
import gzip
import json
import os
import re
import shutil
import subprocess
import unittest

import harness
from rig import ALGO, RigCase, replace

LOGROTATE = shutil.which("logrotate", path=os.environ["PATH"] + ":/usr/sbin")


class LogFile(RigCase):
    def setUp(self):
        super().setUp()
        self.set_gpus("good")
        self.easy, self.log = self.pool(), self.home / "adit.log"

    def wait_in(self, file, text):
        harness.wait_until(lambda: file.exists() and text in file.read_text(), lambda: f"{text!r} in {file}")

    @unittest.skipUnless(LOGROTATE, "needs logrotate")
    def test_logrotate_loses_no_line(self):
        self.log.write_text("an earlier run\n")
        rules = self.home / "rules"
        shipped = (harness.ROOT / "systemd/adit.logrotate").read_text()
        rules.write_text(re.sub(r" *su .*\n", "", shipped.replace("/var/log/adit", str(self.home))))
        rules.chmod(0o644)
        adit = self.mine(self.easy, "--log-file", self.log)
        for _ in range(3):
            self.wait_in(self.log, "total: ")
            subprocess.run([LOGROTATE, "--force", "--state", self.home / "rotated", rules], check=True)
        self.assertEqual(adit.stop(), 0)
        old = b"".join(gzip.decompress((self.home / f"adit.log.{n}.gz").read_bytes()) for n in (3, 2))
        whole = old.decode() + (self.home / "adit.log.1").read_text() + self.log.read_text()
        # Each copy of a line gets its own time stamp, and a second can end between the two.
        self.assertEqual([line[20:] for line in whole.splitlines()[1:]], [line[20:] for line in adit.lines])
        self.assertTrue(whole.startswith("an earlier run\n20"))

    def test_a_truncated_file_gets_no_hole(self):
        self.mine(self.easy, "--log-file", self.log)
        self.wait_in(self.log, "share accepted")
        os.truncate(self.log, 0)
        self.wait_in(self.log, "share accepted")
        self.assertNotIn("\0", self.log.read_text())

    def test_a_reload_moves_it_and_changes_its_format(self):
        file, other = self.home / "adit.conf", self.home / "other.log"
        pool = f"algo = {ALGO}\n[pool]\nurl = {self.easy.url}\nuser = w\n"
        replace(file, "log-file = adit.log\n" + pool)
        adit = self.start_standin("-c", file, "--state-dir", self.state)
        self.wait_in(self.log, "share accepted")
        replace(file, "log-file = other.log\nlog-format = json\n" + pool)
        self.run_adit("reload", "--pid", adit.process.pid, status=0)
        self.wait_in(other, '"event":"share"')
        self.assertEqual(adit.stop(), 0)
        self.assertIn("reloaded the settings",
                      [json.loads(line)["message"] for line in other.read_text().splitlines()])

    def test_a_wrong_path_is_refused_and_a_full_disk_stops_no_mining(self):
        adit = self.mine(self.easy, "--log-file", self.home / "absent/log")
        self.assertEqual(adit.wait(), 2)
        self.assertIn("absent/log: No such file", adit.log)
        adit = self.mine(self.easy, "--log-file", "/dev/full")
        adit.wait_for("share accepted", count=5)
        adit.wait_for("cannot write to the log file /dev/full: No space")
        self.assertEqual(len(adit.matches("cannot write")), 1)
