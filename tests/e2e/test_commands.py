"""The commands that need no pool, and the exit statuses."""
import hashlib
import json
import os
import pty
import signal

import harness
from rig import ALGO, RigCase, uuid

# Bitcoin's block 0.
GENESIS = ("01000000" + "00" * 32 + "3ba3edfd7a7b12b27ac72c3e67768f617fc81bc3888a51323a9fb8aa4b1e5e4a"
           "29ab5f49ffff001d")
GENESIS_HASH = "000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f"
COUNTING = ("-a", "equihash96_5", "--header", bytes(range(108)).hex(), "--nonce", "00" * 7 + "01" + "00" * 24)
NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1"}


class SolveAndVerify(harness.Case):
    def test_solutions_verify_and_a_changed_one_does_not(self):
        solutions = self.run_adit("solve", "-d", "cpu", *COUNTING, status=0).stdout.split()
        self.assertEqual(len(solutions), 3)
        self.assertEqual(solutions, sorted(solutions))
        for solution in solutions:
            block = bytes.fromhex(COUNTING[3] + COUNTING[5] + "44" + solution)
            digest = hashlib.sha256(hashlib.sha256(block).digest()).digest()[::-1].hex()
            verdict = self.run_adit("verify", *COUNTING, "--solution", solution, status=0)
            self.assertEqual(verdict.stdout, f"valid\nhash {digest}\n")
        for wrong, reason in ((solutions[0][:-2] + solutions[1][-2:], "collision"),
                              (solutions[0][:-2], "length"), ("00" * 1345, "length")):
            verdict = self.run_adit("verify", *COUNTING, "--solution", wrong, status=1)
            self.assertIn(f"invalid: {reason}", verdict.stdout)
        self.run_adit("verify", *COUNTING, "--solution", solutions[0], "--pers", "BgoldPoW", status=1)

    def test_a_bitcoin_header_is_judged_by_its_own_target(self):
        command = ("verify", "-a", "sha256d", "--header", GENESIS, "--nonce")
        self.assertIn(GENESIS_HASH, self.run_adit(*command, "1dac2b7c", status=0).stdout)
        self.assertRegex(self.run_adit(*command, "1dac2b7d", status=1).stdout,
                         "invalid: target.*\nhash [0-9a-f]{64}")

    def test_wrong_usage_names_its_cause(self):
        ethash = ("verify", "-a", "ethash", "--header", "00" * 32, "--nonce", "00" * 8,
                  "--solution", "00" * 32)
        for arguments, cause in (
                (("verify", "-a", "sha256d", "--header", "00", "--nonce", "00000000"), "--header has 1 byte"),
                (("verify", *COUNTING), "needs a --solution"),
                (ethash, "--height"),
                ((*ethash, "--height", 10**12), "past the last that adit accepts"),
                (("solve", "-d", "cpu", "-a", "144_5", *COUNTING[2:]), "BgoldPoW"),
                (("solve", "-d", "cpu,cpu", *COUNTING), "one device"),
                (("solve", "-a", "sha256d", "--header", GENESIS, "--nonce", "00000000"), "no solutions"),
                (("demo", "-a", "shallenge", "-d", "cpu"), "shallenge"),
                (("shallenge", "no spaces"), "a-z"),
                (("bench", "--algoo", "x"), "--algo")):
            with self.subTest(arguments=arguments[:3]):
                result = self.run_adit(*arguments, status=2)
                self.assertIn(cause, result.stderr)
                self.assertEqual(result.stdout, "")

    def test_a_result_that_cannot_be_written_is_a_failure(self):
        with open("/dev/full", "w") as full:
            result = self.run_adit("solve", "-d", "cpu", *COUNTING, stdout=full, status=1)
        self.assertIn("cannot write to standard output", result.stderr)

    def test_a_reader_that_has_had_enough_brings_no_complaint(self):
        reading, writing = os.pipe()
        os.close(reading)
        with open(writing, "w") as pipe:
            self.assertEqual(self.run_adit("--help", stdout=pipe, status=1).stderr, "")


