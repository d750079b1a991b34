"""Cards that fault, hang or slow down, and the solver processes that keep that from the other cards."""
import ctypes
import json
import os
import resource
import signal
import time
from pathlib import Path

import harness
from rig import RigCase, children, is_running

PTRACE_SEIZE = 0x4206


class Recovery(RigCase):
    def test_a_card_that_keeps_faulting_is_struck_alone_benched_and_freed_by_a_reload(self):
        self.set_gpus("good", "good")
        pool = self.pool()
        adit = self.mine(pool)
        adit.wait_for("gpu1: share accepted")
        innocent = children(adit)["adit-gpu0"]
        self.set_gpu(1, "fail")
        adit.wait_for(r"error: gpu1 \(0000:01:00.0\) has a fault: CUDA error 700")
        adit.wait_for("gpu1 .*: strike 1 of 3: it starts again in 1 s")
        adit.wait_for("gpu1 .*: strike 2 of 3: it starts again in 2 s")
        adit.wait_for("gpu1 .*: strike 3 in a row: benched for 4 s")
        adit.wait_for("gpu1: benched for .* more.*; 3 faults in a row, and the last was: CUDA error 700")
        self.wait_for_more(adit, "gpu0: share accepted")
        self.assertEqual(list(self.state.glob("strikes-*")), [self.strike_file(1)])

        self.set_gpu(1, "good")
        adit.wait_for("gpu1: share accepted", since=self.reload(adit))
        self.assertEqual((len(pool.logins), children(adit)["adit-gpu0"]), (1, innocent))

    def test_three_faults_of_release_0_1_0_bench_the_only_card_until_a_reload(self):
        self.set_gpus("good")
        self.write_strikes(0, faults=[int(time.time()) - 600] * 3)
        adit = self.mine(self.pool())
        adit.wait_for(r"total: .*gpu0 benched for (50|49) min", count=3)
        self.assertEqual((children(adit), adit.matches("share accepted")), ({}, []))
        self.assertIn("benched for", self.run_standin("devices", "--state-dir", self.state, status=0).stdout)
        adit.wait_for("gpu0: share accepted", since=self.reload(adit))
        self.assertIn("is freed by the reload", adit.log)
        self.assertFalse(self.strike_file(0).exists())

    def test_a_rig_whose_only_card_is_benched_waits_for_it(self):
        self.set_gpus("fail")
        self.write_strikes(0, faults=[1], in_a_row=2, wait_until=0)
        adit = self.mine(self.pool())
        adit.wait_for("strike 3 in a row: benched for 4 s")
        self.set_gpus("good")
        began = time.monotonic()
        adit.wait_for("gpu0: share accepted")
        self.assertGreater(time.monotonic() - began, 1)
        self.assertRegex(adit.log, "(?s)total: [^\n]*gpu0 benched for.*has sat out its time.*share accepted")

    def test_each_kind_of_failure_is_a_strike_and_the_card_returns_through_its_test(self):
        causes = {"hang once": "it hangs", "babble once": "sent nonsense", "slow": "slowed down to",
                  "good": r"died of signal 9"}
        self.set_gpus(*["good"] * len(causes))
        adit = self.mine(self.pool(), "--gpu-timeout", 2, "--layout", "lean", "-v")
        adit.wait_for(r"gpu2: [\d.]+ sol/s", count=12)  # a whole window, to know its speed
        since = len(adit.lines)
        self.set_gpus(*causes)
        os.kill(children(adit)["adit-gpu3"], signal.SIGKILL)
        for number, cause in enumerate(causes.values()):
            adit.wait_for(f"gpu{number} .* has a fault: .*{cause}")
            self.set_gpu(number, "good")
        for number in range(len(causes)):
            adit.wait_for(f"gpu{number}: passed the known-answer test", since=since)
            self.wait_for_more(adit, f"gpu{number}: share accepted")

    def test_a_card_that_hangs_or_faults_as_it_starts_is_struck_too(self):
        self.set_gpus("stuck", "crash")
        adit = self.mine(self.pool(), "--gpu-timeout", 0.1)
        adit.wait_for("gpu0 .* has a fault: it hangs")
        adit.wait_for("gpu1 .* has a fault: CUDA error 719")
        adit.wait_for("gpu0 .* strike 2 of 3")

    def test_a_miner_that_stood_still_strikes_no_card(self):
        self.set_gpus("good", "good")
        adit = self.mine(self.pool(), "--gpu-timeout", 1.5, "--layout", "lean", process_group=0)
        adit.wait_for(r"gpu1: [\d.]+ sol/s", count=9)
        os.killpg(adit.process.pid, signal.SIGSTOP)
        time.sleep(3)
        os.killpg(adit.process.pid, signal.SIGCONT)
        self.wait_for_more(adit, r"gpu1: [\d.]+ sol/s", count=9)
        self.assertNotIn("has a fault", adit.log)

    def test_a_strike_outlasts_a_slow_disk_a_stop_and_a_damaged_record(self):
        self.set_gpus("good")
        self.write_strikes(0, faults="none")
        (self.gpus / "0.slow-disk").touch()
        adit = self.mine(self.pool())
        adit.wait_for("share accepted")
        self.assertRegex(adit.log, "warning: gpu0: ignoring .* is damaged")
        self.set_gpus("fail")
        adit.wait_for("gpu0: starting.*it had a fault")  # the loop does not wait for the disk
        self.assertEqual(adit.stop(), 0)
        self.assertEqual(list(self.state.glob("strikes-*")), [self.strike_file(0)])
        self.assertEqual(json.loads(self.strike_file(0).read_text())["in_a_row"], 1)

    def test_a_child_that_cannot_be_killed_leaves_its_card_lost_and_holds_up_no_stop(self):
        self.set_gpus("good", "good")
        adit = self.mine(self.pool(), "--gpu-timeout", 3)
        adit.wait_for("gpu1: share accepted")
        # A traced process does not end for its parent until its tracer has waited for it.
        child = children(adit)["adit-gpu1"]
        if ctypes.CDLL(None).ptrace(PTRACE_SEIZE, child, None, None) != 0:
            self.skipTest("ptrace is not allowed here")
        self.addCleanup(os.waitpid, child, 0)
        os.kill(child, signal.SIGKILL)
        adit.wait_for(f"gpu1: lost.*process {child} cannot be killed.*reboot")
        self.wait_for_more(adit, "gpu0: share accepted")
        self.assertEqual(adit.stop(), 0)


