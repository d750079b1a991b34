"""The status endpoint of a running miner, the sensors behind it, `adit status` and the alert rules."""
import contextlib
import http.client
import json
import re
import shutil
import socket
import subprocess
import threading
import time
import unittest

import harness
from rig import RigCase, replace

RULES = harness.ROOT / "config/prometheus/alerts.yml"
needs_promtool = unittest.skipUnless(shutil.which("promtool"), "needs promtool")


class Endpoint(RigCase):
    def request(self, path, method="GET", headers={}):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def status_when(self, condition):
        def fetch():
            with contextlib.suppress(ConnectionError):
                code, text = self.request("/status")
                return code == 200 and condition(page := json.loads(text)) and page
        return harness.wait_until(fetch, self.adit.tail)

    def start_rig(self, *arguments):
        """Card 0 is known to NVML by its UUID, and card 1, which has no fan, only by its PCI address."""
        self.set_gpus("good", "good", "small")
        self.set_sensor(0, "61 180500 40")
        replace(self.sensors / "0000:01:00.0", "72 120000 -1")
        self.port, self.easy = harness.free_port(), self.pool()
        self.adit = self.mine(self.easy, "--api", self.port, "-p", "hunter2", *arguments)
        return self.status_when(lambda page: all(
            card["shares"]["accepted"] and card["rate"] and card["celsius"] for card in page["devices"][:2]))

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

    def test_a_host_name_of_the_internet_is_refused(self):
        self.start_rig()
        self.assertEqual(self.request("/status", headers={"Host": f"site.example:{self.port}"})[0], 403)
        self.assertEqual(self.request("/status", headers={"Host": socket.gethostname()})[0], 200)


class StatusCommand(harness.Case):
    def ask(self, *pieces, status):
        """Runs `adit status` against a server that sends these pieces and then waits for it to leave."""
        def serve():
            peer, _ = listener.accept()
            with peer, contextlib.suppress(OSError):
                peer.recv(4096)
                for piece in pieces:
                    peer.sendall(piece)
                peer.recv(1)
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        threading.Thread(target=serve, daemon=True).start()
        return self.run_adit("status", "--api", listener.getsockname()[1], "--connect-timeout",
                             60 if pieces else 0.1, status=status)

    def test_without_a_miner_it_names_the_address_and_the_cure(self):
        port = harness.free_port()
        self.assertRegex(self.run_adit("status", "--api", port, status=1).stderr,
                         f"no status from 127.0.0.1:{port}: Connection refused; .*--api")

    def test_another_program_at_the_port_is_an_error(self):
        head = b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n"
        for pieces in ([], [b"SSH-2.0\r\n"], [head, b"[1]"], [head, b"[" + b"1," * 600000]):
            self.assertIn("no status from", self.ask(*pieces, status=1).stderr)

    def test_a_pages_text_cannot_steer_the_terminal(self):
        page = {"version": "\x1b[2J", "uptime_seconds": 1e300, "devices": [{"name": "a\nb"}, 7] * 2000}
        table = self.ask(b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n",
                         json.dumps(page).encode(), status=0).stdout
        self.assertNotIn("\x1b", table)
        self.assertEqual(table.count("a?b\n"), 2000)


@needs_promtool
class Alerts(harness.Case):
    """Each story is two hours of a rig, a sample a minute, where a few series differ from a healthy one's."""
    CARD = 'device="gpu0"'
    HEALTHY = {
        ("up", ""): "1x120", ("adit_healthy", ""): "1x120", ("adit_uptime_seconds", ""): "0+60x120",
        ("adit_info", 'algo="a"'): "1x120", ("adit_pool_index", ""): "0x120", ("adit_pool_up", ""): "1x120",
        ("adit_shares_total", 'result="accepted"'): "0+10x120",
        ("adit_shares_total", 'result="stale"'): "0+0.2x120",
        ("adit_device_rate", CARD): "50x120", ("adit_device_state", CARD + ',state="mining"'): "1x120",
        ("adit_device_temperature_celsius", CARD): "70x120",
        ("adit_device_invalid_total", CARD): "0x100 1x19",
    }
    STORIES = [
        (None, {}),
        (None, {("adit_device_rate", CARD): "50x80 2x39", ("adit_info", 'algo="a"'): "1x80 stale",
                ("adit_info", 'algo="b"'): "_x81 1x39"}),
        ("AditRigDown", {("up", ""): "1x110 0x9"}),
        ("AditRigIdle", {("adit_healthy", ""): "1x110 0x9"}),
        ("AditRigRestarting", {("adit_uptime_seconds", ""): "0+60x100 " + "0+60x4 " * 4}),
        ("AditOnBackupPool", {("adit_pool_index", ""): "0x60 1x59"}),
        ("AditCardOut", {("adit_device_state", CARD + ',state="benched"'): "0x80 1x39",
                         ("adit_device_state", CARD + ',state="mining"'): "1x80 0x39",
                         ("adit_device_rate", CARD): "50x80 0x39"}),
        ("AditCardSlow", {("adit_device_rate", CARD): "50x80 35x39"}),
        ("AditCardHot", {("adit_device_temperature_celsius", CARD): "70x100 88x19"}),
        ("AditCardPausedByHeat", {("adit_device_state", CARD + ',state="hot"'): "0x100 1x5 0x13"}),
        ("AditInvalidResults", {("adit_device_invalid_total", CARD): "0x100 1+1x19"}),
        ("AditSharesLost", {("adit_shares_total", 'result="rejected"'): "0+1x120"}),
    ]

    def test_each_story_fires_its_own_alert_and_no_other(self):
        tests = [{
            "interval": "1m",
            "input_series": [{"series": f'{name}{{job="adit",instance="rig",{labels}}}',
                              "values": values.strip()}
                             for (name, labels), values in (self.HEALTHY | changes).items()],
            "promql_expr_test": [{
                "expr": 'count by(alertname) (ALERTS{alertstate="firing"})', "eval_time": "119m",
                "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1}] if alert else []}],
        } for alert, changes in self.STORIES]
        file = self.folder() / "stories.yml"
        file.write_text(json.dumps({"rule_files": [str(RULES)], "tests": tests}))
        for command in (["check", "rules", RULES], ["test", "rules", file]):
            result = subprocess.run(["promtool", *command], capture_output=True, text=True)
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertEqual([alert for alert, _ in self.STORIES if alert],
                         re.findall(r"alert: (\w+)", RULES.read_text()))