class WithoutGpu(harness.Case):
    def test_one_line_says_what_is_missing_and_the_cure(self):
        url = f"127.0.0.1:{harness.free_port()}"
        for arguments in (("-a", "beam", "-o", url, "-u", "w"), ("bench", "-a", "scrypt"),
                          ("selftest", "-d", 0), ("devices",)):
            with self.subTest(command=arguments[0]):
                result = self.run_adit(*arguments, env=NO_GPU, status=3)
                self.assertRegex(result.stderr, r"\A[^\n]*error: found [^\n]*need[^\n]*: [^\n]+\n\Z")

    def test_help_and_version_need_no_driver(self):
        self.assertIn("bench", self.run_adit("--help", env=NO_GPU, status=0).stdout)
        self.assertRegex(self.run_adit("--version", env=NO_GPU, status=0).stdout,
                         r"adit \d+(\.\d+){2,} \(commit \S+\)")

    def test_the_demo_says_so_and_mines_on_the_cpu(self):
        result = self.run_adit("demo", "--shares", 1, env=NO_GPU, status=0)
        self.assertIn("runs on the CPU", result.stderr)
        self.assertRegex(result.stderr, r"cpu: share accepted, difficulty [\d.]+, [\d.]+ ms")
        self.assertNotIn("cpu: starting", result.stderr)
        self.assertRegex(result.stdout, r"accepted [1-9]\d* Equihash 96,5 share")

    def test_the_host_solvers_find_the_known_answers(self):
        for algo in ("equihash96_5", "equihash48_5", "sha256d", "shallenge"):
            with self.subTest(algo=algo):
                result = self.run_adit("selftest", "-d", "cpu", "-a", algo, status=0)
                self.assertIn("1 passed, 0 failed", result.stdout)

    def test_shallenge_prints_ever_lower_hashes(self):
        name = "A-z_9" * 6 + "xy"
        output = self.run_adit("shallenge", name, "-d", "cpu:1,cpu:1", "--seconds", 0.3, "--json",
                               status=0).stdout
        *records, best = map(json.loads, output.splitlines())
        hashes = [record["hash"] for record in records]
        self.assertEqual(hashes, sorted(set(hashes), reverse=True))
        self.assertEqual((best["event"], best["hash"]), ("best", hashes[-1]))
        for record in records:
            self.assertRegex(record["string"], rf"^{name}/[a-zA-Z0-9+/]{{1,64}}$")
            self.assertEqual(hashlib.sha256(record["string"].encode()).hexdigest(), record["hash"])
            self.assertEqual(record["zeros"], 64 - len(record["hash"].lstrip("0")))

    def test_shallenge_ends_with_its_best_on_a_signal(self):
        adit = self.start("shallenge", "me", "-d", "cpu:1")
        adit.wait_for("^record me/")
        self.assertEqual(adit.stop(signal.SIGINT), 0)
        self.assertEqual(len(adit.matches("^best +me/")), 1)

    def test_a_hangup_ends_it_too_unless_under_nohup(self):
        for program, survives in (("env", False), ("nohup", True)):
            adit = self.start(harness.ADIT, "shallenge", "me", "-d", "cpu:1", "--report-every", 0.1,
                              program=program)
            adit.wait_for("^record me/")
            adit.signal(signal.SIGHUP)
            if survives:
                adit.wait_for("total: ", count=3, since=len(adit.lines))
                adit.signal(signal.SIGTERM)
            self.assertEqual(adit.wait(), 0)
            self.assertIn("a signal: " + ("Terminated" if survives else "Hangup"), adit.log)


class OnRealGpu(harness.Case):
    def test_selftest(self):
        devices = self.run_adit("devices")
        if devices.returncode == 3:
            self.skipTest("no GPU")
        adit = self.start("selftest", "-d", 0)
        self.assertEqual(adit.wait(seconds=600), 0, adit.log)


