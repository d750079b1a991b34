"""Cards that fault, hang, crawl, lie, overheat or are too small."""
import json
import time

import harness
from rig import ALGO, RigCase, uuid


class Faults(RigCase):
    def strike_file(self, number):
        return self.state / f"strikes-{uuid(number)}.json"

    def write_strikes(self, number, text):
        self.state.mkdir(exist_ok=True)
        self.strike_file(number).write_text(text)

    def test_a_card_that_keeps_faulting_is_struck_alone_and_then_benched(self):
        pool = self.pool()
        for strike in (1, 2, 3):
            self.set_gpus("good", "good")
            adit = self.mine(pool)
            adit.wait_for("gpu1: share accepted")
            self.set_gpus("good", "fail")
            self.assertEqual(adit.wait(), 3)
            self.assertIn("gpu1 (0000:01:00.0) is lost: CUDA error 700", adit.log)
            self.assertIn(f"gpu1 (0000:01:00.0): strike {strike} of 3", adit.log)
            self.assertEqual(list(self.state.iterdir()), [self.strike_file(1)])

        adit = self.mine(pool)
        adit.wait_for("gpu0: share accepted")
        adit.wait_for("total: ", count=3)
        for report in adit.matches("total: .*"):
            self.assertRegex(report[0], r"gpu1 benched for (59 min|1 h 00 min|5\d min) more")
        self.assertEqual(adit.stop(), 0)
        self.assertIn("benched for", self.run_standin("devices", "--state-dir", self.state, status=0).stdout)

    def test_the_shares_in_hand_are_sent_before_the_exit(self):
        self.set_gpus("brittle")
        pool = self.pool(work=1)
        self.assertEqual(self.mine(pool, "--layout", "lean").wait(), 3)
        harness.wait_until(lambda: pool.shares, lambda: "the share never came")

    def test_a_rig_whose_only_card_is_benched_waits_for_it(self):
        self.set_gpus("good")
        self.write_strikes(0, json.dumps({"version": 1, "faults": [int(time.time()) - 3597] * 3}))
        adit = self.mine(self.pool())
        adit.wait_for("gpu0: share accepted")
        if adit.matches("benched for"):  # unless the start itself took those three seconds
            self.assertIn("has sat out its time", adit.log)

    def test_a_damaged_record_is_reported_and_then_replaced(self):
        self.set_gpus("good")
        self.write_strikes(0, '{"version": 1, "fau')
        adit = self.mine(self.pool())
        adit.wait_for("share accepted")
        self.assertRegex(adit.log, "warning: gpu0: ignoring .* is damaged")
        self.set_gpus("fail")
        self.assertEqual(adit.wait(), 3)
        self.assertEqual(len(json.loads(self.strike_file(0).read_text())["faults"]), 1)

    def test_a_hung_card_is_not_waited_for(self):
        self.set_gpus("good", "good")
        adit = self.mine(self.pool(), "--gpu-timeout", 1.5)
        adit.wait_for("gpu0: share accepted")
        self.set_gpus("hang")
        self.assertEqual(adit.wait(), 3)
        self.assertRegex(adit.log, r"gpu0 \(0000:00:00.0\) is lost: it hangs.*reboot")
        self.assertRegex(adit.last_report(), "total: .*gpu0 lost")
        self.assertEqual(list(self.state.iterdir()), [self.strike_file(0)])

    def test_a_card_that_hangs_or_faults_as_it_starts_is_struck_too(self):
        for strike, (behaviour, seconds, cause) in enumerate((("stuck", 0.1, "it hangs"),
                                                              ("crash", 60, "CUDA error 719")), 1):
            self.set_gpus(behaviour)
            adit = self.mine(self.pool(), "--gpu-timeout", seconds)
            self.assertEqual(adit.wait(), 3)
            self.assertIn(f"is lost: {cause}", adit.log)
            self.assertIn(f"strike {strike} of 3", adit.log)

    def test_a_crawling_card_is_given_up(self):
        self.set_gpus("good")
        adit = self.mine(self.pool(), "--gpu-timeout", 1.5)
        adit.wait_for(r"gpu0: [\d.]+ sol/s", count=10)
        self.set_gpus("crawl")
        self.assertEqual(adit.wait(), 3)
        self.assertRegex(adit.log, r"gpu0 .* is lost: it crawls at \d\.\d%")

    def test_a_chosen_card_that_is_gone_keeps_its_slot(self):
        self.set_gpus("good")
        adit = self.mine(self.pool(), "-d", "0,1")
        adit.wait_for("gpu0: share accepted")
        self.wait_for_more(adit, "total: .*gpu1 lost")
        self.assertRegex(adit.log, "error: gpu1 is not there.*reboot")

    def test_a_card_that_is_gone_after_its_fault_does_too_until_a_reboot(self):
        self.set_gpus("good")
        for number, when in ((0, time.time()), (1, time.time()), (2, 1000000000)):
            self.write_strikes(number, json.dumps({"version": 1, "faults": [int(when)]}))
        adit = self.mine(self.pool())
        adit.wait_for("gpu0: share accepted")
        self.wait_for_more(adit, r"total: .* s; missing lost$")
        self.assertEqual([found[1] for found in adit.matches(r"error: (\S+) is not there")], [uuid(1)])


