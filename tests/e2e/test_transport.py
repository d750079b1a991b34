"""TLS and SOCKS5 on real sockets."""
import os
import signal
import time

import harness
from mock_pool import Proxy, Server
from pool_case import PoolCase


class Tls(PoolCase):
    def refused(self, pool, pattern, *arguments, **options):
        adit = self.mine("-o", pool.url, *arguments, **options)
        found = adit.wait_for(pattern)
        self.assertEqual((adit.stop(), pool.logins), (0, []))
        return found

    def mines(self, pool, *arguments, **options):
        adit = self.mine(*arguments, **options)
        self.wait_for_share(adit, pool)
        self.assertEqual(adit.stop(), 0)
        return adit.log

    def test_a_refusal_prints_the_flag_that_cures_it(self):
        pool = self.tls_pool()
        found = self.refused(pool, r"not trusted \(self-signed certificate\).* (--tls-fingerprint) (\w+)$")
        self.assertEqual(found[2], pool.fingerprint)
        self.assertNotIn("not verified", self.mines(pool, "-o", pool.url, *found.groups()))
        self.assertRegex(self.mines(pool, "-o", pool.url, "--tls-insecure"), r"logged in .*, not verified")

    def test_a_certificate_from_the_future_names_the_rigs_clock(self):
        pool = self.tls_pool(clock_ahead=True)
        line = self.refused(pool, r".*not yet valid.*", "--tls-ca", pool.certificate)[0]
        self.assertIn(time.strftime("this rig's clock says %Y-", time.gmtime()), line)
        self.assertNotIn("pin", line)

    def test_a_reload_before_the_handshake_is_survived(self):
        pool = self.tls_pool()
        proxy = self.own(Proxy(pool))
        with proxy.lock:
            adit = self.mine("--proxy", f"farm:s3cret@{proxy.address}", "--tls-ca", pool.certificate,
                             "-o", pool.url, "--connect-timeout", 600)
            harness.wait_until(lambda: proxy.asked, adit.tail)
            adit.signal(signal.SIGHUP)
            adit.wait_for("reloaded")
        self.wait_for_share(adit, pool)
        self.assertEqual((adit.stop(), len(proxy.asked)), (0, 1))

    def test_certificates_from_a_pipe_serve_every_pool_and_reload(self):
        pool, dead = self.tls_pool(), self.pool(listening=False)
        reading, writing = os.pipe()
        os.write(writing, pool.certificate.read_bytes())
        os.close(writing)
        adit = self.mine("--tls-ca", f"/dev/fd/{reading}", "-o", f"stratum+ssl://{dead.address}",
                         "-o", pool.url, pass_fds=[reading])
        os.close(reading)
        self.wait_for_share(adit, pool)
        self.run_adit("reload", "--pid", adit.process.pid, status=0)
        pool.links[0].hang_up()
        adit.wait_for("logged in", count=2)

    def test_a_pin_outranks_a_trusted_chain(self):
        pool = self.tls_pool()
        self.refused(pool, rf"not the pinned one.* {pool.fingerprint}", "--tls-fingerprint", "00" * 32,
                     env={"SSL_CERT_FILE": pool.certificate})

    def test_name_and_dates_are_checked(self):
        for pool, reason in ((self.tls_pool(names="DNS:other.example"), "IP address mismatch"),
                             (self.tls_pool(days=-1), "certificate has expired")):
            self.refused(pool, reason, "--tls-ca", pool.certificate)

    def test_the_systems_roots_count_and_sni_is_sent_for_names_only(self):
        pool = self.tls_pool()
        self.mines(pool, "-o", pool.url, env={"SSL_CERT_FILE": pool.certificate})
        proxy = self.own(Proxy(pool))
        through = ["--proxy", f"farm:s3cret@{proxy.address}", "--tls-ca", pool.certificate]
        self.mines(pool, *through, "-o", f"ssl://localhost:{pool.port}")
        self.assertEqual(pool.indicated, [None, "localhost"])
        self.mine(*through, "-o", "ssl://pool.invalid:1").wait_for("hostname mismatch")

    def test_a_ca_file_without_certificates_is_a_usage_error(self):
        path = self.folder() / "ca.pem"
        path.write_text("nothing\n")
        pool = self.pool()
        result = self.run_adit("-a", "sha256d", "-d", "cpu:1", "-u", "w", "-o", f"ssl://{pool.address}",
                               "--tls-ca", path, status=2)
        self.assertIn(str(path), result.stderr)

    def test_the_wrong_kind_of_port_is_named(self):
        class Talker(Server):
            def serve(self, peer):
                peer.sendall(b'{"error":"parse"}\n')
                super().serve(peer)

        for server in (self.pool(), self.own(Talker()), self.own(Server())):
            adit = self.mine("-o", f"ssl://{server.address}", "--connect-timeout", 1)
            adit.wait_for(r"probably does not speak TLS.* --tls off")
            adit.stop()
        self.mine("-o", self.tls_pool().address).wait_for(r"probably expects TLS.* --tls on")

    def test_a_reconnect_never_drops_tls(self):
        pool, plain = self.tls_pool(), self.pool()
        adit = self.mine("-o", pool.url, "--tls-ca", pool.certificate)
        harness.wait_until(lambda: pool.links, adit.tail)
        adit.wait_for(r"job \w+, difficulty")
        pool.links[0].notify("client.reconnect", "127.0.0.1", plain.port)
        adit.wait_for(r"before its first word")
        self.assertEqual(plain.requests, [])


class Socks(PoolCase):
    def test_the_proxy_resolves_the_name(self):
        pool = self.pool()
        proxy = self.own(Proxy(pool))
        adit = self.mine("--proxy", f"socks5://farm:s3cret@{proxy.address}", "-o", "pool.invalid:3333")
        self.wait_for_share(adit, pool)
        self.assertEqual(proxy.asked, [(b"\5\1\0\3", b"pool.invalid", 3333)])
        self.assertNotIn("s3cret", adit.log)

    def test_without_its_proxy_the_rig_stays_off_the_pool(self):
        pool = self.pool()
        for proxy, pattern in ((self.own(Proxy(pool), listening=False), "the proxy is out of reach"),
                               (self.own(Proxy(pool)), "the proxy refused its user and password"),
                               (self.own(Server()), "the proxy's handshake took over 1 s")):
            adit = self.mine("--proxy", f"farm:wrong@{proxy.address}", "-o", pool.url, "--connect-timeout", 1)
            adit.wait_for(pattern)
            adit.stop()
        self.assertEqual(pool.sockets, [])
