"""`adit reload`, which brings the outcome of a reload to `systemctl reload`."""
import os
import signal
import socket
import subprocess
import sys
import unittest

import harness
from rig import ALGO, RigCase, replace


class ReloadCommand(RigCase):
    def setUp(self):
        super().setUp()
        self.set_gpus("good", "good")
        self.easy, self.file = self.pool(), self.home / "adit.conf"
        replace(self.file, self.settings("old"))
        self.adit = self.start_standin("-c", self.file, "--state-dir", self.state)
        self.adit.wait_for("share accepted")
        self.command = ("reload", "--pid", self.adit.process.pid)

    def settings(self, wallet, rig="devices = 0"):
        return f"algo = {ALGO}\n{rig}\n[pool]\nurl = {self.easy.url}\nuser = {wallet}\n"

    def wait_for_wallets(self, *wallets):
        harness.wait_until(lambda: len(self.easy.logins) >= len(wallets), self.adit.tail)
        self.easy.wait_for_shares(2)
        self.assertEqual(tuple(login[0] for login in self.easy.logins), wallets)

    def hold_up_the_next_reading(self):
        self.file.unlink()
        os.mkfifo(self.file)

    def test_it_succeeds_once_the_new_settings_are_in_force(self):
        replace(self.file, self.settings("new"))
        self.run_adit(*self.command, status=0)
        self.wait_for_wallets("old", "new")

    def test_it_fails_with_the_cause_and_nothing_changes(self):
        port, log = harness.free_port(), self.home / "absent/log"
        for rig, cause in (("devices = 7", "gpu7"), ("devices = 0\nlayout = tall", "no layout"),
                           ("devices = 0\ntemp-stopp = 80", "adit.conf:3"),
                           (f"devices = 0\nlog-file = {log}", str(log)),
                           (f"devices = 0\napi = {port}\ntls-ca = {self.file}", "adit.conf")):
            with self.subTest(rig=rig):
                text = self.settings("new", rig)
                replace(self.file, text.replace("tcp", "ssl") if "tls" in rig else text)
                self.assertRegex(self.run_adit(*self.command, status=1).stderr,
                                 f"old settings stay in force: .*{cause}")
        self.assertRaises(ConnectionRefusedError, socket.create_connection, ("127.0.0.1", port))
        self.wait_for_wallets("old")

    def test_a_new_pipe_of_certificates_is_refused_and_not_waited_for(self):
        os.mkfifo(self.home / "pipe")
        replace(self.file, self.settings("new", "devices = 0\ntls-ca = pipe").replace("tcp", "ssl"))
        self.assertIn("is a pipe", self.run_adit(*self.command, status=1).stderr)
        self.wait_for_wallets("old")

    def test_a_caller_during_a_reload_gets_the_outcome_of_the_next(self):
        self.hold_up_the_next_reading()
        self.adit.signal(signal.SIGHUP)
        with open(self.file, "w") as pipe:
            replace(self.file, self.settings("new", "devices = 7"))
            caller = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
            caller.settimeout(harness.PATIENCE)
            caller.connect(f"\0adit/reload/{self.adit.process.pid}")
            self.easy.wait_for_shares(3)
            pipe.write(self.settings("second"))
        self.assertIn(b"gpu7", caller.recv(4096))
        self.wait_for_wallets("old", "second")

    def test_a_stop_during_a_reload_is_a_failure(self):
        self.hold_up_the_next_reading()
        caller = self.start(*self.command)
        with open(self.file, "w"):
            self.assertEqual(self.adit.stop(), 0)
        self.assertEqual(caller.wait(), 1)
        self.assertIn("the miner is stopping", caller.log)

    def test_a_process_that_is_no_miner_is_left_alone(self):
        self.assertIn("takes no reloads", self.run_adit("reload", "--pid", os.getpid(), status=1).stderr)
        self.adit.stop()
        self.assertIn("there is no process", self.run_adit(*self.command, status=1).stderr)
        self.assertIn("--pid", self.run_adit("reload", status=2).stderr)

    @unittest.skipUnless(os.geteuid() == 0, "needs root, to act as another user")
    def test_another_user_may_not_reload(self):
        script = ("import os, socket; os.setuid(65534); s = socket.socket(1, socket.SOCK_SEQPACKET); "
                  f"s.connect('\\0adit/reload/{self.adit.process.pid}'); print(s.recv(4096))")
        self.assertIn("only root", subprocess.check_output([sys.executable, "-c", script], text=True))
        self.assertNotIn("reload", self.adit.log)

    def test_only_the_settings_that_were_checked_are_used(self):
        """The file is whole for one reading, and half saved from then on."""
        self.hold_up_the_next_reading()
        self.adit.signal(signal.SIGHUP)
        with open(self.file, "w") as pipe:
            replace(self.file, "algo = equi")
            pipe.write(self.settings("new", "devices = 1"))
        self.adit.wait_for("gpu1: share accepted")
        self.wait_for_wallets("old", "new")