class WrongResults(RigCase):
    def test_false_results_are_counted_for_the_card_and_never_sent(self):
        self.set_gpus("good", "good")
        pool = self.pool(work=1)
        adit = self.mine(pool)
        adit.wait_for("gpu1: share accepted")
        self.set_gpus("good", "lie")
        adit.wait_for(r"gpu1 \(0000:01:00.0\): 1 of \d+ results were invalid.*overclocking")
        self.wait_for_more(adit, "gpu1: .*invalid [1-9]")
        self.assertEqual(adit.stop(), 0)
        self.assertRegex(adit.last_report("gpu0"), "gpu0: .*invalid 0")
        self.assertEqual(len(adit.matches("results were invalid")), 1)
        self.assertEqual([share for share in pool.shares if "ffffffff" in share[2]], [])

    def test_a_run_of_false_results_builds_the_solver_again(self):
        self.set_gpus("good")
        adit = self.mine(self.pool())
        adit.wait_for("share accepted")
        self.set_gpus("rot")
        adit.wait_for("invalid results in a row")
        adit.wait_for("gpu0: ready for", count=2)
        self.wait_for_more(adit, "share accepted", count=3)

    def test_a_card_that_stops_finding_anything_is_tested_again(self):
        self.set_gpus("good")
        adit = self.mine(self.pool())
        adit.wait_for("share accepted")
        self.set_gpus("blind")
        self.assertEqual(adit.wait(), 3)
        self.assertRegex(adit.log, "(?s)no longer finds anything.*failed the known-answer test")

    def test_cards_that_are_too_small_or_fail_their_test_are_skipped(self):
        self.set_gpus("small", "lie", "blind", "good")
        adit = self.mine(self.pool())
        adit.wait_for(r"error: gpu0 \(0000:00:00.0\): found 512 MiB free; Equihash 48,5 needs 1024 MiB")
        adit.wait_for("error: gpu1 .* failed the known-answer test .*1 invalid.*overclocking")
        adit.wait_for("error: gpu2 .* failed the known-answer test .* 0 of 2")
        adit.wait_for("total: .*gpu0 unusable; gpu1 unusable; gpu2 unusable")
        self.wait_for_more(adit, "gpu3: share accepted")
        self.assertEqual({found[1] for found in adit.matches(r"error: (\w+)")}, {"gpu0", "gpu1", "gpu2"})

    def test_a_card_that_the_build_has_no_code_for_is_skipped_and_not_struck(self):
        self.set_gpus("foreign", "good")
        adit = self.mine(self.pool(), "--layout", "lean")
        adit.wait_for("error: gpu0 .* found no code for this card")
        self.wait_for_more(adit, "total: .*gpu0 unusable")
        self.wait_for_more(adit, "gpu1: share accepted")
        self.assertFalse(self.state.exists())
        result = self.run_standin("bench", "-a", ALGO, "--layout", "lean", "--nonces", 5, status=0)
        self.assertNotIn("is lost", result.stderr)

    def test_with_no_usable_card_it_exits_even_without_a_pool(self):
        self.set_gpus("small", "lie")
        result = self.run_standin("-a", ALGO, "-o", f"127.0.0.1:{harness.free_port()}", "-u", "w", status=3)
        self.assertIn("none of the 2 devices can be used", result.stderr)


class Heat(RigCase):
    def test_a_hot_card_pauses_until_the_lower_mark_and_that_is_no_hang(self):
        self.set_gpus("good", "good")
        self.set_sensor(0, "65 180500 40")
        self.set_sensor(1, "60 100000 -1")
        adit = self.mine(self.pool(), "--temp-stop", 80, "--temp-start", 70, "--gpu-timeout", 1.5)
        adit.wait_for(r"gpu0: [\d.]+ sol/s, 65 C, fan 40%, 18[01] W, [\d.]+ sol/s a watt")
        adit.wait_for(r"total: .*, 28[01] W")
        self.set_sensor(0, "80 180500 100")
        adit.wait_for(r"gpu0 \(0000:00:00.0\): paused at 80 C")
        self.set_sensor(0, "71 20000 100")
        adit.wait_for("gpu0: hot, 71 C", count=4)
        paused = len(adit.lines)
        self.wait_for_more(adit, "gpu1: share accepted", count=3)
        self.assertEqual(adit.matches("gpu0: share", since=paused), [])
        self.set_sensor(0, "70 20000 100")
        adit.wait_for("gpu0 .* resumes at 70 C")
        self.wait_for_more(adit, "gpu0: share accepted")

    def test_a_limit_that_cannot_be_enforced_is_said_loudly(self):
        self.set_gpus("good", "good", "good")
        self.set_sensor(0, "hang")
        self.set_sensor(1, "-1 100000 40")
        self.set_sensor(2, "90 100000 40")
        adit = self.mine(self.pool(), "--temp-stop", 80, "-d", "0,1,2,cpu:1")
        adit.wait_for("error: cpu: .* CANNOT BE ENFORCED, and it runs unguarded")
        adit.wait_for("error: gpu1 .* CANNOT BE ENFORCED, and it runs unguarded")
        adit.wait_for("gpu2 .* paused at 90 C")
        self.set_sensor(2, "lost")
        adit.wait_for("error: gpu2 .* CANNOT BE ENFORCED, and it stays paused")
        self.wait_for_more(adit, "gpu0: share accepted")
