"""A test of adit mining SHA-256d on the CPU against mock pools."""
import harness
from mock_pool import Pool


class PoolCase(harness.Case):
    def own(self, server, listening=True):
        self.addCleanup(server.close)
        if listening:
            server.listen()
        return server

    def pool(self, listening=True, **options):
        """A pool that fails the test if it is sent a bad share."""
        pool = self.own(Pool(**options), listening)
        self.addCleanup(lambda: self.assertEqual(pool.faults, []))
        return pool

    def mine(self, *arguments, user="wallet.rig", **options):
        return self.start("-a", "sha256d", "-d", "cpu:1", "-u", user, *arguments, **options)

    def wait_for_share(self, adit, pool, job=None):
        """Waits for one more share, or for one of `job`."""
        before = len(pool.shares)
        harness.wait_until(lambda: pool.first_share(job) if job else len(pool.shares) > before, adit.tail)
