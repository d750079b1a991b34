"""Power limits, clocks and fans, on the stand-in for NVML."""
import os
import shutil
import signal

import harness
from tuning_case import NOBODY, TuningCase, needs_root


class Command(TuningCase):
    def test_each_setting_reaches_its_card_and_reset_takes_it_back(self):
        self.config.write_text("[gpu 1]\npower-limit = 130\nlock-core-clock = 1400\nfan = 70\n"
                               "lock-memory-clock = 5000\ncore-offset = -100\nmemory-offset = 1200\n")
        self.assertIn("gpu1 (0000:01:00.0): power-limit 130 W", self.tune("apply", "-c", self.config).stdout)
        self.assertEqual(self.changes(0), {})
        self.assertEqual(self.changes(1),
                         {"power": 130000, "persistence": 1, "core-lock": 1400, "memory-lock": 5001,
                          "core-offset": -100, "memory-offset": 1200, "fan0": 70, "fan1": 70})
        self.tune("reset")
        self.assertEqual(self.changes(1), {})

    def test_without_settings_nothing_is_touched(self):
        before = set(self.sensors.iterdir())
        for arguments in (["apply"], ["apply", "--temp-stop", 80, "--pl", "off"], ["reset"]):
            self.assertEqual(self.tune(*arguments).stdout, "nothing to change\n")
        self.assertEqual(set(self.sensors.iterdir()), before)

    def test_reset_restores_what_adit_changed_and_only_that(self):
        for name, value in (("power", 180000), ("persistence", 1), ("core-offset", 90)):
            self.control(0, name).write_text(str(value))
        self.tune("apply", "--pl", 150, "--fan", 60)
        self.tune("apply", "--pl", 140)
        self.assertEqual(self.changes(0), {"power": 140000, "persistence": 1, "core-offset": 90})
        self.control(0, "core-lock").write_text("1200")
        self.tune("reset", "-d", 0)
        self.assertEqual(self.changes(0),
                         {"power": 180000, "persistence": 1, "core-offset": 90, "core-lock": 1200})
        self.assertEqual(self.watts(1), 140)

    def test_a_value_outside_the_range_names_the_card_and_the_range(self):
        for option, values, message in (("--pl", "90,150", "power-limit 90 W .* 100 to 240 W"),
                                        ("--cclk", "2500,1500", "210 to 2100 MHz"),
                                        ("--mclk", "1200,810", "7001, 5001, 810, 405 MHz"),
                                        ("--coff", "400,100", "-200 to 300 MHz")):
            result = self.tune("apply", "--fan", 50, option, values, status=1)
            self.assertRegex(result.stderr, rf"gpu0 \(0000:00:00.0\).*{message}")
            self.assertEqual((self.changes(0), self.changes(1)["fan0"]), ({}, 50))

    def test_a_card_that_refuses_or_pretends_is_left_as_it_was(self):
        for fault, message in (("fan1.refuse", "fan 60% was refused"),
                               ("memory-offset.ignore", "did not take")):
            self.control(0, fault).touch()
            result = self.tune("apply", "--pl", 150, "--moff", 500, "--fan", 60, status=1)
            self.assertRegex(result.stderr, f"gpu0 .*{message}")
            self.assertEqual((self.changes(0), self.watts(1)), ({}, 150))
            self.control(0, fault).unlink()

    def test_a_card_that_blocks_the_driver_holds_up_no_other(self):
        self.set_sensor(0, "hang")
        adit = self.start_standin("tune", "apply", "--pl", 150, "--gpu-timeout", 1)
        adit.wait_for("gpu0 .* has not answered")
        self.assertEqual(adit.wait(), 1)
        self.tune("apply", "-d", 1, "--pl", 150)
        self.assertEqual((self.watts(0), self.watts(1)), (220, 150))

    def test_a_list_or_section_that_does_not_fit_sets_nothing(self):
        self.config.write_text("power-limit = 150\n[gpu 2]\nfan = 50\n")
        self.assertIn("gpu0 to gpu1", self.tune("apply", "-c", self.config, status=2).stderr)
        result = self.tune("apply", "--pl", "150,140,130", status=2)
        self.assertIn("has 3 values, but this rig has 2", result.stderr)
        self.assertEqual([self.changes(0), self.changes(1)], [{}, {}])

    def test_a_card_that_drops_out_hands_its_settings_to_no_other(self):
        self.set_gpus("good", "good", "good")
        self.tune("apply")
        (self.gpus / "1").unlink()
        self.tune("apply", "--pl", "150,200,120")
        self.assertEqual([self.watts(number) for number in range(3)], [150, 220, 120])

    def test_an_instance_resets_only_its_own_cards_and_takes_none_from_another(self):
        self.config.write_text("power-limit = 150\n")
        (self.home / "greedy.conf").write_text("power-limit = 200\ndevices = 1\n")
        for card in (0, 1):
            self.tune("apply", "-c", self.config, "--instance", card)
        result = self.tune("apply", "-c", self.config, "--instance", "greedy", status=1)
        self.assertIn("from adit@1", result.stderr)
        self.tune("reset", "--instance", "greedy")
        self.tune("reset", "--instance", 0)
        self.assertEqual((self.watts(0), self.watts(1)), (220, 150))

    @needs_root
    def test_root_trusts_no_file_that_another_user_can_change(self):
        self.config.write_text("power-limit = 150\n")
        for path, spoil, mend in ((self.config, (os.chown, NOBODY, 0), (os.chown, 0, 0)),
                                  (self.config, (os.chmod, 0o646), (os.chmod, 0o644)),
                                  (self.home, (os.chown, NOBODY, 0), (os.chown, 0, 0))):
            spoil[0](path, *spoil[1:])
            self.assertIn(f"can change {path};", self.tune("apply", "-c", self.config, status=2).stderr)
            mend[0](path, *mend[1:])
        self.assertEqual(self.changes(0), {})
        self.tune("apply", "-c", self.config)
        os.chown(self.gpus / "run/adit-tune", NOBODY, 0)
        self.assertEqual(self.tune("reset").stdout, "nothing to change\n")


