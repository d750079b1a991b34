"""The daemon at work: nonces, solvers, the log and stopping."""
import json
import os
import signal
from pathlib import Path

import harness
from rig import ALGO, RigCase

SECOND_FORK = 777777
EPOCH_1_SEED = "290decd9548b62a8d60345a988386fc84ba6bc95484008f6362f93160ef3e563"


class Mining(RigCase):
    def test_twelve_workers_send_no_duplicate_even_when_work_comes_again(self):
        self.set_gpus(*["good"] * 10)
        pool = self.pool(work=2)
        adit = self.mine(pool, "-d", "0,0,1,2,3,4,5,6,7,8,9,cpu:1", "--layout", "lean")
        for label in ("cpu", "gpu0.1", *(f"gpu{number}" for number in range(10))):
            adit.wait_for(f" {label}: share accepted")
        for _ in range(10):
            pool.send_job(same_work=True)
            pool.wait_for_shares(20)
        self.assertEqual(adit.stop(), 0)
        self.assertEqual(len(set(pool.shares)), len(pool.shares))
        self.assertRegex(adit.last_report(), r"total: .* rejected 0, stale \d+, invalid 0")

    def test_a_card_tells_when_it_began_each_job(self):
        self.set_gpus("good")
        pool = self.pool(work=2)
        adit = self.mine(pool, "--verbose", "--layout", "lean")
        for job in (1, 2, 3):
            adit.wait_for(rf"gpu0: began job {job} [\d.]+ ms after it came, in a launch of [\d.]+ ms")
            pool.wait_for_shares(10)
            pool.send_job()
        self.assertEqual(adit.stop(), 0)
        self.assertEqual(len(adit.matches("began job [123] ")), 3)

    def test_few_nonces_are_searched_once_and_then_it_waits(self):
        pool = self.pool(prefix="00" * 6)
        adit = self.mine(pool, "-d", "cpu:1,cpu:1,cpu:1", algo="beam")
        adit.wait_for("job 1 has run out of nonces")
        adit.wait_for("share accepted", count=8)
        pool.send_job()
        adit.wait_for("job 2 has run out of nonces")
        self.wait_for_more(adit, r"total: [\d.]+ sol/s \([\d.]+ sol/s by accepted shares\); accepted 8,")
        self.assertEqual((len(pool.shares), len(set(pool.shares))), (8, 8))
        self.assertEqual(len(adit.matches("run out")), 2)

    def test_a_fork_swaps_the_solver_without_a_new_connection(self):
        pool = self.pool()
        adit = self.mine(pool, "-d", "cpu:1", algo="beam")
        adit.wait_for("job 1, difficulty 1, height 1000000")
        adit.wait_for("ready for BeamHash III")
        pool.send_job(height=SECOND_FORK - 1)
        adit.wait_for("ready for BeamHash II:")
        pool.send_job(height=SECOND_FORK)
        pool.send(method="cancel", id="2")
        adit.wait_for("ready for BeamHash III", count=2)
        self.assertEqual(len(pool.logins), 1)

    def test_an_epoch_change_builds_one_cache_for_all_and_keeps_the_connection(self):
        pool = self.pool(work=4, seed=EPOCH_1_SEED)
        pool.url = pool.url.replace("stratum", "stratum1")
        adit = self.mine(pool, "-d", "cpu:1,cpu:1", algo="ethash")
        for epoch, seed in ((1, None), (0, "00" * 32)):
            since = len(adit.lines) if seed else 0
            if seed:
                pool.seed = seed
                job = pool.send_job()
            adit.wait_for("ready for Ethash", count=2, since=since)
            pool.wait_for_shares(2)
            self.assertEqual(len(adit.matches(f"building the cache of Ethash epoch {epoch}")), 1)
        nonce, header, mix = (field[2:] for field in pool.shares[-1])
        self.assertEqual(adit.stop(), 0)
        self.run_adit("verify", "-a", "ethash", "--header", header, "--nonce", nonce, "--solution", mix,
                      "--height", 0 if header == job.header.hex() else 30000, status=0)
        self.assertEqual(len(pool.logins), 1)
        self.assertRegex(adit.last_report(), "invalid 0")

    def test_a_cpu_search_ends_when_its_job_is_withdrawn(self):
        pool = self.pool()
        adit = self.mine(pool, "-d", "cpu:1", algo="beam")
        adit.wait_for("job 1,")
        pool.send_job(height=SECOND_FORK - 1)
        adit.wait_for("ready for BeamHash II:")
        self.wait_for_more(adit, r"cpu: [\d.]+ sol/s")
        pool.send(method="cancel", id="2")
        self.wait_for_more(adit, "cpu: waiting")

    def test_the_rate_by_accepted_shares_counts_their_work(self):
        port = harness.free_port()
        adit = self.mine(self.pool(work=4), "-d", "cpu:1", "--api", port)
        adit.wait_for("share accepted", count=3)
        self.wait_for_more(adit, "total: ", count=2)
        page = json.loads(self.run_adit("status", "--json", "--api", port, status=0).stdout)
        self.assertAlmostEqual(page["accepted_rate"] * page["uptime_seconds"] / page["shares"]["accepted"], 4,
                               delta=0.1)  # the rate and the uptime each read the clock

    def test_a_missing_personalisation_lists_the_coins(self):
        adit = self.mine(self.pool(), "-d", "cpu:1", algo="equihash144_5")
        self.assertEqual(adit.wait(), 2)
        self.assertIn("BgoldPoW for Bitcoin Gold", adit.log)

    def test_an_idle_rig_sleeps(self):
        self.set_gpus("good", "good")
        adit = self.start_standin("-a", ALGO, "-o", f"127.0.0.1:{harness.free_port()}", "-u", "w",
                                  "--report-every", 0.2)

        def processor_ticks():
            return sum(map(int, Path(f"/proc/{adit.process.pid}/stat").read_text().split()[13:15]))
        adit.wait_for("gpu0: waiting")
        adit.wait_for("gpu1: waiting")
        before = processor_ticks()
        self.wait_for_more(adit, "total: .*no job from 127.0.0.1", count=5)
        self.assertLess(processor_ticks() - before, os.sysconf("SC_CLK_TCK") / 4)


