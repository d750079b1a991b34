"""The alert rules for Prometheus."""
import json
import re
import shutil
import subprocess
import unittest

import harness

RULES = harness.ROOT / "config/prometheus/alerts.yml"


@unittest.skipUnless(shutil.which("promtool"), "needs promtool")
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
        ("adit_device_invalid_total", CARD): "0x100 1x19", ("adit_device_throttled", CARD): "0x110 1 0x8",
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
        ("AditCardMissing", {("adit_device_state", CARD + ',state="lost"'): "0x80 1x39"}),
        ("AditCardBelowItsTwins", {("adit_device_slow", CARD): "0x100 1x19"}),
        ("AditCardSlow", {("adit_device_rate", CARD): "50x80 35x39"}),
        ("AditCardThrottled", {("adit_device_throttled", CARD): "0x100 " + "1 1 0 " * 7}),
        ("AditHeatLimitUnenforced", {("adit_device_temperature_limit_unenforced", CARD): "0x100 1x19"}),
        ("AditCardHot", {("adit_device_temperature_celsius", CARD): "70x100 88x19"}),
        ("AditCardPausedByHeat", {("adit_device_state", CARD + ',state="hot"'): "0x100 1x5 0x13"}),
        ("AditInvalidResults", {("adit_device_invalid_total", CARD): "0x100 1+1x19"}),
        ("AditSharesLost", {("adit_shares_total", 'result="rejected"'): "0+1x120"}),
    ]
    ALSO = {"AditCardMissing": ["AditCardOut"]}

    def test_each_story_fires_its_own_alert_and_no_other(self):
        tests = [{
            "interval": "1m",
            "input_series": [{"series": f'{name}{{job="adit",instance="rig",{labels}}}',
                              "values": values.strip()}
                             for (name, labels), values in (self.HEALTHY | changes).items()],
            "promql_expr_test": [{
                "expr": 'count by(alertname) (ALERTS{alertstate="firing"})', "eval_time": "119m",
                "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": 1}
                                for name in [alert, *self.ALSO.get(alert, [])] if name]}],
        } for alert, changes in self.STORIES]
        file = self.folder() / "stories.yml"
        file.write_text(json.dumps({"rule_files": [str(RULES)], "tests": tests}))
        for command in (["check", "rules", RULES], ["test", "rules", file]):
            result = subprocess.run(["promtool", *command], capture_output=True, text=True)
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertEqual([alert for alert, _ in self.STORIES if alert],
                         re.findall(r"alert: (\w+)", RULES.read_text()))
