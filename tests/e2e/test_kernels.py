"""The real kernels in the whole program, on the emulated card. `make test-kernels` runs the large ones."""
import harness
from mock_pool import Pool

EMULATED = harness.BUILD / "adit-emulated"
PATIENCE = 600  # Equihash 200,9 takes half a minute of a core


class Kernels(harness.Case):
    def assert_passes_selftest(self, algo, **card):
        env = {f"ADIT_EMULATED_{name.upper()}": value for name, value in card.items()}
        adit = self.start("selftest", "-d", 0, "-a", algo, "--gpu-timeout", PATIENCE,
                          program=EMULATED, env=env)
        status = adit.wait(PATIENCE)
        if "KERNELS left this kernel out" in adit.log:
            self.skipTest(f"this build leaves out the kernels of {algo}")
        self.assertEqual(status, 0, adit.log)
        self.assertRegex(adit.log, r"\n[1-9] passed, 0 failed, 0 skipped")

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

    def test_the_pool_accepts_shares_from_the_kernel(self):
        pool = Pool(work=4096)
        self.addCleanup(pool.close)
        pool.listen()
        adit = self.start("-a", "sha256d", "-d", 0, "-o", pool.url, "-u", "wallet", program=EMULATED)
        adit.wait_for(r"gpu0.* share accepted", count=3)
        self.assertEqual(adit.stop(), 0)
        self.assertEqual(pool.faults, [])
