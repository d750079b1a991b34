"""Cards that lie, overheat, fall behind or are too small."""
import harness
from rig import ALGO, RigCase
from test_mining import EPOCH_1_SEED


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
        adit.wait_for("gpu0: unusable.*; found 512 MiB free")
        self.wait_for_more(adit, "gpu3: share accepted")
        self.assertEqual({found[1] for found in adit.matches(r"error: (\w+)")}, {"gpu0", "gpu1", "gpu2"})

    def test_a_card_that_the_build_has_no_code_for_is_skipped_and_not_struck(self):
        self.set_gpus("foreign", "good")
        adit = self.mine(self.pool(), "--layout", "lean")
        adit.wait_for("error: gpu0 .* found no code for this card")
        self.wait_for_more(adit, "total: .*gpu0 unusable")
        self.wait_for_more(adit, "gpu1: share accepted")
        self.assertFalse(self.strike_file(0).exists())
        result = self.run_standin("bench", "-a", ALGO, "--layout", "lean", "--nonces", 5, status=0)
        self.assertNotIn("is lost", result.stderr)

    def test_with_no_usable_card_it_exits_even_without_a_pool(self):
        self.set_gpus("small", "lie")
        result = self.run_standin("-a", ALGO, "-o", f"127.0.0.1:{harness.free_port()}", "-u", "w", status=3)
        self.assertIn("none of the 2 devices can be used", result.stderr)

    def test_a_job_that_fits_no_card_fails_its_pool_and_builds_nothing(self):
        self.set_gpus("good", "good")
        first, backup = self.pool(seed=EPOCH_1_SEED), self.pool()
        adit = self.mine(first, "-o", backup.url, "--max-memory", 1044, algo="ethash")
        adit.wait_for(f"pool {first.address}: .*found 1044 MiB allowed; Ethash needs")
        adit.wait_for(f"pool {backup.address}: logged in")
        adit.wait_for("gpu0: share accepted")
        self.assertNotIn("epoch 1", adit.log)

    def test_a_card_far_below_its_twin_is_named_until_it_catches_up(self):
        self.set_gpus("good", "good", "slow")
        adit = self.mine(self.pool(), "--gpu-timeout", 2, "--layout", "lean")
        adit.wait_for(r"warning: gpu2 .* is slow: it runs at \d+% of the speed of gpu[01]")
        self.wait_for_more(adit, r"gpu2: [\d.]+ sol/s.*; it runs at")
        self.set_gpu(2, "good")
        adit.wait_for("gpu2 .* is no longer slow")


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

    def test_a_benchmark_of_a_paused_card_ends_and_says_why(self):
        self.set_gpus("good")
        self.set_sensor(0, "95 100000 40")
        result = self.run_standin("bench", "-a", ALGO, "--seconds", 1000, "--temp-stop", 80, status=3)
        self.assertRegex(result.stderr, "gpu0 .* has no figure: paused at 95 C")
        self.assertEqual(result.stdout, "")
