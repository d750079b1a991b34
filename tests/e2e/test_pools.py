"""What pools and networks do to a rig."""
import json
import signal
import time
import unittest
import urllib.request

import harness
from mock_pool import Server
from pool_case import PoolCase


class Outages(PoolCase):
    def test_a_pool_that_is_not_up_yet_is_tried_until_it_is(self):
        pool = self.pool(listening=False)
        adit = self.mine("-o", pool.url)
        adit.wait_for(rf"cannot connect to {pool.address}: connection refused")
        pool.listen()
        self.wait_for_share(adit, pool)
        self.assertEqual(adit.stop(), 0)

    def test_silence_fails_over_and_the_rig_returns_unprompted(self):
        main, backup = self.pool(work=1e15), self.pool()
        adit = self.mine("--job-timeout", 1, "--retry-primary", 1,
                         "-o", main.url, "-o", backup.url, "-u", "other")
        adit.wait_for(rf"{main.address}: no job .* for 1 s")
        main.work = 0
        adit.wait_for(rf"{backup.address}: mining moves to this pool, number 2")
        adit.wait_for(rf"{main.address}: mining moves to this pool, number 1")
        self.wait_for_share(adit, main)
        self.assertEqual((main.logins[-1], backup.logins[0]), (["wallet.rig", "x"], ["other", "x"]))

    def test_accepted_shares_keep_a_pool_that_sends_no_new_job(self):
        pool = self.pool()
        adit = self.mine("-o", pool.url, "--job-timeout", 2)
        harness.wait_until(lambda: pool.shares and pool.shares[-1].came_at > pool.shares[0].came_at + 3,
                           adit.tail)
        self.assertEqual((len(pool.logins), pool.jobs), (1, 1))

    def test_a_standstill_of_the_miner_counts_against_no_pool(self):
        main, backup = self.pool(), self.pool()
        adit = self.mine("-o", main.url, "-o", backup.url, "--job-timeout", 2, "--submit-timeout", 2)
        self.wait_for_share(adit, main)
        adit.signal(signal.SIGSTOP)
        time.sleep(3)
        job = main.send_job()
        adit.signal(signal.SIGCONT)
        harness.wait_until(lambda: main.first_share(job) or backup.sockets, adit.tail)
        self.assertEqual((len(main.logins), backup.sockets), (1, []))

    def test_lookups_that_hang_hold_up_neither_the_next_pool_nor_the_stop(self):
        pool = self.pool()
        by_name = pool.address.replace(":", ".test:")
        adit = self.mine("--connect-timeout", 1, "-o", "hangs.test:1", "-o", "hangs.test:2", "-o", by_name,
                         program=harness.STANDIN)
        self.wait_for_share(adit, pool)
        adit.wait_for("hangs.test:2: .*the lookup of hangs.test took over 1 s")
        self.assertEqual(adit.stop(), 0)

    def test_signals_and_the_api_answer_while_a_login_hangs(self):
        mute, api = self.own(Server()), f"127.0.0.1:{harness.free_port()}"
        adit = self.mine("-o", mute.address, "--connect-timeout", 600, "--api", api)
        harness.wait_until(lambda: mute.sockets, adit.tail)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{api}/status", timeout=harness.PATIENCE) as answer:
            self.assertFalse(json.load(answer)["pool"]["mining"])
        self.assertEqual(adit.stop(), 0)

    def test_a_refused_login_is_told_without_the_password_and_the_next_pool_is_tried(self):
        main, backup = self.pool(), self.pool()
        main.login_refusal = "hunter22 is wrong"
        adit = self.mine("-p", "hunter22", "-o", main.url, "-o", backup.url)
        adit.wait_for(r"the login was refused: \*+ is wrong \(code 24\)")
        self.wait_for_share(adit, backup)
        self.assertEqual(main.logins, [["wallet.rig", "hunter22"]])
        self.assertNotIn("hunter22", adit.log)

    def test_a_port_that_is_no_pool_is_named(self):
        class WebServer(Server):
            def serve(self, peer):
                peer.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
                super().serve(peer)

        adit = self.mine("-o", self.own(WebServer()).address, "--connect-timeout", 1)
        adit.wait_for(r"what came was not Stratum V1: check the port and --algo")

    def test_a_job_that_lacks_its_target_is_named(self):
        class Targetless(Server):
            def serve(self, peer):
                job = ["1", "04000000", *["00" * 32] * 3, "00000000", "00000000", True]
                for message in ({"id": 1, "result": [None, "aa"]}, {"method": "mining.notify", "params": job},
                                {"id": 2, "result": True}):
                    peer.sendall(json.dumps(message).encode() + b"\n")
                super().serve(peer)

        adit = self.mine("-o", self.own(Targetless()).address, "--job-timeout", 1, algo="equihash48_5")
        adit.wait_for(r"no job .* the pool sent one, but no target for it")

    def test_an_ipv6_literal(self):
        try:
            pool = self.pool(host="::1")
        except OSError:
            raise unittest.SkipTest("no IPv6 on loopback")
        self.mine("-o", pool.url).wait_for(rf"logged in \(at \[::1\]:{pool.port}")


