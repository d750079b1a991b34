"""Signals that must not kill a miner, and the closed terminal that must."""
import contextlib
import os
import resource
import shlex
import signal
import subprocess
import time
from pathlib import Path

import harness
from rig import ALGO, RigCase


def is_running(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"


class Terminal(RigCase):
    """An interactive bash on a terminal of its own, as after logging in with ssh."""

    def setUp(self):
        super().setUp()
        self.set_gpus("good")
        self.easy, self.log = self.pool(), self.home / "log"

    def type_in(self, line):
        """Runs the line, where {} is a miner, and returns the miner's process id once it mines."""
        master, slave = os.openpty()
        self.keyboard = self.enterContext(open(master, "wb", buffering=0))
        self.shell = subprocess.Popen(
            ["setsid", "--ctty", "bash", "--norc", "+o", "history", "-i"],
            stdin=slave, stdout=slave, stderr=slave, env=harness.environment(self.env), cwd=self.home)
        os.close(slave)
        self.addCleanup(self.shell.wait)
        self.addCleanup(self.shell.kill)
        miner = ["sh", "-c", 'echo $$ >pid; exec "$@" >log 2>&1', "-", harness.STANDIN, "-a", ALGO,
                 "-o", self.easy.url, "-u", "w", "--state-dir", self.state]
        self.keyboard.write(line.format(shlex.join(map(str, miner))).encode() + b"\n")
        self.easy.wait_for_shares(1)
        pid = int((self.home / "pid").read_text())
        self.addCleanup(lambda: is_running(pid) and os.kill(pid, signal.SIGKILL))
        return pid

    def expect(self, text, count=1):
        harness.wait_until(lambda: self.log.read_text().count(text) >= count, self.log.read_text)

    def expect_stop(self, pid):
        harness.wait_until(lambda: not is_running(pid), self.log.read_text)
        self.expect("stopping on a signal: Hangup")

    def test_closing_it_stops_a_miner_in_the_foreground(self):
        pid = self.type_in("{}")
        self.keyboard.close()
        self.expect_stop(pid)

    def test_closing_it_stops_a_miner_in_the_shells_place(self):
        pid = self.type_in("exec {}")
        self.keyboard.close()
        self.expect_stop(pid)
        self.assertEqual(self.shell.wait(), 0)

    def test_closing_it_stops_a_miner_in_the_background(self):
        pid = self.type_in("{} &")
        self.keyboard.close()
        self.expect_stop(pid)

    def test_a_shell_that_is_hung_up_before_its_terminal_stops_its_miner(self):
        pid = self.type_in("{} &")
        self.shell.send_signal(signal.SIGHUP)
        self.expect_stop(pid)

    def test_a_sighup_from_its_own_shell_reloads(self):
        self.type_in("{} &")
        self.keyboard.write(b"kill -HUP %1\n")
        self.expect("reloaded the settings")
        self.easy.wait_for_shares(2)

    def test_under_nohup_it_outlives_the_terminal_and_still_reloads(self):
        pid = self.type_in("exec nohup {}")
        self.keyboard.close()
        self.easy.wait_for_shares(10)
        self.assertNotIn("reloaded", self.log.read_text())
        os.kill(pid, signal.SIGHUP)
        self.expect("reloaded the settings")

    def test_a_miner_that_was_left_running_reloads_later(self):
        pid = self.type_in("{} &")
        self.keyboard.write(b"exit\n")
        self.shell.wait()
        time.sleep(4)  # a SIGHUP within 2 s of the terminal's end is taken for its hang-up
        os.kill(pid, signal.SIGHUP)
        self.expect("reloaded the settings")


class Survival(RigCase):
    def test_a_sighup_before_the_config_is_read_waits(self):
        self.set_gpus("good")
        pool, file = self.pool(), self.home / "adit.conf"
        text = f"algo = {ALGO}\n[pool]\nurl = {pool.url}\nuser = w\n"
        os.mkfifo(file)
        adit = self.start_standin("-c", file, "--state-dir", self.state)
        with open(file, "w") as pipe:  # returns when adit has opened it
            adit.signal(signal.SIGHUP)
            file.unlink()
            file.write_text(text)
            pipe.write(text)
        adit.wait_for("reloaded the settings")
        pool.wait_for_shares(1)

    def test_it_mines_on_when_its_log_reaches_the_limit_on_file_size(self):
        self.set_gpus("good")
        pool, log, limit = self.pool(), self.home / "log", 2000
        with open(log, "w") as file:
            adit = self.mine(pool, stdout=file)
        resource.prlimit(adit.process.pid, resource.RLIMIT_FSIZE, (limit, limit))
        harness.wait_until(lambda: log.stat().st_size >= limit, log.read_text)
        pool.wait_for_shares(5)
        self.assertEqual(adit.stop(), 0)
