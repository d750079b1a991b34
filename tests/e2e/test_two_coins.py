"""Two miners on one rig of mixed cards, started by the lines of adit@.service."""
import os
import re

import harness
from rig import replace
from test_tuning import TuningCase
from test_units import unit_commands


class MixedRig(TuningCase):
    def setUp(self):
        super().setUp()
        self.set_gpus("good", "good", "good")
        for number, model in enumerate(("7982 NVIDIA GeForce RTX 3070", "3912 NVIDIA GeForce GTX 1650",
                                        "7982 NVIDIA GeForce RTX 3070")):
            replace(self.gpus / f"{number}.model", model)

    def run_unit(self, key, instance):
        for command in unit_commands("adit@.service", key, self.config, instance):
            self.run_standin(*command, status=0)

    def start_instance(self, name):
        self.run_unit("ExecStartPre", name)
        return self.start_standin(*unit_commands("adit@.service", "ExecStart", self.config, name)[0],
                                  env={"STATE_DIRECTORY": self.state})

    def test_two_coins_with_limits_by_model_show_in_one_table(self):
        pools = {"big": self.pool(), "small": self.pool(work=1 << 12)}
        ports = {name: harness.free_port() for name in pools}
        self.config.write_text("worker = %HOSTNAME%\napi = on\n[gpu RTX 3070]\npower-limit = 130\n"
                               "[gpu GTX 1650]\npower-limit = 100\nfan = 70\n")
        for name, algo, size in (("big", "equihash48_5", "8G"), ("small", "sha256d", "4G")):
            (self.home / f"{name}.conf").write_text(f"algo = {algo}\ndevices = {size}\napi = {ports[name]}\n"
                                                    f"[pool]\nurl = {pools[name].url}\nuser = {name}\n")
        big, small = map(self.start_instance, pools)
        for adit, card in ((big, "gpu0"), (big, "gpu2"), (small, "gpu1")):
            adit.wait_for(f"{card}: share accepted")
        self.assertNotRegex(big.log + small.log, "busy")
        self.assertEqual([self.watts(number) for number in range(3)], [130, 100, 130])
        self.assertEqual(pools["small"].logins[0][0], "small." + os.uname().nodename.split(".")[0])

        def table():
            return self.run_adit("status", *(f"127.0.0.1:{port}" for port in ports.values())).stdout
        harness.wait_until(lambda: re.search(r"equihash48_5 .*2/2.*\n.*sha256d .*1/1", table()), table)

        small.stop()
        self.run_unit("ExecStopPost", "small")
        self.assertEqual((self.watts(0), self.changes(1)), (130, {}))

    def test_the_manuals_example_gives_each_coin_its_cards(self):
        page = (harness.ROOT / "docs/service.md").read_text()
        for name, text in re.findall(r"^`/etc/adit/(\w+\.conf)`.*:\n\n```ini\n([^`]*)", page, re.M):
            (self.home / name).write_text(text)
        for name, expected in (("big", "RVN.*8G.*:9477.*RVN_WALLET"),
                               ("small", "BTG.*4G.*:9478.*BTG_WALLET")):
            result = self.run_adit("check-config", "-c", self.config, "--instance", name, status=0)
            self.assertRegex(result.stdout, f"(?s){expected}")
        self.run_unit("ExecStartPre", "big")
        self.assertEqual([self.watts(number) for number in range(3)], [130, 220, 130])

    def test_a_second_miner_says_who_has_the_card(self):
        first = self.mine(self.pool(), "-d", "GTX 1650")
        first.wait_for("share accepted")
        second = self.mine(self.pool(), "-d", "0,1")
        second.wait_for(rf"gpu1 .* is busy: .*process {first.process.pid}")
        self.assertEqual(second.matches("gpu0 .* busy"), [])
