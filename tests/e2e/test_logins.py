"""What a pool receives for a login as people write it."""
import os
import signal

import harness
from pool_case import PoolCase


class OnTheWire(PoolCase):
    def first_request(self, pool, method):
        return harness.wait_until(lambda: [each for each in pool.requests if each["method"] == method])[0]

    def test_a_login_in_a_url_is_cut_only_where_it_plainly_has_a_worker(self):
        for login, user, worker in (("me%40example.com", "me@example.com", None),
                                    ("acct%2e123456.rig:x", "acct.123456", "rig"),
                                    ("acct%2e123456", "acct.123456", None)):
            pool = self.pool()
            adit = self.start("-a", "ethash", "-d", "cpu:1", "-o", f"stratum1+tcp://{login}@{pool.address}")
            request = self.first_request(pool, "eth_submitLogin")
            adit.process.kill()
            self.assertEqual((request["params"], request.get("worker")), ([user, "x"], worker))

    def test_an_address_as_nicehash_prints_it_mines(self):
        pool = self.pool()
        self.wait_for_share(self.mine("-o", f"stratum+tcp://{pool.address}#xnsub"), pool)
        self.first_request(pool, "mining.extranonce.subscribe")

    def test_a_password_from_standard_input_outlasts_a_reload(self):
        first, second, config = self.pool(), self.pool(), self.folder() / "adit.conf"
        config.write_text(f"url = {first.address}\n")
        reader, writer = os.pipe()
        os.write(writer, b"hunter2\n")
        os.close(writer)
        adit = self.mine("-c", config, "--pass-file", "/dev/stdin", stdin=reader)
        os.close(reader)
        self.wait_for_share(adit, first)
        config.write_text(f"url = {second.address}\n")
        adit.signal(signal.SIGHUP)
        self.wait_for_share(adit, second)
        self.assertEqual(second.logins, [["wallet.rig", "hunter2"]])
