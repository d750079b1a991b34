"""Reloads, half-saved config files, TLS, SOCKS5, redirects and hang-ups, all at seeded random. It is meant
for a build with AddressSanitizer, whose report fails the test.

STRESS_SECONDS=600 makes the long form, and STRESS_SEED gives another order of events.
"""
import collections
import os
import random
import signal
import threading
import time

from mock_pool import Proxy
from pool_case import PoolCase

SECONDS = float(os.environ.get("STRESS_SECONDS", 6))
SEED = os.environ.get("STRESS_SEED", "1")


class Stress(PoolCase):
    def setUp(self):
        self.rng = random.Random(SEED)
        self.home = self.folder()
        self.file = self.home / "adit.conf"
        self.secure, self.plain = [self.tls_pool(), self.tls_pool()], [self.pool(), self.pool()]
        self.proxies = {pool: self.own(Proxy(pool)) for pool in self.secure + self.plain}
        self.roots = self.home / "roots.pem"
        self.roots.write_text("".join(pool.certificate.read_text() for pool in self.secure))
        self.sections = [self.section(self.secure[0])]

    def section(self, pool):
        lines = ["[pool]", f"url = {pool.url}"]
        if pool.tls:
            lines.append(self.rng.choice([f"tls-ca = {self.roots}", f"tls-fingerprint = {pool.fingerprint}",
                                          "tls-insecure = on"]))
        if self.rng.random() < 0.5:
            lines.append(f"proxy = farm:s3cret@{self.proxies[pool].address}")
        return "\n".join(lines)

    def config(self):
        """Half of the time the pools stay as they are, since a reload then keeps their connections."""
        rng = self.rng
        if rng.random() < 0.5:
            self.sections = [self.section(pool) for pool in rng.sample(list(self.proxies), rng.randint(1, 3))]
        lines = ["user = wallet", "retry-primary = 1", "connect-timeout = 2", f"state-dir = {self.home}",
                 f"algo = {rng.choices(['sha256d', 'equihash48_5'], [9, 1])[0]}",
                 f"devices = {rng.choices(['cpu:1', 'cpu:1,cpu:1'], [4, 1])[0]}"]
        return "\n".join(lines + self.sections) + "\n"

    def reload(self):
        self.adit.signal(signal.SIGHUP)

    def save_and_reload(self):
        self.file.write_text(self.config())
        self.reload()

    def reload_in_mid_save(self):
        """The cut falls anywhere before the first address, or at a line's end: half an address could be
        the port of some other program."""
        text = self.config()
        ends = [at for at, letter in enumerate(text) if letter == "\n"]
        cut = self.rng.choice([self.rng.randrange(text.index("state-dir")), self.rng.choice(ends)])
        with self.file.open("w") as file:
            file.write(text[:cut])
            file.flush()
            self.reload()
            time.sleep(self.rng.uniform(0, 0.05))
            file.write(text[cut:])

    def links(self, pools):
        return [link for pool in pools for link in pool.links[-2:]]

    def hang_up(self):
        for link in self.links(self.proxies):
            link.hang_up()

    def redirect(self):
        for kind in (self.secure, self.plain):
            port = self.rng.choice(kind).port
            for link in self.links(kind):
                link.notify("client.reconnect", "127.0.0.1", port, 0)

    def reload_in_mid_handshake(self):
        """The proxies hold their answers back while the pools' settings are read again."""
        for proxy in self.proxies.values():
            proxy.lock.acquire()
            threading.Timer(0.3, proxy.lock.release).start()
        self.save_and_reload()
        time.sleep(0.15)
        self.reload()

    def new_jobs(self):
        clean = self.rng.random() < 0.5
        for link in self.links(self.proxies):
            link.send_job(clean)

    def test_no_crash_no_exit_and_no_bad_share(self):
        self.file.write_text(self.config())
        self.adit = adit = self.start("-c", self.file)
        adit.wait_for("share accepted")
        events = {self.reload: 4, self.save_and_reload: 4, self.reload_in_mid_save: 3, self.hang_up: 2,
                  self.redirect: 3, self.reload_in_mid_handshake: 2, self.new_jobs: 3}
        played, end = collections.Counter(), time.monotonic() + SECONDS
        while time.monotonic() < end or len(played) < len(events):
            event = self.rng.choices(list(events), list(events.values()))[0]
            event()
            played[event.__name__] += 1
            time.sleep(self.rng.uniform(0, 0.25))
            self.assertIsNone(adit.process.poll(), adit.tail())

        last = self.pool()
        self.file.write_text(f"algo = sha256d\ndevices = cpu:1\nuser = wallet\nurl = {last.url}\n")
        self.reload()
        self.wait_for_share(adit, last)
        self.assertEqual(adit.stop(), 0)
        self.assertRegex(adit.last_report(), r"invalid 0")
        if "STRESS_SECONDS" in os.environ:
            print(f"\n{len(adit.matches('reloaded'))} reloads, {len(adit.matches('reload failed'))} refused,",
                  f"{len(adit.matches('logged in'))} logins, {len(adit.matches('share accepted'))} shares,",
                  dict(played))
