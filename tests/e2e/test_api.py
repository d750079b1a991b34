"""The status endpoint of a running miner, and the sensors behind it."""
import contextlib
import json
import re
import shutil
import socket
import subprocess
import time
import unittest

import harness
from endpoint_case import EndpointCase
from rig import ALGO

RULES = harness.ROOT / "config/prometheus/alerts.yml"
needs_promtool = unittest.skipUnless(shutil.which("promtool"), "needs promtool")


class Endpoint(EndpointCase):
    def test_the_pages_tell_the_rigs_state(self):
        page = self.start_rig()
        self.assertEqual([(card["pci"], card["state"], card["celsius"], card["watts"], card["fan_percent"])
                          for card in page["devices"]],
                         [("0000:00:00.0", "mining", 61, 180.5, 40),
                          ("0000:01:00.0", "mining", 72, 120, None),
                          ("0000:02:00.0", "unusable", None, None, None)])
        self.assertEqual((page["algo"], page["unit"], page["watts"]), ("equihash48_5", "sol/s", 300.5))
        self.assertEqual(page["shares"]["accepted"],
                         sum(card["shares"]["accepted"] for card in page["devices"]))
        self.assertLessEqual(page["shares"]["accepted"], len(self.easy.shares))
        self.assertEqual(self.request("/healthz"), (200, "ok\n"))
        metrics = self.request("/metrics")[1]
        self.assertIn('\nadit_device_temperature_celsius{device="gpu1"} 72\n', metrics)
        self.assertIn('\nadit_device_state{device="gpu2",state="unusable"} 1\n', metrics)
        self.assertNotRegex(metrics + json.dumps(page), "hunter2|wallet")

        table = self.run_adit("status", "--api", self.port, status=0).stdout
        self.assertRegex(table, r"\ngpu0 +0000:00:00.0 +mining +[\d.]+ sol/s +61 C +180 W +40% +[1-9]")
        self.assertRegex(table, r"\ntotal .* 300 W")
        printed = json.loads(self.run_adit("status", "--json", "--api", self.port, status=0).stdout)
        self.assertEqual(printed.keys(), page.keys())

        self.set_sensor(0, "lost")
        self.status_when(lambda page: page["devices"][0]["celsius"] is None)
        self.easy.close()
        self.status_when(lambda page: not page["healthy"])
        self.assertEqual(self.request("/healthz"), (503, "no pool has given a job\n"))
        self.assertIn("no pool has given a job", self.run_adit("status", "--api", self.port, status=0).stdout)
        self.assertEqual(self.adit.stop(), 0)

    def test_the_manual_and_the_rules_name_what_is_served(self):
        page = self.start_rig()
        manual, metrics = (harness.ROOT / "docs/monitoring.md").read_text(), self.request("/metrics")[1]
        served = set(re.findall(r"^# TYPE (\S+)", metrics, re.M))
        self.assertEqual(set(re.findall(r"`(adit_\w+)`", manual)), served)
        self.assertLessEqual(set(re.findall(r"\badit_\w+", RULES.read_text())), served)
        self.assertEqual(re.findall(r"`(Adit\w+)`", manual), re.findall(r"alert: (\w+)", RULES.read_text()))
        for field in [*page, *page["pool"], *page["shares"], *page["devices"][0]]:
            self.assertIn(f"`{field}`", manual)

    @needs_promtool
    def test_promtool_passes_the_metrics(self):
        self.start_rig()
        result = subprocess.run(["promtool", "check", "metrics"], input=self.request("/metrics")[1],
                                text=True, capture_output=True)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_it_is_read_only_and_no_client_holds_up_the_miner(self):
        self.start_rig()
        for method in ("POST", "PUT", "DELETE"):
            self.assertEqual(self.request("/status", method)[0], 405)
        self.assertEqual(self.request("/config")[0], 404)
        self.assertEqual(self.request("/metrics", "HEAD"), (200, ""))
        with contextlib.suppress(ConnectionError):
            self.assertEqual(self.request("/status?" + "x" * 20000)[0], 414)

        # Another host of the loopback network opens more connections than the endpoint holds, and stalls.
        for _ in range(80):
            stalled = self.enterContext(socket.create_connection(("127.0.0.1", self.port), 60,
                                                                 ("127.0.0.2", 0)))
            with contextlib.suppress(ConnectionError):
                stalled.sendall(b"GET /sta")
        self.assertEqual(self.request("/healthz")[0], 200)
        self.easy.wait_for_shares(3)
        self.assertEqual(self.adit.stop(), 0)

    def test_clients_that_trickle_are_cut_off(self):
        self.start_rig()
        clients = [self.enterContext(socket.create_connection(("127.0.0.1", self.port))) for _ in range(32)]
        for client in clients:
            client.sendall(b"GET /status HTTP/1.1\r\nX: ")

        def is_cut_off(client):
            try:
                client.sendall(b"x")
            except ConnectionError:
                return True

        def all_are_cut_off():
            time.sleep(0.3)
            return all([is_cut_off(client) for client in clients])
        harness.wait_until(all_are_cut_off)
        self.assertEqual(self.request("/healthz")[0], 200)

    def test_a_taken_port_stops_no_mining_and_is_used_once_it_is_free(self):
        self.set_gpus("good")
        pool = self.pool()
        with socket.create_server(("127.0.0.1", 0)) as taken:
            self.port = taken.getsockname()[1]
            self.adit = self.mine(pool, "--api", self.port)
            self.adit.wait_for(f"warning: .* cannot listen on 127.0.0.1:{self.port}: Address already in use")
            self.adit.wait_for("total: ", count=5)
            pool.wait_for_shares(1)
        self.status_when(lambda page: page["shares"]["accepted"])
        self.assertEqual(len(self.adit.matches("cannot listen")), 1)

    def test_an_address_that_the_rig_does_not_have_stops_no_mining(self):
        self.set_gpus("good")
        adit = self.mine(self.pool(), "--api", "192.0.2.1:9477")  # reserved for examples; adit only binds it
        adit.wait_for("warning: .* cannot listen on 192.0.2.1:9477: .* keeps trying")
        adit.wait_for("share accepted")

    def test_a_total_per_watt_needs_the_power_of_every_card(self):
        page = self.start_rig("-d", "0,1,0")
        self.assertAlmostEqual(page["rate_per_watt"], page["rate"] / 300.5, 4)
        first, _, twin = page["devices"]
        self.assertAlmostEqual(first["rate_per_watt"], (first["rate"] + twin["rate"]) / 180.5, 4)
        self.set_sensor(0, "61 -1 40")
        page = self.status_when(lambda page: page["watts"] == 120)
        self.assertIsNone(page["rate_per_watt"])
        self.assertNotIn("\nadit_rate_per_watt", self.request("/metrics")[1])
        self.assertNotIn("a watt", self.wait_for_more(self.adit, "total: .* 120 W.*")[0])

    def test_with_no_option_heat_pauses_the_cards_lowers_the_rate_and_fails_the_health_check(self):
        self.start_rig("-d", "0,1")
        for number in (0, 1):
            self.set_sensor(number, "104 180500 100")
        before = self.status_when(lambda page: {card["state"] for card in page["devices"]} == {"hot"})
        self.assertEqual(self.request("/healthz"), (503, "no device is mining\n"))
        self.status_when(lambda page: 0 < page["rate"] < 0.8 * before["rate"])

    def test_the_rig_the_coin_and_the_commit_are_named(self):
        self.port = harness.free_port()
        self.adit = self.start("--coin", "ZEC", "-o", f"127.0.0.1:{harness.free_port()}", "-u", "wallet",
                               "-w", 'north"1;hunter2', "-d", "cpu:1", "--api", self.port)
        page = self.status_when(lambda page: True)
        self.assertEqual((page["rig"], page["coin"]), ('north"1', "ZEC"))
        self.assertIn(f"adit {page['version']} ({page['commit']})", self.adit.wait_for(".* mining .*")[0])
        info = re.search("^adit_info{.*", self.request("/metrics")[1], re.M)[0]
        for label in (r'rig="north\"1"', 'coin="ZEC"', f'commit="{page["commit"]}"'):
            self.assertIn(label, info)
        self.assertNotIn("hunter2", self.adit.log)

    def test_a_certificate_that_is_not_checked_is_shown_as_such(self):
        self.set_gpus("good")
        for options, verified, words in (([], "yes", "TLS, difficulty"),
                                         (["--tls-insecure"], "no", "TLS, not verified")):
            self.port = harness.free_port()
            self.adit = self.start_standin("-a", ALGO, "-o", f"stratum+ssl://127.0.0.1:{harness.free_port()}",
                                           "-u", "wallet", "--state-dir", self.state, "--api", self.port,
                                           *options)
            self.assertEqual(self.status_when(lambda page: True)["pool"]["tls_verified"], verified == "yes")
            self.assertIn(f'tls="on",tls_verified="{verified}"', self.request("/metrics")[1])
            self.assertIn(words, self.run_adit("status", "--api", self.port, status=0).stdout)
            self.adit.stop()

    def test_a_limit_that_cannot_be_enforced_shows_in_the_metrics(self):
        self.start_rig("--temp-stop", 85)
        self.set_sensor(0, "-1 180500 40")
        self.status_when(lambda page: page["devices"][0]["temperature_limit_unenforced"])
        self.assertRegex(self.request("/metrics")[1], r'_limit_unenforced{device="gpu0"} 1\n.*"gpu1"} 0\n')

    def test_a_json_log_has_fields_for_shares_and_reports(self):
        self.start_rig("--log-format", "json", "-w", "gård")
        share, card, total = (json.loads(self.wait_for_more(self.adit, f'.*"event":"{event}".*')[0])
                              for event in ("share", "device", "total"))
        self.assertRegex(share["label"] + share["result"], "^gpu[01]accepted$")
        self.assertGreater(share["difficulty"] * share["round_trip_seconds"], 0)
        self.assertTrue(card["message"].startswith(card["label"]) and "rate" in card)
        self.assertEqual((total["rig"], total["unit"], total["watts"]), ("gård", "sol/s", 300.5))
        self.assertIn(f"; accepted {total['shares']['accepted']},", total["message"])

    def test_what_slows_a_card_is_in_the_status_the_metrics_the_table_and_the_log(self):
        self.start_rig()
        self.assertRegex(self.adit.log, r"mining Equihash 48,5\n.* driver: NVIDIA 570.00\n")
        sensors = "61 180500 40 core=1410 memory=9501 limit=200000 generation=3 lanes=1 throttle="
        for bits, reasons, throttled in ((0x1, [], False), (0x6, ["power_limit", "clock_setting"], False),
                                         (0x8, ["hardware"], True), (0x88, ["power_brake"], True),
                                         (0x4c, ["power_limit", "temperature"], True)):
            self.set_sensor(0, f"{sensors}{bits}")
            page = self.status_when(lambda page: page["devices"][0]["throttle_reasons"] == reasons)
            self.assertEqual(page["devices"][0]["throttled"], throttled)
        fields = ("core_mhz", "memory_mhz", "power_limit_watts", "pcie_generation", "pcie_lanes")
        self.assertEqual([page["devices"][0][field] for field in fields], [1410, 9501, 200, 3, 1])
        self.assertEqual({page["devices"][1][field] for field in (*fields, "throttle_reasons")}, {None})
        self.assertEqual(page["driver"], "NVIDIA 570.00")
        metrics = self.request("/metrics")[1]
        self.assertIn('\nadit_device_memory_clock_hertz{device="gpu0"} 9501000000\n', metrics)
        self.assertIn('\nadit_device_throttle_reason{device="gpu0",reason="temperature"} 1\n', metrics)
        self.assertRegex(self.run_adit("status", "--api", self.port, status=0).stdout,
                         r"\ngpu0 +1410 MHz +9501 MHz +- +200 W +gen 3 x1 +\w+ +power_limit, temperature\n"
                         r"\ngpu0 is throttled\ngpu2 is unusable: .*MiB")
        self.adit.wait_for("gpu0: .* core 1410 MHz, memory 9501 MHz, limited by the power limit and heat;")

    def test_a_host_name_of_the_internet_is_refused_unless_listed(self):
        self.start_rig("--api-host", "a.farm.example, b.farm.example")
        self.assertEqual(self.request("/status", headers={"Host": f"B.farm.example:{self.port}"})[0], 200)
        self.assertEqual(self.request("/status", headers={"Host": f"site.example:{self.port}"})[0], 403)
        self.assertEqual(self.request("/status", headers={"Host": socket.gethostname()})[0], 200)
