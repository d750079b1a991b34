"""The Grafana dashboard's queries, against a real Prometheus that scrapes two live miners."""
import contextlib
import json
import re
import subprocess
import urllib.parse
import urllib.request

import harness
from endpoint_case import EndpointCase

DASHBOARD = json.loads((harness.ROOT / "config/grafana/dashboard.json").read_text())
PANELS = {panel["title"]: panel["targets"] for panel in DASHBOARD["panels"]}
CARD = "75 150000 55 core=1400 memory=7000 limit=200000 memory_celsius=88 throttle=32"


class Dashboard(EndpointCase):
    def start_prometheus(self, *targets):
        config = self.home / "prometheus.yml"
        config.write_text(json.dumps({
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(harness.ROOT / "config/prometheus/alerts.yml")],
            "scrape_configs": [{"job_name": "adit", "static_configs": [{"targets": targets}]}]}))
        self.prometheus = f"127.0.0.1:{harness.free_port()}"
        process = subprocess.Popen(["prometheus", "--config.file", config, "--storage.tsdb.path",
                                    self.folder(), "--web.listen-address", self.prometheus],
                                   stderr=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)

    def ask(self, path, **query):
        url = f"http://{self.prometheus}/api/v1/{path}?{urllib.parse.urlencode(query)}"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=60) as answer:
            return json.load(answer)["data"]

    def series(self, target, instance=".*"):
        """Each series of one query, as its legend and value."""
        query = target["expr"].replace("$instance", instance).replace("$__rate_interval", "1m")
        legend = target.get("legendFormat", "{{rig}} {{device}} {{state}}" if "format" in target else "")
        return {re.sub("{{(.*?)}}", lambda label: row["metric"][label[1]], legend): float(row["value"][1])
                for row in self.ask("query", query=query)["result"]}

    def is_full(self):
        with contextlib.suppress(OSError):  # Prometheus is still starting
            counted = self.ask("query", query="count_over_time(adit_device_throttled[1m]) >= 3")["result"]
            return len(counted) == 4

    def test_every_query_has_an_answer_and_the_totals_are_right(self):
        self.start_rig("-w", "north")
        self.set_sensor(0, CARD)
        port = harness.free_port()
        south = self.mine(self.pool(), "--api", port, "-d", "cpu:1", "-w", "south", algo="sha256d")
        south.wait_for("share accepted")
        card = self.status_when(lambda page: page["devices"][0]["throttled"])["devices"][0]
        targets = [f"127.0.0.1:{number}" for number in (self.port, port, harness.free_port())]
        self.start_prometheus(*targets)
        harness.wait_until(self.is_full)

        for title, queries in PANELS.items():
            for target in queries:
                # A build without NVIDIA's header has no memory temperatures.
                if card["memory_celsius"] or "memory_temperature" not in target["expr"]:
                    with self.subTest(panel=title, query=target["refId"]):
                        self.assertTrue(self.series(target))
        for title, value in (("Rigs mining", 2), ("Rigs down or idle", 1), ("Cards mining", 3),
                             ("Cards out", 1), ("Hottest card", 75), ("Power", 270)):
            harness.wait_until(lambda: self.series(PANELS[title][0]) == {"": value}, lambda: title)
        self.assertLessEqual({"north gpu0 throttled", "north gpu2 unusable"},
                             self.series(PANELS["Cards that need a look"][0]).keys())
        by_rig = PANELS["Hashrate by rig"][0]
        self.assertEqual(self.series(by_rig).keys(), {"north: equihash48_5, sol/s", "south: sha256d, H/s"})
        self.assertEqual(self.series(by_rig, targets[1]).keys(), {"south: sha256d, H/s"})
        self.assertEqual(self.series(PANELS["Core clock"][0]), {"north gpu0": 1.4e9})

        chooser = re.fullmatch(r"label_values\((.*), (\w+)\)", DASHBOARD["templating"]["list"][1]["query"])
        self.assertCountEqual(self.ask(f"label/{chooser[2]}/values", **{"match[]": chooser[1]}), targets)
        self.assertEqual({rule["health"] for rule in self.ask("rules")["groups"][0]["rules"]}, {"ok"})