class Mining(PoolCase):
    def logged_in(self, *arguments, **options):
        pool = self.pool()
        adit = self.mine("-o", pool.url, *arguments, **options)
        harness.wait_until(lambda: pool.links, adit.tail)
        return adit, pool, pool.links[0]

    def test_difficulty_and_extranonce_change_with_the_next_job(self):
        adit, pool, link = self.logged_in()
        link.set_work(1)
        link.set_extranonce("ff", 2)
        for _ in range(5):  # shares of the new difficulty or extranonce would be faults here
            self.wait_for_share(adit, pool)
        link.set_work(4e4)
        self.wait_for_share(adit, pool, link.send_job(clean=False))
        self.assertEqual(len(pool.links), 1)

    def test_stale_shares_are_counted_apart_whatever_their_code(self):
        adit, pool, link = self.logged_in("--report-every", 0.2)
        pool.share_refusal = [-2, "Job '1' not found"]
        adit.wait_for(r"total: .* rejected 0, stale [1-9]\d*, invalid 0")

    def test_a_run_of_rejects_blames_the_algorithm_only_where_no_share_ever_passed(self):
        for passes_at_first in (False, True):
            pool = self.pool()
            pool.share_refusal = None if passes_at_first else [23, "Low difficulty"]
            adit = self.mine("-o", pool.url)
            adit.wait_for("share accepted" if passes_at_first else "logged in")
            pool.share_refusal = [23, "Low difficulty"]
            line = adit.wait_for(r'refused 10 shares in a row .*"Low difficulty \(code 23\)".*')[0]
            self.assertEqual("check --algo" in line, not passes_at_first)
            adit.stop()

    def test_a_pool_that_has_lost_its_work_is_quoted_and_no_algorithm_is_blamed(self):
        adit, pool, link = self.logged_in()
        adit.wait_for("share accepted")
        pool.share_refusal = [-32700, "Work not found"]
        adit.wait_for(r'refused 10 shares in a row .*"Work not found \(code -32700\)"$')

    def test_the_login_goes_byte_for_byte(self):
        user = "ÉTC:" + "w" * 900 + "/a.b#code;%41 \"\\"
        pool = self.logged_in("-w", "rig 1", "-p", "c=BTG,d=8", user=user)[1]
        self.assertEqual(pool.logins, [[user + ".rig 1", "c=BTG,d=8"]])

    def test_a_reconnect_stays_on_the_host(self):
        adit, pool, link = self.logged_in()
        stranger, sibling = self.pool(host="127.0.0.2"), self.pool()
        link.notify("client.reconnect", "127.0.0.2", stranger.port, 0)
        adit.wait_for(r"another host needs --allow-redirect")
        self.wait_for_share(adit, pool)
        link.notify("client.reconnect", "127.0.0.1", str(sibling.port))
        self.wait_for_share(adit, sibling)
        self.assertEqual(stranger.sockets, [])

    def test_a_reconnect_to_another_host_by_opt_in(self):
        adit, pool, link = self.logged_in("--allow-redirect")
        stranger = self.pool(host="127.0.0.2")
        link.notify("client.reconnect", "127.0.0.2", stranger.port, 0)
        self.wait_for_share(adit, stranger)

    def test_bad_messages_are_skipped_and_forge_no_log_line(self):
        adit, pool, link = self.logged_in()
        link.notify("mining.set_difficulty", 0)
        link.notify("mining.notify", "short", "00")
        link.write(b"[" * 100000 + b"\n\xff\x00\n")
        link.notify("client.show_message", "hello\nFORGED \x1b[2J\r%n")
        adit.wait_for(r"the pool says: hello.+FORGED.+%n")
        self.wait_for_share(adit, pool, link.send_job())
        self.assertRegex(adit.log, r"(?s)skipped the difficulty 0.*skipped a job.*no JSON object")
        self.assertNotRegex(adit.log, r"(?m)^FORGED|\x1b")
        self.assertEqual(len(pool.links), 1)

    def test_an_endless_line_ends_the_connection(self):
        adit, pool, link = self.logged_in()
        link.write(b"a" * (2**20 + 1))
        adit.wait_for(r"a line of over 1 MiB")

    def test_a_pool_that_asks_without_reading_is_left(self):
        adit, pool, link = self.logged_in()
        with link.lock:
            for _ in range(200):
                link.send(id="i" * 2**19, method="mining.ping")
        adit.wait_for(r"the pool has stopped reading")