class Shares(RigCase):
    def test_the_share_found_just_before_a_fault_is_sent(self):
        self.set_gpus("brittle")
        adit = self.mine(self.pool(work=1), "--layout", "lean")
        adit.wait_for("has a fault")
        self.set_gpus("stuck")
        adit.wait_for("share accepted")

    def test_shares_found_during_a_stop_are_sent(self):
        self.set_gpus("good")
        pool = self.pool(work=1)
        adit = self.mine(pool, algo="sha256d", process_group=0)
        adit.wait_for("share accepted")
        self.set_gpus("hold")
        harness.wait_until((self.gpus / "0.held").exists)
        self.wait_for_more(adit, "total: ", count=2)  # the shares from before have arrived
        before = len(pool.shares)
        os.killpg(adit.process.pid, signal.SIGTERM)  # as systemd and Ctrl-C do
        self.assertEqual(adit.wait(), 0)
        self.assertGreater(len(pool.shares), before)
        self.assertIn(f"accepted {len(pool.shares)},", adit.last_report())


class Children(RigCase):
    def test_they_are_named_hold_no_secret_and_die_with_the_daemon(self):
        self.set_gpus("good", "good")
        adit = self.mine(self.pool(), "-p", "hunter2", "-d", "0,1,1", env={"WALLET": "hunter2"})
        adit.wait_for("ready for", count=3)
        self.set_gpu(0, "hang")
        found = children(adit)
        self.assertEqual(set(found), {"adit-gpu0", "adit-gpu1", "adit-gpu1.1"})
        for pid in found.values():
            process = Path(f"/proc/{pid}")
            self.assertNotRegex((process / "cmdline").read_text() + (process / "environ").read_text(),
                                "hunter2|wallet")
            sockets = [fd.name for fd in (process / "fd").iterdir() if fd.is_socket()]
            self.assertEqual(sockets, ["0"])
        adit.process.kill()
        harness.wait_until(lambda: not any(map(is_running, found.values())))

    def test_a_host_solver_that_the_kernel_kills_for_memory_ends_with_advice(self):
        adit = self.mine(self.pool(), "-d", "cpu:1")
        adit.wait_for("share accepted")
        os.kill(children(adit)["adit-cpu"], signal.SIGKILL)
        self.assertEqual(adit.wait(), 3)
        self.assertRegex(adit.log, "error: cpu: .*too little memory: free some")

    def test_so_does_one_that_meets_a_limit_on_its_memory(self):
        if b"san.so" in harness.ADIT.read_bytes():
            self.skipTest("a sanitizer needs terabytes of addresses")
        adit = self.start("bench", "-a", "equihash144_5", "--pers", "ZcashPoW", "-d", "cpu:1", "--nonces", 1,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20)))
        self.assertEqual(adit.wait(), 3, adit.log)
        self.assertRegex(adit.log, "cpu has no figure: .*(memory|MiB)")
