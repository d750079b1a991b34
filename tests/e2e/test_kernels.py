"""The real kernels in the whole program, on the emulated card. `make test-kernels` runs the large ones."""
import re

import harness
from mock_pool import Pool

EMULATED = harness.BUILD / "adit-emulated"
PATIENCE = 600  # Equihash 200,9 takes half a minute of a core


class Kernels(harness.Case):
    def selftest(self, algo, *arguments, status=0, **card):
        env = {f"ADIT_EMULATED_{name.upper()}": value for name, value in card.items()}
        adit = self.start("selftest", "-d", 0, "-a", algo, "--gpu-timeout", PATIENCE, *arguments,
                          program=EMULATED, env=env)
        exit_status = adit.wait(PATIENCE)
        if "KERNELS left this kernel out" in adit.log:
            self.skipTest(f"this build leaves out the kernels of {algo}")
        self.assertEqual(exit_status, status, adit.log)
        return adit.log

    def assert_passes_selftest(self, algo, **card):
        self.assertRegex(self.selftest(algo, **card), r"\n[1-9] passed, 0 failed, 0 skipped")

    def test_the_small_known_answers(self):
        for algo in ("equihash96_5", "sha256d", "scrypt", "shallenge"):
            with self.subTest(algo):
                self.assert_passes_selftest(algo, shared_kib=48)

    def test_equihash_200_9(self):
        self.assert_passes_selftest("equihash200_9", shared_kib=48)

    def test_equihash_in_other_orders_and_on_larger_cards(self):
        for seed, kib in ((2, 64), (3, 227)):
            with self.subTest(kib):
                self.assert_passes_selftest("equihash96_5", seed=seed, shared_kib=kib)

    def test_too_little_shared_memory_is_refused_with_the_need(self):
        for kib in (13, 16, 24):
            with self.subTest(kib):
                output = self.selftest("equihash96_5", "--max-shared-memory", kib, status=1)
                self.assertRegex(output, rf"found {kib} KiB of shared memory.* needs \d+ KiB")

    def test_beamhash3_leaves_room_on_cards_of_4_and_6_gb(self):
        output = self.selftest("beamhash3", memory_mib=100, status=3)
        needs = {layout: int(mib) for layout, mib in re.findall(r"(wide|lean) .* needs (\d+) MiB", output)}
        self.assertLessEqual(needs["lean"], 3500)
        self.assertLessEqual(needs["wide"], 5412)

    def test_the_pool_accepts_shares_from_the_kernel(self):
        pool = Pool(work=4096)
        self.addCleanup(pool.close)
        pool.listen()
        adit = self.start("-a", "sha256d", "-d", 0, "-o", pool.url, "-u", "wallet", program=EMULATED)
        adit.wait_for(r"gpu0.* share accepted", count=3)
        self.assertEqual(adit.stop(), 0)
        self.assertEqual(pool.faults, [])