class UnprivilegedMiner(TuningCase):
    def mine_as_user(self, *arguments):
        if os.geteuid():
            return self.mine(self.pool(), *arguments)
        # The build folder may be closed to that user.
        programs = self.folder()
        for folder in (programs, self.home):
            folder.chmod(0o755)
        shutil.copy(harness.BUILD / "nvml/libnvidia-ml.so.1", programs)
        return self.start("-a", "equihash48_5", "-o", self.pool().url, "-u", "w", *arguments, user=NOBODY,
                          program=shutil.copy(harness.STANDIN, programs),
                          env=self.env | {"LD_LIBRARY_PATH": programs})

    def test_it_mines_only_on_the_cards_that_have_their_settings(self):
        self.set_gpus("good", "good", "good")
        self.tune("apply", "--pl", "90,150,*", status=1)
        adit = self.mine_as_user("--pl", "90,150,140")
        adit.wait_for("gpu0 .*outside this card's range, 100 to 240 W")
        adit.wait_for("gpu2 .*power-limit 140 W has not been set.*sudo adit tune apply")
        adit.wait_for("gpu1: share accepted", count=3)
        self.assertEqual(adit.stop(), 0)
        self.assertEqual(adit.matches("gpu[02]: share"), [])
        self.assertEqual([self.watts(number) for number in range(3)], [220, 150, 220])


@needs_root
class RootMiner(TuningCase):
    def test_a_stop_or_a_crash_gives_the_fans_back(self):
        for number in (signal.SIGTERM, signal.SIGKILL):
            adit = self.mine(self.pool(), "--fan", 65, "--pl", "150,*", start_new_session=True)
            adit.wait_for("share accepted")
            self.assertEqual(self.changes(0), {"power": 150000, "persistence": 1, "fan0": 65, "fan1": 65})
            os.killpg(adit.process.pid, number)
            harness.wait_until(lambda: not self.changes(0) and not self.changes(1), adit.tail)

    def test_a_refusal_keeps_one_card_from_mining_until_a_reload_mends_it(self):
        self.config.write_text("power-limit = 90,150\n")
        adit = self.mine(self.pool(), "-c", self.config)
        adit.wait_for("gpu0 .*100 to 240 W")
        adit.wait_for("gpu1: share accepted", count=3)
        self.assertEqual(adit.matches("gpu0: share"), [])

        self.config.write_text("power-limit = 110,*\n")
        adit.wait_for("gpu0: share accepted", since=self.reload(adit))
        self.assertEqual((self.watts(0), self.changes(1)), (110, {}))
