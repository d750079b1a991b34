"""The algorithms whose table or program depends on the block's height."""
import harness
from rig import RigCase

NEEDS = (("kawpow", 4702500, "KawPow needs 6135 MiB"), ("firopow", 1400000, "FiroPoW needs 6834 MiB"),
         ("meowpow", 825000, "MeowPow needs 4615 MiB"), ("autolykos2", 1945600, "Autolykos2 needs 7647 MiB"))


class Heights(RigCase):
    def test_bench_refuses_by_size_before_it_builds(self):
        self.set_gpus("good")
        for algo, height, need in NEEDS:
            with self.subTest(algo):
                command = ("bench", "-a", algo, "--height", height, "--max-memory", 4000)
                log = self.run_standin(*command, status=3).stderr
                self.assertIn(f"found 4000 MiB allowed; {need}", log)
                self.assertNotIn("epoch", log)

    def test_verify_needs_a_height_within_the_limit(self):
        proof = ("-a", "kawpow", "--header", "00" * 32, "--nonce", "00" * 8, "--solution", "00" * 32)
        for height, cause in (((), "needs the block's --height"), (("--height", 15360000), "past the last")):
            with self.subTest(cause):
                self.assertIn(cause, self.run_adit("verify", *proof, *height, status=2).stderr)

    def test_a_new_block_keeps_the_solver_until_the_table_outgrows_the_card(self):
        self.set_gpus("good")
        pool, backup = (self.pool(dialect="ergo", height=614398, work=16) for _ in range(2))
        adit = self.mine(pool, "-o", backup.url, "--max-memory", 2100, algo="autolykos2")
        adit.wait_for("share accepted")
        job = pool.send_job(height=614399)
        harness.wait_until(lambda: pool.first_share(job), adit.tail)
        self.assertEqual(adit.log.count("gpu0: ready for Autolykos2"), 1)
        pool.send_job(height=614400)
        adit.wait_for(f"pool {pool.address}: .*found 2100 MiB allowed; Autolykos2 needs 2151 MiB")
        backup.wait_for_shares(1)