class Log(RigCase):
    def test_the_password_is_in_no_log_or_process_list(self):
        pool = self.pool()
        adit = self.mine(pool, "-d", "cpu:1", "-p", "hunter2", "-v")
        adit.wait_for("share accepted")
        self.assertEqual(pool.logins, [["wallet", "hunter2"]])
        self.assertNotIn("hunter2", Path(f"/proc/{adit.process.pid}/cmdline").read_text() + adit.log)
        self.assertRegex(adit.log, r"pool 1: 127.0.0.1:\d+, no TLS, user wallet")

    def test_json_lines_hold_a_pools_text_as_text(self):
        pool = self.pool()
        adit = self.mine(pool, "-d", "cpu:1", "--log-format", "json")
        adit.wait_for("share accepted")
        pool.send(method="client.show_message", params=['hello"}\n{"level":"error\x1b[2J'])
        adit.wait_for("hello")
        self.assertEqual(adit.stop(), 0)
        self.assertEqual({json.loads(line)["level"] for line in adit.lines} - {"warning"}, {"info"})

    def test_a_blocked_reader_stops_neither_mining_nor_stopping(self):
        reading, writing = os.pipe()
        self.addCleanup(os.close, reading)
        os.set_blocking(writing, False)
        with self.assertRaises(BlockingIOError):
            while os.write(writing, b"x" * 4096):
                pass
        os.set_blocking(writing, True)
        pool = self.pool()
        adit = self.mine(pool, "-d", "cpu:1", stdout=writing)
        os.close(writing)
        pool.wait_for_shares(20)
        self.assertEqual(adit.stop(), 0)

    def test_a_reader_that_went_away_does_not_either(self):
        reading, writing = os.pipe()
        os.close(reading)
        pool = self.pool()
        adit = self.mine(pool, "-d", "cpu:1", stdout=writing)
        os.close(writing)
        pool.wait_for_shares(20)
        self.assertEqual(adit.stop(), 0)


class Stopping(RigCase):
    def test_either_signal_ends_with_the_totals(self):
        for number in (signal.SIGTERM, signal.SIGINT):
            with self.subTest(signal=number):
                pool = self.pool()
                adit = self.mine(pool, "-d", "cpu:1")
                adit.wait_for("share accepted")
                self.assertEqual(adit.stop(number), 0)
                accepted = len(adit.matches("share accepted"))
                self.assertIn(f"accepted {accepted}, rejected 0", adit.last_report())
                self.assertNotRegex(adit.log, "[\r\x1b]")

    def test_nothing_that_is_stuck_holds_up_a_stop(self):
        self.set_gpus("good", "good", "stuck")
        self.set_sensor(0, "hang")
        pool = self.pool()
        pool.answers = False
        adit = self.mine(pool, "--gpu-timeout", 1000, "--submit-timeout", 1000)
        pool.wait_for_shares(1)
        self.set_gpus("good", "hang")
        pool.wait_for_shares(5)
        self.assertEqual(adit.stop(), 0)
        self.assertEqual(list(self.state.glob("strikes-*")), [])
