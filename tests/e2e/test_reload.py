"""SIGHUP, and what systemd is told."""
import json
import signal
import socket
import threading
import urllib.request

import harness
from rig import ALGO, RigCase, children, replace


class Reload(RigCase):
    def setUp(self):
        super().setUp()
        self.set_gpus("good", "good")
        self.file = self.home / "adit.conf"
        self.told = []
        self.systemd = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        self.systemd.bind(str(self.home / "notify"))
        threading.Thread(target=self.listen, daemon=True).start()
        self.addCleanup(self.systemd.shutdown, socket.SHUT_RDWR)

    def listen(self):
        while message := self.systemd.recv(4096):
            self.told.append(message.decode())

    def expect_stages(self, *stages):
        def so_far():
            return [message for message in self.told if not message.startswith(("STATUS=", "WATCHDOG="))]
        harness.wait_until(lambda: len(so_far()) >= len(stages), lambda: so_far())
        self.assertEqual(so_far(), [f"{stage}=1" for stage in stages])

    def configure(self, url, *lines, devices="0", pool_lines=""):
        replace(self.file, "\n".join((f"algo = {ALGO}", f"devices = {devices}", "report-every = 0.2", *lines,
                                      "[pool]", f"url = {url}", "user = wallet", pool_lines, "")))

    def start_service(self, *arguments):
        return self.start_standin("-c", self.file, *arguments,
                                  env={"NOTIFY_SOCKET": self.home / "notify", "WATCHDOG_USEC": 600000})

    def test_systemd_hears_ready_and_pings_with_no_pool(self):
        self.configure(f"127.0.0.1:{harness.free_port()}")
        adit = self.start_service()
        harness.wait_until(lambda: self.told.count("WATCHDOG=1") >= 3, lambda: self.told)
        self.assertRegex("\n".join(self.told), r"STATUS=0.00 sol/s .*no job from 127.0.0.1")
        self.assertEqual(adit.stop(), 0)
        self.expect_stages("READY", "STOPPING")

    def test_new_settings_take_over_and_an_unchanged_pool_stays_connected(self):
        first, second, port = self.pool(), self.pool(), harness.free_port()
        self.configure(first.url)
        adit = self.start_service()
        adit.wait_for("share accepted")
        self.configure(first.url, f"api = 127.0.0.1:{port}", "log-format = json")
        adit.signal(signal.SIGHUP)
        adit.wait_for('"message":"reloaded the settings"')
        self.wait_for_more(adit, "total: ")
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                f"http://127.0.0.1:{port}/status", timeout=harness.PATIENCE) as answer:
            self.assertGreater(json.load(answer)["shares"]["accepted"], 0)
        self.assertEqual(len(first.logins), 1)

        self.configure(second.url)
        adit.signal(signal.SIGHUP)
        second.wait_for_shares(2)
        self.assertEqual(len(adit.matches("ready for")), 1)
        self.expect_stages("READY", "RELOADING", "READY", "RELOADING", "READY")

    def test_a_broken_config_leaves_the_old_in_force(self):
        pool = self.pool()
        self.configure(pool.url)
        adit = self.start_service()
        adit.wait_for("share accepted")
        taken = self.enterContext(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        secure = pool.url.replace("tcp", "ssl")
        breakages = ((lambda: self.configure(pool.url, "temp-stopp = 80"), r"adit.conf:4.*temp-stop\b"),
                     (lambda: self.configure(pool.url, devices="7"), "gpu7"),
                     (lambda: self.configure(pool.url, "layout = tall"), "no layout"),
                     (lambda: self.configure(pool.url, f"api = 127.0.0.1:{taken}"), str(taken)),
                     (lambda: self.configure(secure, pool_lines=f"tls-ca = {self.file}"), "adit.conf"),
                     (self.file.unlink, "No such file"))
        for count, (damage, cause) in enumerate(breakages, 1):
            damage()
            adit.signal(signal.SIGHUP)
            self.assertRegex(adit.wait_for("error: reload failed, and the old .*", count)[0], cause)
            pool.wait_for_shares(1)
        self.assertEqual(len(pool.logins), 1)
        self.expect_stages("READY", *("RELOADING", "READY") * len(breakages))

    def test_only_the_workers_concerned_start_again_and_the_pool_and_counts_stay(self):
        self.set_gpus("good", "good", "good")
        pool = self.pool()
        self.configure(pool.url, "layout = lean", devices="0,1,cpu:1")
        adit = self.start_service()
        for label in ("gpu0", "gpu1", "cpu"):
            adit.wait_for(f"{label}: share accepted")
        before = children(adit)

        self.set_gpu(0, "hang")
        self.configure(pool.url, "layout = lean", devices="1,2,cpu:1")
        adit.wait_for("gpu2: share accepted", since=self.reload(adit))
        harness.wait_until(lambda: "adit-gpu0" not in children(adit))
        self.assertEqual({name for name, _ in before.items() & children(adit).items()},
                         {"adit-gpu1", "adit-cpu"})

        self.configure(pool.url, "layout = wide", devices="1,2,cpu:1")
        adit.wait_for("gpu[12]: ready for .* layout wide", count=2, since=self.reload(adit))
        self.assertEqual({name for name, _ in before.items() & children(adit).items()}, {"adit-cpu"})
        self.assertEqual(adit.stop(), 0)
        for label, pattern in (("gpu1", "gpu1: share accepted"), ("total", "share accepted")):
            self.assertIn(f"accepted {len(adit.matches(pattern))},", adit.last_report(label))
        self.assertEqual((len(pool.logins), adit.matches("has a fault")), (1, []))
        self.expect_stages("READY", "RELOADING", "READY", "RELOADING", "READY", "STOPPING")

    def test_another_algorithm_takes_over_in_the_same_process(self):
        first, second = self.pool(), self.pool()
        self.configure(first.url)
        adit = self.start_service()
        adit.wait_for("gpu0: share accepted")
        self.configure(second.url)
        replace(self.file, self.file.read_text().replace(ALGO, "sha256d"))
        adit.wait_for("gpu0: ready for SHA-256d", since=self.reload(adit))
        second.wait_for_shares(2)
        self.assertEqual((second.faults, len(adit.matches(r"adit \S+ \(\S+\) mining"))), ([], 1))
