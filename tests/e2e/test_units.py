"""The systemd units and the service user."""
import re
import shlex
import shutil
import subprocess
import unittest

import harness
from rig import ALGO, RigCase

UNITS = {name: (harness.ROOT / "systemd" / name).read_text() for name in ("adit.service", "adit@.service")}
needs_systemd = unittest.skipUnless(shutil.which("systemd-analyze"), "needs systemd")


def settings(unit):
    return re.findall(r"^(\w+)=(.*)", UNITS[unit], re.M)


def unit_commands(unit, key, config, instance="0000:01:00.0", pid=0):
    """The arguments of each of the unit's lines of that kind."""
    meanings = {"/etc/adit/adit.conf": config, "%i": instance, "${ADIT_API}": "off", "$MAINPID": pid}
    return [[meanings.get(word, word) for word in shlex.split(line)[1:]]
            for name, line in settings(unit) if name == key]


class Units(RigCase):
    def test_the_two_differ_only_where_they_must(self):
        differences = {name for name, _ in set(settings("adit.service")) ^ set(settings("adit@.service"))}
        self.assertEqual(differences,
                         {"Description", "Conflicts", "After", "Environment", "ExecStart", "ExecReload",
                          "ExecStartPre", "ExecStopPost", "SyslogIdentifier"})

    def test_nothing_cuts_cuda_off(self):
        harmful = {"PrivateDevices", "DeviceAllow", "DevicePolicy", "ProtectClock", "ProcSubset",
                   "DynamicUser", "MemoryDenyWriteExecute", "PrivateUsers"}
        self.assertEqual(harmful & dict(settings("adit.service")).keys(), set())

    def test_only_gpu_timeout_limits_the_start_and_only_tune_runs_as_root(self):
        for unit in UNITS:
            self.assertEqual(dict(settings(unit))["TimeoutStartSec"], "infinity")
            as_root = [(name, line.split()[:3]) for name, line in settings(unit) if re.match(r"-?\+", line)]
            self.assertEqual(as_root, [("ExecStartPre", ["-+/usr/bin/adit", "tune", "apply"]),
                                       ("ExecReload", ["+/usr/bin/adit", "tune", "apply"]),
                                       ("ExecStopPost", ["-+/usr/bin/adit", "tune", "reset"])])

    def test_the_config_as_installed_ends_in_the_status_that_stops_restarts(self):
        for unit in UNITS:
            final = int(dict(settings(unit))["RestartPreventExitStatus"])
            command = unit_commands(unit, "ExecStart", harness.ROOT / "config/adit.conf", "0")[0]
            self.assertIn("names no pool", self.run_standin(*command, status=final).stderr)

    def test_an_instance_mines_on_its_own_card_with_a_credential(self):
        self.set_gpus("good", "good")
        pool, config = self.pool(), self.home / "adit.conf"
        config.write_text(f"algo = {ALGO}\ndevices = 0\n[pool]\nurl = {pool.url}\n"
                          "user = w\npass-credential = pool\n")
        (self.home / "pool").write_text("hunter2\n")
        self.env["CREDENTIALS_DIRECTORY"] = self.home
        adit = self.start_standin(*unit_commands("adit@.service", "ExecStart", config)[0])
        pool.wait_for_shares(2)
        self.assertEqual(pool.logins, [["w", "hunter2"]])
        adit.wait_for("0000:01:00.0")
        self.assertNotRegex(adit.log, "0000:00:00.0|hunter2")
        for command in unit_commands("adit@.service", "ExecReload", config, pid=adit.process.pid):
            self.run_standin(*command, status=0)
        adit.wait_for("reloaded the settings")

    def test_the_services_endpoint_is_on_loopback_unless_the_config_says_otherwise(self):
        config = self.home / "adit.conf"
        for line, api in (("", "127.0.0.1:9477"), ("api = off", "off"), ("api = 9500", "127.0.0.1:9500")):
            config.write_text(f"{line}\nalgo = {ALGO}\nurl = w@a:1\n")
            options = unit_commands("adit.service", "ExecStart", config)[0][1:]
            self.assertIn(f"api = {api}\n", self.run_standin("check-config", *options, status=0).stdout)

    @needs_systemd
    def test_systemd_finds_them_sound_and_closed_enough(self):
        for unit, text in UNITS.items():
            file = self.home / unit
            file.write_text(text.replace("/usr/bin/adit", str(harness.ADIT)))
            result = subprocess.run(["systemd-analyze", "verify", "--man=no", file], capture_output=True,
                                    text=True)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertNotIn(str(self.home), result.stderr)
            result = subprocess.run(["systemd-analyze", "security", "--offline=true", "--threshold=30", file],
                                    capture_output=True, text=True)
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    @needs_systemd
    def test_sysusers_makes_the_units_user(self):
        (self.home / "etc").mkdir()
        result = subprocess.run(["systemd-sysusers", "--dry-run", "--root", self.home,
                                 harness.ROOT / "systemd/adit.sysusers"], capture_output=True, text=True,
                                check=True)
        self.assertRegex(result.stderr, f"Creating user '?{dict(settings('adit.service'))['User']}'? ")
