"""A reload that fails leaves the cards with the settings that the miner still runs on."""
import shutil

import harness
from rig import ALGO, replace
from tuning_case import NOBODY, TuningCase, needs_root


@needs_root
class FailedReload(TuningCase):
    def setUp(self):
        super().setUp()
        self.easy = self.pool()
        self.write("power-limit = 150,*")

    def write(self, rig, scheme="tcp"):
        url = f"stratum+{scheme}://{self.easy.address}"
        replace(self.config, f"algo = {ALGO}\n{rig}\n[pool]\nurl = {url}\nuser = w\n")

    def check_refused_and_then_taken(self, adit, *command):
        adit.wait_for("gpu0: share accepted")
        for rig, scheme in (("power-limit = 120,130", "ssl"), ("devices = 1\npower-limit = 130", "ssl")):
            self.write(f"{rig}\ntls-ca = {self.config}", scheme)
            result = self.run_standin(*command, "--pid", adit.process.pid, status=1)
            self.assertIn("old settings stay in force", result.stderr)
            self.assertEqual([self.watts(0), self.watts(1)], [150, 220])
        self.wait_for_more(adit, "gpu0: share accepted")

        self.write("power-limit = 90,130")  # the first card refuses this, which fails no reload
        self.run_standin(*command, "--pid", adit.process.pid, status=0)
        self.assertEqual([self.watts(0), self.watts(1)], [220, 130])
        adit.wait_for("gpu0 .*100 to 240 W")
        self.wait_for_more(adit, "gpu1: share accepted")

    def test_a_miner_that_runs_as_root(self):
        self.check_refused_and_then_taken(self.start_standin("-c", self.config), "reload")

    def test_the_service_whose_miner_has_no_privilege(self):
        folder = self.folder()
        for each in (folder, self.home):
            each.chmod(0o755)
        program = shutil.copy(harness.STANDIN, folder)
        self.tune("apply", "-c", self.config)
        adit = self.start("-c", self.config, program=program, env=self.env, user=NOBODY)
        self.check_refused_and_then_taken(adit, "tune", "apply", "-c", self.config)