class OnStandIns(RigCase):
    def bench(self, *arguments, status=0):
        return json.loads(self.run_standin("bench", "--json", *arguments, status=status).stdout)

    def test_bench_does_the_same_work_on_any_devices(self):
        self.set_gpus("good", "good")
        results = [self.bench("-a", ALGO, "--nonces", 40, "-d", devices, "--layout", "lean")
                   for devices in ("cpu:1", "0", "0,0,1")]
        for result in results:
            self.assertEqual(set(result), {"algo", "device", "layout", "seconds", "nonces", "solutions",
                                           "invalid", "rate", "memory_mib"})
            self.assertEqual((result["nonces"], result["solutions"], result["invalid"]),
                             (40, results[0]["solutions"], 0))
        one = results[1]
        self.assertGreater(one["solutions"], 10)
        self.assertEqual((one["layout"], one["memory_mib"]), ("lean", 1024))
        self.assertAlmostEqual(one["rate"] * one["seconds"] / one["solutions"], 1, places=5)

    def test_bench_counts_hashes_and_watts(self):
        self.set_gpus("good")
        self.set_sensor(0, "60 123400 40")
        result = self.bench("-a", "sha256d", "--seconds", 2.5)
        self.assertGreaterEqual(result["seconds"], 2.5)
        self.assertAlmostEqual(result["rate"] * result["seconds"] / result["nonces"], 1, places=5)
        self.assertEqual(result["watts"], 123.4)

    def test_bench_fails_on_invalid_results(self):
        self.set_gpus("lie")
        self.assertEqual(self.bench("-a", ALGO, "--nonces", 5, status=1)["invalid"], 5)

    def test_bench_shows_progress_on_a_terminal_and_ends_on_a_signal(self):
        master, slave = pty.openpty()
        self.addCleanup(os.close, master)
        adit = self.start_standin("bench", "-a", ALGO, "-d", "cpu", "--seconds", 999, "--json", stderr=slave)
        os.close(slave)
        shown = b""
        while shown.count(b" nonces, ") < 2:
            shown += os.read(master, 4096)
        self.assertIn(b"\r", shown)
        self.assertEqual(adit.stop(signal.SIGINT), 0)
        self.assertGreater(json.loads(adit.log)["seconds"], 0)

    def test_selftest_covers_each_layout_and_little_shared_memory(self):
        self.set_gpus("greedy")
        output = self.run_standin("selftest", "-a", ALGO, status=0).stdout
        rows = [line.split(None, 2)[2] for line in output.splitlines()]
        self.assertRegex("\n".join(rows), r"wide +ok: 2 of 2.*\nlean +ok.*\n"
                                          r"wide, 64 KiB shared +skipped.*\nlean, 64 KiB shared +ok")

    def test_selftest_fails_a_card_that_errs(self):
        for behaviour, status, verdict in (("lie", 1, "FAILED: 3 of 3 solutions and 1 invalid"),
                                           ("blind", 1, "FAILED: 0 of 3"),
                                           ("smear", 1, "FAILED: 0 of 3 solutions and"),
                                           ("fail", 3, "FAILED: CUDA error 700"),
                                           ("crash", 3, "FAILED: CUDA error 719"),
                                           ("corrupt", 1, "FAILED: found item 0 of the DAG wrong"),
                                           ("small", 3, "skipped: found 512 MiB")):
            with self.subTest(behaviour=behaviour):
                self.set_gpus(behaviour)
                self.assertIn(verdict, self.run_standin("selftest", "-a", "beamhash3", status=status).stdout)

    def test_a_fault_of_one_card_fails_a_selftest_or_a_benchmark_but_not_the_other_card(self):
        self.set_gpus("fail", "good")
        self.assertRegex(self.run_standin("selftest", "-a", ALGO, status=1).stdout,
                         "gpu0 .* FAILED.*\ngpu1 .* ok")
        result = self.run_standin("bench", "-a", ALGO, "--nonces", 5, status=1)
        self.assertRegex(result.stderr, "gpu0 .* has no figure: CUDA error 700")  # met as layouts are timed
        self.assertRegex(result.stdout, "^gpu1: Stand-in")

    def test_cards_are_chosen_by_number_address_or_uuid(self):
        self.set_gpus("good", "good", "good")
        listed = json.loads(self.run_standin("devices", "--json", status=0).stdout)["devices"]
        self.assertEqual([device["device"] for device in listed], ["gpu0", "gpu1", "gpu2", "cpu"])
        self.assertEqual((listed[2]["pci"], listed[2]["uuid"]), ("0000:02:00.0", uuid(2)))
        output = self.run_standin("selftest", "-a", "beamhash3", "--max-shared-memory", 64, "-d",
                                  f"02:00.0,{uuid(1)},0,{uuid(2)[:12]}", status=0).stdout
        self.assertEqual([line.split()[0] for line in output.splitlines()[:-1]],
                         ["gpu2", "gpu1", "gpu0", "gpu2.1"])
        for choice, status, cause in ((("-d", 3), 3, "found 3 GPUs; gpu3"),
                                      (("-d", "GPU-0000"), 2, "3 cards"),
                                      (("--layout", "tall"), 2, "it has: wide lean"),
                                      (("--max-memory", 1000), 3, "needs 1024 MiB")):
            with self.subTest(choice=choice):
                self.assertIn(cause, self.run_standin("bench", "-a", ALGO, *choice, status=status).stderr)
